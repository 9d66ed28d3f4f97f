"""The rows of an HTML page's tables."""

import re
from html.parser import HTMLParser

from ..model import StatementError
from .markup import feed
from .table import CUT_SHORT, Line, Table

_HEAD_CHARACTERS = 100_000
_MAX_CELL_LENGTH, _MAX_COLUMNS = 2_000, 100
_START = re.compile(r"\s*<(?:!doctype html|html|head|body|meta|link|style|table|div|!--|\?xml)", re.IGNORECASE)


def head(text: str) -> Table:
    """The first rows, from which a format is recognised. Text that is not HTML has none."""
    return _table(text[:_HEAD_CHARACTERS] if _START.match(text) else "")


def whole(text: str) -> Table:
    """Every row that shows any text, numbered by the line that it starts on. Hidden cells are left out."""
    is_page = re.search(r"<(?:html|body)\b", text[:_HEAD_CHARACTERS], re.IGNORECASE)
    end = r"</(?:html|body)>" if is_page else r"</(?:html|body)>|</table>\s*(?:</\w+>\s*)*$"
    if not re.search(end, text[-_HEAD_CHARACTERS:], re.IGNORECASE):
        raise StatementError(CUT_SHORT.format("the page has no end"))
    return _table(text)


def _table(text: str) -> Table:
    parser = _RowParser()
    feed(parser, text)
    return Table.of(parser.lines)


class _RowParser(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.lines: list[Line] = []
        self._cells: list[str] = []
        self._in_cell = False
        self._spanned = 0  # further columns under the last header
        self._row_line = 1

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        if tag == "tr":
            self._end_row()
        elif tag in ("td", "th"):
            self._cells += [""] * self._spanned
            self._in_cell = len(self._cells) < _MAX_COLUMNS and not _is_hidden(dict(attrs))
            if self._in_cell:
                self._cells.append("")
            span = dict(attrs).get("colspan") or ""
            self._spanned = int(span) - 1 if tag == "th" and self._in_cell and re.fullmatch("[2-9]", span) else 0

    def handle_endtag(self, tag: str) -> None:
        if tag in ("tr", "table"):
            self._end_row()

    def handle_data(self, data: str) -> None:
        if self._in_cell:
            self._cells[-1] = (self._cells[-1] + data)[:_MAX_CELL_LENGTH]

    def _end_row(self) -> None:
        cells = [" ".join(cell.split()) for cell in self._cells]
        if any(cells):  # rows that share a line still get a number each
            number = max(self._row_line, self.lines[-1].number + 1) if self.lines else self._row_line
            self.lines.append(Line(number, cells))
        self._cells, self._in_cell, self._spanned, self._row_line = [], False, 0, self.getpos()[0]


def _is_hidden(attrs: dict[str, str | None]) -> bool:
    style = (attrs.get("style") or "").lower().replace(" ", "")
    return "hidden" in (attrs.get("class") or "").lower().split() or "display:none" in style
