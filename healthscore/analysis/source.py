"""Submitted code: its fingerprint, and its text whatever the encoding."""

import hashlib
import re
from dataclasses import dataclass
from pathlib import PurePosixPath

from tradecoach.byte_order import marked_encoding

from .limits import MAX_BYTES, Refused, TooLarge

_COMPILED = (".ex4", ".ex5", ".algo", ".dll", ".pyc")
_CONTROL = re.compile(r"[\x01-\x08\x0e-\x19\x1c-\x1f]")


def _with_lf(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n")


@dataclass(frozen=True)
class Source:
    data: bytes
    name: str = ""

    def __post_init__(self) -> None:
        if len(self.data) > MAX_BYTES:
            raise TooLarge

    @classmethod
    def pasted(cls, text: str, name: str = "") -> "Source":
        """Pasted text counts as UTF-8 with LF line ends, because browsers change line ends in transit."""
        try:
            return cls(_with_lf(text).encode(), name)
        except UnicodeEncodeError:
            raise Refused("The text is not valid Unicode.") from None

    @property
    def sha256(self) -> str:
        return hashlib.sha256(self.data).hexdigest()

    @property
    def suffix(self) -> str:
        return PurePosixPath(self.name).suffix.lower()

    def text(self) -> str:
        """With LF line ends and no byte-order mark."""
        if self.suffix in _COMPILED:
            raise Refused("This is a compiled file. Only source code can be checked.")
        text = _with_lf(_decode(self.data)).lstrip("\ufeff").rstrip("\x1a")
        if "\x00" in text.rstrip("\x00") or len(_CONTROL.findall(text, 0, 4096)) > 2 + min(len(text), 4096) // 50:
            raise Refused("This is a binary file. Only source code can be checked.")
        return text.rstrip("\x00")


def _decode(data: bytes) -> str:
    if encoding := marked_encoding(data):
        return data.decode(encoding, errors="replace")
    head = data[:400]
    for encoding, high, low in (("utf-16-le", head[1::2], head[::2]), ("utf-16-be", head[::2], head[1::2])):
        if high.count(0) > len(high) * 0.5 and low.count(0) < len(low) * 0.05:
            return data.decode(encoding, errors="replace")
    try:
        return data.decode()
    except UnicodeDecodeError:
        # Keywords are ASCII in every code page. Latin-1 keeps the five bytes that Windows-1252 leaves undefined apart.
        try:
            return data.decode("cp1252")
        except UnicodeDecodeError:
            return data.decode("latin-1")
