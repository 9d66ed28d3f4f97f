"""What a reader is told, and what it gives back."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import UTC, date, tzinfo
from decimal import Decimal
from itertools import chain, groupby
from operator import attrgetter
from typing import NamedTuple, NotRequired, TypedDict

from tradecoach.ledger.activity import FILL, Activity
from tradecoach.ledger.cash import CashRow

from .claims import Claims
from .sheet import Sheet

MAX_BYTES = 50 * 1024 * 1024
MAX_FILLS = 500_000
TOO_LARGE = f"The file is larger than {MAX_BYTES // 2**20} MB. Export a shorter period."


class StatementError(Exception):
    """The file cannot be used. The message names the cause."""


class Question(StatementError):
    """The file can be read once the user settles something: `date_order`, a `multiplier` or the like."""

    def __init__(self, message: str, topic: str, subject: str = "") -> None:
        super().__init__(message)
        self.topic = topic
        self.subject = subject


class RowError(Exception):
    """One row cannot be read."""


class ColumnMap(TypedDict):
    """How to read a table from an unknown source."""

    columns: dict[str, int]  # each field's column, from zero
    words: dict[str, dict[str, str]]  # for the side and the status: what each word means, in lower case
    ignored: NotRequired[list[int]]  # columns that are never read, not even as costs
    date_order: NotRequired[str]  # for a table whose own dates leave it open
    partial: NotRequired[bool]  # the other fields are worked out from each file


class Mapped(NamedTuple):
    """How a table of no known format was read, and how many of its rows bear that out."""

    sheet: Sheet
    mapping: ColumnMap
    agreed: int
    compared: int
    against: str  # amounts, balances or P&L

    @property
    def verdict(self) -> str:
        if not self.compared and "pnl" in self.mapping["columns"]:
            return "The table's columns were read by their headers."
        if not self.compared:
            return "The table has no spare figure, such as a total or a balance, to check this reading against."
        if self.compared == self.agreed == 1:
            return f"Its one trade agrees with the file's own {self.against}."
        rows = f"All {self.compared:,}" if self.agreed == self.compared else f"{self.agreed:,} of {self.compared:,}"
        return f"{rows} rows agree with their own {self.against}."


@dataclass(frozen=True)
class Options:
    """Answers for what a file leaves open. What the file itself says comes first."""

    zone: tzinfo = UTC
    currency: str = "USD"
    date_order: str = ""  # dmy, mdy or ymd
    decimal: str = ""  # point or comma
    short_sales: str = ""  # yes or no: whether shares called away, and not seen bought, were sold short
    day: date | None = None  # of a file that has times but no dates
    multipliers: Mapping[str, Decimal] = field(default_factory=dict)  # by futures root
    mappings: Mapping[str, ColumnMap] = field(default_factory=dict)  # by the signature of a table's header
    columns: Mapping[str, str] = field(default_factory=dict)  # fields' columns by name, for any unknown table
    words: Mapping[str, str] = field(default_factory=dict)  # what its sides and statuses mean
    ignored: Sequence[str] = ()  # its columns that are not to be read
    needs_trades: bool = True  # or else a file of cash movements alone is read too
    is_backtest: bool = False  # or else a strategy tester's output is refused
    overrules_format: bool = False  # `zone` holds even where the format implies another
    progress: Callable[[int], None] = lambda rows: None  # told now and then how many rows are read


class Ignored(NamedTuple):
    line: int
    reason: str


class Problem(NamedTuple):
    line: int
    message: str


@dataclass
class Statement:
    """Each row but the column headers is in exactly one of `activities`, `ignored` and `problems`."""

    format: str
    title: str
    broker: str
    activities: list[Activity] = field(default_factory=list)  # in the order they happened
    cash: list[CashRow] = field(default_factory=list)  # their rows are also in `ignored`, as they are no trades
    ignored: list[Ignored] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)
    notices: list[str] = field(default_factory=list)  # what the figures will lack or assume
    names: dict[str, str] = field(default_factory=dict)  # of the securities that go by their ISIN
    paper: bool = False  # the file says that it is from a simulator
    assumed_zone: str = ""  # of times without an offset; empty if there were none
    zone_is_open: bool = False  # that zone came from the options, since the format implies none
    likely_zone: str = ""  # a hint in the file, to offer to the user
    period_end: date | None = None
    mapped: Mapped | None = None  # for a table of no known format
    claims: Claims = field(default_factory=Claims)
    # Rows cancelled within the file, and their cancellations. They are listed as ignored, but are stored:
    # an earlier statement may have the fill alone.
    cancelled: list[Activity] = field(default_factory=list)
    excerpt: Callable[[int], str] | None = None  # the text of a line

    @property
    def fills(self) -> list[Activity]:
        return [activity for activity in self.activities if activity.kind is FILL]

    @property
    def events(self) -> list[Activity]:
        return [activity for activity in self.activities if activity.kind is not FILL]

    @property
    def accounts(self) -> dict[str, list[Activity]]:
        """The activities under each account that the file names; under an empty name if it names none."""
        return by_account(chain(self.activities, self.cancelled))

    @property
    def cash_by_account(self) -> dict[str, list[CashRow]]:
        accounts: dict[str, list[CashRow]] = {}
        for row in self.cash:
            accounts.setdefault(row.account, []).append(row)
        return accounts


def by_account(activities: Iterable[Activity]) -> dict[str, list[Activity]]:
    accounts: dict[str, list[Activity]] = {}
    for account, run in groupby(activities, attrgetter("account")):
        accounts.setdefault(account, []).extend(run)
    return accounts


def quoted(text: str) -> str:
    """A cell as a message shows it."""
    text = " ".join(text.split())
    return f"“{text[:60]}…”" if len(text) > 60 else f"“{text}”"
