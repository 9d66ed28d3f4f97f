"""Jupyter notebooks."""

import json

CELL_MARK = "# %% cell "


def only_code(text: str) -> bytes:
    """A notebook without its outputs and prose, or nothing if the text is no notebook.

    The other cells stay as blanks, since a listing numbers them all.
    """
    try:
        cells = [
            {"cell_type": "code", "source": "".join(cell["source"])}
            if cell["cell_type"] == "code"
            else {"cell_type": ""}
            for cell in json.loads(text)["cells"]
        ]
    except (ValueError, KeyError, TypeError, RecursionError):
        return b""
    return json.dumps({"cells": cells}, ensure_ascii=False).encode(errors="replace")


def code_cells(text: str) -> str | None:
    """A notebook as one script, with a comment before each code cell. None if the text is no notebook."""
    if not text.lstrip().startswith("{") or '"cells"' not in text:
        return None
    try:
        cells = json.loads(text)["cells"]
        parts = []
        for number, cell in enumerate(cells, 1):
            if cell["cell_type"] == "code":
                lines = "".join(cell["source"]).replace("\r", "").replace("\x00", " ").rstrip("\n").split("\n")
                if lines[0].startswith("%%") and not lines[0].startswith(("%%time", "%%capture")):
                    lines = [f"# {line}" for line in lines]  # another language
                parts += [f"{CELL_MARK}{number}", *lines]
    except (ValueError, KeyError, TypeError, RecursionError):
        return None
    return "\n".join(parts).encode(errors="replace").decode()
