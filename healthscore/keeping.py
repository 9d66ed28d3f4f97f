"""The copy of a source that is kept, in a user's history or while they sign in.

A notebook over 1 MB is kept without its outputs. The copy then carries the upload's fingerprints, which a badge shows.
They are signed together with the code, so that nobody can put them on other code.
"""

import json
from contextlib import suppress

from django.core import signing

from .analysis.limits import MAX_BYTES
from .analysis.source import Source
from .analysis.syntax.notebook import code_cells

_START = b'{"metadata": {"uploaded_as": '
_BLANK = {"cell_type": "raw", "source": ""}


def _signer(text: str) -> signing.Signer:
    return signing.Signer(salt=f"{__name__}:{code_cells(text)}")


def pack(source: Source) -> bytes:
    if len(source.data) <= MAX_BYTES:
        return source.data
    text = source.text()
    cells = [  # the others stay as blanks, since the listing numbers every cell
        {"cell_type": "code", "source": "".join(cell["source"])} if cell["cell_type"] == "code" else _BLANK
        for cell in json.loads(text)["cells"]
    ]
    fingerprints = _signer(text).sign_object([source.sha256, source.plain_sha256])
    copy = {"metadata": {"uploaded_as": fingerprints}, "cells": cells}
    return json.dumps(copy, ensure_ascii=False).encode(errors="replace")


def unpack(data: bytes, name: str) -> Source:
    """A copy whose signature fails, as it does under another secret key, has its own fingerprints."""
    source = Source(data, name)
    if data.startswith(_START):
        with suppress(ValueError, KeyError, TypeError, RecursionError, signing.BadSignature):
            text = source.text()
            sha256, plain_sha256 = _signer(text).unsign_object(json.loads(text)["metadata"]["uploaded_as"])
            return Source(data, name, (sha256, plain_sha256))
    return source
