"""Further tables under the first, each with a header of its own. Their rows do not fit the first one's columns."""

import re
from collections.abc import Iterable, Iterator

from ..collector import Collector
from ..files.table import Line
from ..model import quoted
from ..sheet import Sheet
from . import headers

_HAS_FIGURE = re.compile(r"^\d|\d$", re.MULTILINE)
_TELLING = ("quantity", "price", "amount", "symbol", "side", "pnl", "balance")


def _fields_headed(line: Line) -> set[str]:
    """Empty unless the line is a header."""
    if _HAS_FIGURE.search("\n".join(line.cells)) or len(filled := line.filled) < 3:
        return set()
    found = {field for cell in filled[:80] for field in _TELLING if headers.rank(field, cell) is not None}
    has_date = any(word in cell.lower() for cell in filled for word in ("date", "time", "datum", "fecha"))
    return found if len(found) + has_date > 1 else set()


def marked(lines: Iterable[Line], sheet: Sheet) -> Iterator[tuple[Line, Line | None]]:
    """Each line, with the other header that it is under."""
    other = None
    for line in lines:
        if _fields_headed(line):
            is_first = all(cell[:80] == name for cell, name in zip(line.cells, sheet.names, strict=False) if cell)
            other = None if is_first else line
        yield line, other


def first(lines: Iterable[Line], sheet: Sheet, collector: Collector) -> Iterator[Line]:
    """The lines of the first table. Those of another that could hold trades are problems."""
    for line, other in marked(lines, sheet):
        if other is None:
            yield line
        elif line is not other and {"quantity", "price"} <= _fields_headed(other):
            collector.problem(
                line.number, f"The row is under another header, on line {other.number}. Save that table by itself."
            )
        else:
            collector.ignore(line.number, "In another table.")
            collector.notice(f"The table headed {quoted(', '.join(other.filled))} was not read.")
