"""From bytes to text, or the reason why a file is not text."""

import re

from tradecoach.byte_order import marked_encoding

from .model import StatementError

_SIGNATURES = {
    b"%PDF": "This is a PDF, not a text file.",
    b"\xd0\xcf\x11\xe0": "This is an old binary Excel workbook, or one with a password. Save it as XLSX or CSV.",
    b"\x1f\x8b": "This is a binary gzip archive. Unpack it first.",
    b"\x89PNG": "This is a binary image, not a statement. Export the statement as CSV from your broker.",
    b"\xff\xd8\xff": "This is a binary image, not a statement. Export the statement as CSV from your broker.",
}
_CONTROL = re.compile(r"[\x00-\x08\x0e-\x19\x1c-\x1f]")


def decode(data: bytes) -> str:
    """The text, with LF line ends and no byte-order mark."""
    for signature, message in _SIGNATURES.items():
        if data.startswith(signature):
            raise StatementError(message)
    text = _text(data).replace("\ufeff", "").replace("\r\n", "\n").replace("\r", "\n").rstrip("\x1a")
    if "\x00" in text or len(_CONTROL.findall(text, 0, 4096)) > min(len(text), 4096) // 100:
        raise StatementError("This is a binary file, not a statement. Export the statement as CSV from your broker.")
    if not text.strip():
        raise StatementError("The file is empty.")
    return text


def _text(data: bytes) -> str:
    if encoding := _wide_encoding(data):
        try:
            return data.decode(encoding)
        except UnicodeDecodeError as error:
            if error.end == len(data):
                raise StatementError("The file is truncated: it ends in the middle of a character.") from None
    try:
        return data.decode()
    except UnicodeDecodeError:
        return data.decode("cp1252", errors="replace")


def _wide_encoding(data: bytes) -> str | None:
    if encoding := marked_encoding(data):
        return encoding
    head = data[:200]
    for encoding, high, low in (("utf-16-le", head[1::2], head[::2]), ("utf-16-be", head[::2], head[1::2])):
        if high.count(0) > len(high) * 0.8 and 0 not in low:
            return encoding
    return None
