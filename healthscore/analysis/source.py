"""Submitted code: its fingerprint, and its text whatever the encoding."""

import codecs
import hashlib
import re
from dataclasses import dataclass
from itertools import product
from pathlib import PurePosixPath

from tradecoach.text import decode

from .limits import MAX_BYTES, MAX_NOTEBOOK_BRACKETS, MAX_NOTEBOOK_BYTES, Refused, TooLarge
from .syntax.notebook import only_code

_COMPILED = (".ex4", ".ex5", ".algo", ".dll", ".pyc")
_CONTROL = re.compile(r"[\x01-\x08\x0e-\x19\x1c-\x1f]")


def _with_lf(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n")


@dataclass(frozen=True)
class Source:
    data: bytes
    name: str = ""
    uploaded_as: tuple[str, str] | None = None  # both fingerprints of the file that this is the kept copy of

    def __post_init__(self) -> None:
        if len(self.data) > MAX_BYTES and not self._is_a_notebook_within_the_limits():
            raise TooLarge

    def _is_a_notebook_within_the_limits(self) -> bool:
        if len(self.data) > MAX_NOTEBOOK_BYTES or self.data.count(b"[") + self.data.count(b"{") > MAX_NOTEBOOK_BRACKETS:
            return False
        code = only_code(self._plain())
        return 0 < len(code) <= MAX_BYTES

    @classmethod
    def pasted(cls, text: str, name: str = "") -> "Source":
        """Pasted text counts as UTF-8 with LF line ends, because browsers change line ends in transit."""
        try:
            return cls(_with_lf(text).encode(), name)
        except UnicodeEncodeError:
            raise Refused("The text is not valid Unicode.") from None

    @property
    def sha256(self) -> str:
        return self.uploaded_as[0] if self.uploaded_as else hashlib.sha256(self.data).hexdigest()

    @property
    def plain_sha256(self) -> str:
        """The fingerprint that the same text has when it is pasted."""
        return self.uploaded_as[1] if self.uploaded_as else hashlib.sha256(self._plain().encode()).hexdigest()

    def as_kept(self) -> "Source":
        """A notebook over 1 MB is kept as its code alone, under the fingerprints of the whole file."""
        if len(self.data) <= MAX_BYTES:
            return self
        return Source(only_code(self._plain()), self.name, (self.sha256, self.plain_sha256))

    def fingerprints_as_saved(self) -> set[str]:
        """The fingerprints of the same code with any line ends, with and without a byte-order mark."""
        text, data = self._plain(), self.data.removeprefix(codecs.BOM_UTF8).replace(b"\r\n", b"\n")
        saved = [data.replace(b"\n", end) for end in (b"\n", b"\r\n")]
        for end, mark, encoding in product(("\n", "\r\n", "\r"), ("", "\ufeff"), ("utf-8", "utf-16-le", "utf-16-be")):
            saved.append((mark + text.replace("\n", end)).encode(encoding))
        return {hashlib.sha256(copy).hexdigest() for copy in saved}

    def _plain(self) -> str:
        return _with_lf(decode(self.data)).lstrip("\ufeff")

    @property
    def suffix(self) -> str:
        return PurePosixPath(self.name).suffix.lower()

    def text(self) -> str:
        """The code as text, with LF line ends and no byte-order mark."""
        if self.suffix in _COMPILED:
            raise Refused("This is a compiled file. Only source code can be checked.")
        text = self._plain().rstrip("\x1a")
        is_noise = b"\0" in self.data and len(text.encode("ascii", "ignore")) < len(text) / 4  # read as UTF-16
        controls = len(_CONTROL.findall(text, 0, 4096))
        if is_noise or "\x00" in text.rstrip("\x00") or controls > 2 + min(len(text), 4096) // 50:
            raise Refused("This is a binary file. Only source code can be checked.")
        return text.rstrip("\x00")
