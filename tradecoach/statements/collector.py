"""The `Collector`, which every format uses to parse cells, check rows and record what became of each row."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from datetime import date, tzinfo
from decimal import Decimal
from operator import attrgetter
from types import TracebackType

from tradecoach.ledger import cancellations
from tradecoach.ledger.activity import DAY, FILL, Activity, Kind, midday
from tradecoach.ledger.cash import CashKind, CashRow
from tradecoach.ledger.futures import LOWEST_IN_CENTS
from tradecoach.ledger.instruments import Instrument
from tradecoach.ledger.money import ZERO

from .claims import Cash
from .files.table import Row
from .model import MAX_FILLS, Ignored, Options, Problem, RowError, Statement, StatementError, quoted
from .ordering import direction, put_in_order
from .values.cash_words import cash_kind
from .values.numbers import Numbers
from .values.quotes import PRICE_DIGITS, rounding
from .values.symbols import MAX_SYMBOL_LENGTH, Symbols, quoted_in_dollars
from .values.times import Moment, Times

LARGEST_AMOUNT = Decimal("1e13")
MAX_NAME_LENGTH = 100  # of an account or an id
MAX_CASH_NOTICES = 50
HALF_CENT = Decimal("0.005")
MAX_HIDDEN_FEES = Decimal("0.001")  # of a fill's value, plus 1.00 and as much a contract

_ROUNDED_ID = re.compile(r"\d(?:[.,]\d+)?E\+\d+", re.IGNORECASE)


@dataclass(frozen=True)
class Format:
    """A kind of statement. `zone` and `date_order` are what it implies, if anything.

    `broker` is shared by one broker's layouts, so that their statements go to one account.
    """

    name: str
    title: str
    broker: str
    zone: tzinfo | None = None
    date_order: str = ""
    usually_newest_first: bool = False
    how_to_export: str = ""  # shown beside the upload form
    # A pattern for the columns of costs that it reads. A table that has costs in another only resembles it.
    # None where each row's cash amount would show a cost that was left out.
    cost_columns: str | None = None


class Collector:
    def __init__(
        self, layout: Format, options: Options, cells: Callable[[], Iterable[str]], delimiter: str = ","
    ) -> None:
        self._layout = layout
        self._line = 0
        self._progress = options.progress
        self.short_sales = options.short_sales
        self.day = options.day
        self.oldest_first = False  # set by a format whose rows never run backwards
        self.in_order = False  # set by one that has itself put its activities in the order they happened
        self.states_costs = False  # some row has a commission or a fee, if only one of zero
        self.statement = Statement(layout.name, layout.title, layout.broker)
        # Spreadsheets that separate with semicolons do so because commas are their decimal mark, but not always.
        self.numbers = Numbers(cells, default="" if delimiter == ";" else "point", answer=options.decimal)
        self._zone_is_stated = False
        zone = options.zone if options.overrules_format else layout.zone or options.zone
        self.times = Times(cells, zone, options.date_order, layout.date_order)
        self.symbols = Symbols(options.currency, options.multipliers)

    def reading(self, line: int) -> "Collector":
        """`with collector.reading(line):` makes a RowError a problem on that line."""
        self._line = line
        return self

    def __enter__(self) -> None:
        pass

    def __exit__(
        self, kind: type[BaseException] | None, error: BaseException | None, traceback: TracebackType | None
    ) -> bool:
        if isinstance(error, RowError):
            self.problem(self._line, str(error))
            return True
        return False

    def state_zone(self, zone: tzinfo) -> None:
        """For a zone that the file's headers name. Call it before reading any time."""
        self.times.zone, self._zone_is_stated = zone, True

    def problem(self, line: int, message: str) -> None:
        self.statement.problems.append(Problem(line, message))

    def ignore(self, line: int, reason: str) -> None:
        self.statement.ignored.append(Ignored(line, reason))

    def cash(
        self,
        line: int,
        day: date | str,
        amount: Decimal | str | None,
        label: str,
        description: str = "",
        *,
        kind: CashKind | None = None,
        symbol: str = "",
        currency: str = "",
        account: str = "",
    ) -> None:
        """Keep a cash movement. Without a `kind`, its words tell it. An unreadable one does not stop the trades."""
        try:
            amount = self.numbers.read(amount, "amount") if isinstance(amount, str) else amount
            if not amount or not (kind := kind or cash_kind(label[:200], description[:200], amount)):
                return
            if abs(amount) >= LARGEST_AMOUNT or len(account) > MAX_NAME_LENGTH:
                raise RowError("The row's amount or account is out of range.")
            day = self.times.day(day) if isinstance(day, str) else day
            currency = self.symbols.currency(currency)
        except RowError as error:
            if len(self.statement.notices) < MAX_CASH_NOTICES:
                self.notice(f"The cash movement on line {line} was left out. {error}")
            return
        words = " ".join(f"{label}: {description}".strip(": ").split())[:200]
        self.statement.cash.append(
            CashRow(line, day, kind, amount, currency, symbol[:MAX_SYMBOL_LENGTH], words, account)
        )

    def notice(self, text: str) -> None:
        if text not in self.statement.notices:
            self.statement.notices.append(text)

    def optional(self, row: Row, name: str) -> Decimal | None:
        return self.numbers.read(row[name], name)

    def amount(self, row: Row, name: str) -> Decimal:
        """A number that is zero when it is left out."""
        return self.numbers.read(row[name], name) or ZERO

    def cost(self, row: Row, name: str) -> Decimal:
        """As `amount`, for a commission or a fee in a file that need not state any."""
        if (cost := self.numbers.read(row[name], name)) is None:
            return ZERO
        self.states_costs = True
        return cost or ZERO

    def number(self, row: Row, name: str) -> Decimal:
        return self.numbers.required(row[name], name)

    def settle(self, fill: Activity, net: Decimal | None, *, hidden_fees: bool = False) -> None:
        """Compare a fill's price and costs with the row's cash amount, and adjust the fill to match that amount.

        `net` is negative when paid. The price is adjusted, or the fees if the broker hides them in the amount.
        """
        if net is None or not fill.quantity:
            return
        units = fill.quantity * fill.instrument.multiplier * (fill.rate or 1)
        if abs(fill.price * units) >= LARGEST_AMOUNT:
            raise RowError("The row's amount is out of range.")
        computed = -fill.side * fill.value - fill.cost
        slack = rounding(fill.price) * units + HALF_CENT
        if fill.quantity % 1:
            slack += rounding(fill.quantity) * abs(fill.value / fill.quantity)
        contracts = fill.quantity if fill.instrument.is_option else ZERO
        if hidden_fees and ZERO < computed - net <= MAX_HIDDEN_FEES * abs(fill.value) + contracts + 1:
            fill.fees += computed - net
            computed = net
        self.statement.claims.cash.append(Cash(fill.line, net, computed, slack, fill.instrument.currency))
        if computed != net:
            fill.price = PRICE_DIGITS.divide(-fill.side * (net + fill.cost), units)

    def add(self, activity: Activity) -> None:
        """Check a fill or event, and keep it."""
        instrument = activity.instrument
        if activity.quantity <= ZERO:
            raise RowError("The quantity must be above zero.")
        value = activity.price * activity.quantity * instrument.multiplier
        if value.copy_abs() >= LARGEST_AMOUNT or (activity.commission + activity.fees).copy_abs() >= LARGEST_AMOUNT:
            raise RowError("The row's amount is out of range.")
        if activity.kind is not FILL and activity.kind in (Kind.SPLIT, Kind.SYMBOL_CHANGE):
            ratio = activity.target_quantity / activity.quantity
            if not Decimal("1e-6") <= ratio <= Decimal("1e6"):
                raise RowError("The ratio of new units to old is out of range.")
        if len(activity.account + activity.order_id + activity.execution_id + activity.position_id) > MAX_NAME_LENGTH:
            name = max(activity.account, activity.order_id, activity.execution_id, activity.position_id, key=len)
            if len(name) > MAX_NAME_LENGTH:
                raise RowError(f"{quoted(name)} is longer than {MAX_NAME_LENGTH} characters.")
        if instrument.underlying in LOWEST_IN_CENTS and quoted_in_dollars(instrument, activity.price):
            activity.price *= 100
        activities = self.statement.activities
        activities.append(activity)
        count = len(activities)
        if not count % 10_000:
            self._progress(count)
        if count > MAX_FILLS:
            raise StatementError(f"The file has more than {MAX_FILLS:,} fills. Export a shorter period.")

    def finish(self) -> Statement:
        statement, layout = self.statement, self._layout
        if not self.in_order:
            statement.activities.sort(key=attrgetter("line"))
        if self.times.only_midnights:  # as a spreadsheet writes plain dates
            for row in statement.activities:
                if not row.date_only:
                    row.time, row.precision = midday(row.day), DAY
        elif self.times.skipped_hour:
            self.notice(f"Some times fall in an hour that the clocks skipped in {self.times.zone}. Check the zone.")
        trend = 1 if self.oldest_first or self.in_order else direction(statement.activities)
        step = trend or (-1 if layout.usually_newest_first else 1)
        statement.activities = put_in_order(statement.activities[::step], self.times.repeated_hour)
        self._set_cancelled_aside()
        # A simulator's zero only means that no commission was set up.
        has_costs = statement.claims.cash or (self.states_costs and not statement.paper)
        if not has_costs and not any(row.commission or row.fees for row in statement.activities):
            for row in statement.activities:
                row.lacks_costs = True
        statement.cash.sort(key=attrgetter("day", "line"))
        statement.ignored.sort()
        statement.problems.sort()
        if self.times.zone_used and not (self.times.only_midnights or self._zone_is_stated):
            statement.assumed_zone, statement.zone_is_open = str(self.times.zone), layout.zone is None
        if self.times.assumption:
            self.notice(self.times.assumption)
        if DAY in map(attrgetter("precision"), statement.activities):
            self.notice("Some rows have a date but no time, so their order within a day is taken from the file.")
        return statement

    def _set_cancelled_aside(self) -> None:
        statement = self.statement
        for cancellation, original in cancellations.pair(statement.activities).items():
            self.ignore(original.line, f"Cancelled on line {cancellation.line}.")
            self.ignore(cancellation.line, f"Cancels the trade on line {original.line}.")
            statement.cancelled += [original, cancellation]
        if gone := set(statement.cancelled):
            statement.activities = [row for row in statement.activities if row not in gone]


def activity(kind: Kind, instrument: Instrument, moment: Moment, line: int, account: str = "") -> Activity:
    return Activity(kind, instrument, moment.time, moment.day, moment.precision, line=line, account=account)


def identifier(text: str) -> str:
    """An order or execution id, unless a spreadsheet has rounded it or it is a placeholder."""
    return "" if text in {"0", "-", "--", "N/A"} or ("+" in text and _ROUNDED_ID.fullmatch(text)) else text
