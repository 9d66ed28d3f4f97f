"""An unknown table, in brief: enough to guess its columns and to preview a mapping."""

import re
from dataclasses import dataclass
from hashlib import blake2b

_NUMBER = re.compile(r"[^\w]{0,4}(?:[A-Z]{3} [-+]?)?\d[\d.,' \u00a0]*(?:[eE][+-]?\d+)?(?: ?[A-Z]{3,5})?[^\w]{0,3}")
_DATE = re.compile(
    r".*?(?:\d{1,4}[/.-]\d{1,2}[/.-]\d{2,4}|[A-Za-z]{3}\.?[ ,-]+(?:\d, )?'?\d{2,4}|\d[A-Za-z]{3}\d\d).*"
    r"|(?:19|20)\d{6}\b.*"
)
_SERIAL = re.compile(r"[3-6]\d{4}(?:[.,]\d+)?")


def is_date(cell: str) -> bool:
    return len(cell) < 60 and bool(_DATE.fullmatch(cell))


def is_number(cell: str) -> bool:
    return len(cell) < 60 and bool(_NUMBER.fullmatch(cell))


@dataclass
class Sheet:
    header_line: int  # zero if the table has no header
    names: list[str]
    sample: list[list[str]]
    sample_lines: list[int]
    words: list[list[str]]  # each column's different cells, if they are few
    negative: list[bool]  # whether each column has a number with a sign

    @property
    def signature(self) -> str:
        """Equal for the tables of one source. Without a header nothing shows that, so it is empty."""
        names = "|".join(" ".join(name.casefold().split()) for name in self.names)
        return blake2b(names.encode(), digest_size=12).hexdigest() if self.header_line else ""

    def is_unnamed(self, column: int) -> bool:
        return self.names[column] == f"Column {column + 1}"

    def cells(self, column: int) -> list[str]:
        return [row[column] for row in self.sample if row[column]]

    def holds_dates(self, column: int) -> bool:
        named = re.search("date|time", self.names[column].casefold())
        return any(is_date(cell) or (named and _SERIAL.fullmatch(cell)) for cell in self.cells(column))

    def holds_numbers(self, column: int) -> bool:
        return not self.holds_dates(column) and any(map(is_number, self.cells(column)))

    @property
    def could_hold_trades(self) -> bool:
        columns = range(len(self.names))
        return any(map(self.holds_dates, columns)) and sum(map(self.holds_numbers, columns)) >= 2
