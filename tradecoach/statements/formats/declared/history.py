"""An account history: trades, events and cash movements in one list. `cashbook` makes fills and events of it."""

from collections.abc import Callable
from dataclasses import dataclass
from decimal import Decimal
from statistics import mode

from tradecoach.ledger.cash import CashKind
from tradecoach.ledger.instruments import Asset
from tradecoach.ledger.money import CENT, ZERO

from ...collector import Collector, identifier
from ...files.table import Row
from ...model import RowError
from ...values.option_names import option_parts
from ...values.quotes import PRICE_DIGITS, rounding
from ...values.sentences import isin_in
from ..cashbook import Action, Entry, book
from ..cashbook.entries import is_remark
from . import cash
from .base import Declared, moment_of
from .words import Meaning, Side, Skip

_LONGEST_NAME = 100
_LEAST_COMMISSION = Decimal(25)  # that a broker may charge on a small order


@dataclass(frozen=True, kw_only=True, eq=False)
class History(Declared):
    """Fields: `date`, `action`, `symbol`, `quantity`, `price` and `amount`, which is the cash after costs. Also any of:

    - `time`, `name`, `commission`, `currency`, `account` and `order_id`
    - `tax`, withheld from a cash movement
    - `value`, before costs and in the amount's currency, where the price is in another
    - `asset`, as `option` where the symbol must be an option's
    - `executed`, not empty where the row is known to be an order in the market
    """

    otherwise: Action | None = None  # for a word that is neither declared nor a usual side
    hidden_fees: bool = False  # regulators' fees are in the amount, and in no column
    hidden_costs: bool = False  # so is the commission
    newest_first: bool = True
    amend: Callable[[Entry, Row, Collector], None] | None = None  # changes what a row was read as
    gather: Callable[[list[Row], Collector], list[Row]] | None = None  # for what only a row's neighbours tell
    review: Callable[[dict[Entry, Row], Collector], None] | None = None  # changes entries, having seen them all

    needs = ("date", "symbol", "quantity", "price", "amount")

    def is_remark(self, row: Row) -> bool:
        return is_remark(row)

    def read(self, rows: list[Row], collector: Collector) -> None:
        entries = {}
        for row in self.gather(rows, collector) if self.gather else rows:
            with collector.reading(row.line):
                meaning = self.meaning(row["action"]) or self.otherwise
                if isinstance(meaning, CashKind | Skip) or not (meaning or collector.amount(row, "quantity")):
                    cash.keep(row, meaning, collector)
                else:
                    entries[self._entry(row, meaning, collector)] = row
        _name_currencies(list(entries))
        named = (entry for entry in entries if entry.name and isin_in(entry.symbol))
        collector.statement.names |= {entry.symbol: entry.name[:_LONGEST_NAME] for entry in named}
        if self.review:
            self.review(entries, collector)
        book(list(entries), collector, hidden_fees=self.hidden_fees, newest_first=self.newest_first)

    def _entry(self, row: Row, meaning: Meaning | None, collector: Collector) -> Entry:
        entry = Entry(
            row.line,
            meaning if isinstance(meaning, Action) else Action.TRADE if meaning else Action.OTHER,
            row["action"],
            moment_of(row, collector),
            row["symbol"],
            row["name"],
            collector.amount(row, "quantity"),
            collector.optional(row, "price"),
            collector.optional(row, "amount"),
            *self.commission_and_fees(row, collector),
            account=row["account"],
            currency=row["currency"],
            executed=bool(row["executed"]),
            asset=Asset(row["asset"] or Asset.SHARE),
            order_id=identifier(row["order_id"]),
        )
        if isinstance(meaning, Side):
            entry.side, entry.effect = meaning.sign, meaning.effect
        if entry.action is Action.TRADE:
            _convert(entry, row, collector)
        if self.amend:
            self.amend(entry, row, collector)
        if self.hidden_costs and entry.action is Action.TRADE:
            _find_costs(entry)
        return entry


def _name_currencies(entries: list[Entry]) -> None:
    """An event without a currency is in that of its security's trades, or of its day's other events, or of most."""
    trades = [entry for entry in entries if entry.action is Action.TRADE and entry.currency]
    events = [entry for entry in entries if entry.action is not Action.TRADE and not entry.currency]
    by_symbol = {(entry.account, entry.symbol): entry.currency for entry in trades}
    for entry in events:
        entry.currency = by_symbol.get((entry.account, entry.symbol), "")
    by_day = {(entry.account, entry.moment.day): entry.currency for entry in events if entry.currency}
    usual = mode(entry.currency for entry in trades) if trades else ""
    for entry in events:
        entry.currency = entry.currency or by_day.get((entry.account, entry.moment.day), usual)


def _convert(entry: Entry, row: Row, collector: Collector) -> None:
    """P&L is kept in the currency that was paid. The rate also turns pence into pounds."""
    value, priced = abs(collector.amount(row, "value")), abs(entry.quantity * (entry.price or ZERO))
    if value and priced and abs(value - priced) > CENT:
        entry.rate = PRICE_DIGITS.divide(value, priced)


def _find_costs(entry: Entry) -> None:
    """What the amount lacks beyond the rounding of the price. More than a twentieth is left for the review to show."""
    if not (entry.amount and entry.price):
        return
    units = abs(entry.quantity) * (entry.rate or 1) * (100 if option_parts(entry.symbol) else 1)
    value = units * entry.price
    if value.adjusted() > 13:
        raise RowError("The row's amount is out of range.")
    gap = entry.direction * (abs(entry.amount) - value) - entry.commission - entry.fees
    if min(rounding(entry.price) * units, CENT * 50) + CENT / 2 < gap <= max(value / 20, _LEAST_COMMISSION):
        entry.commission += gap.quantize(CENT)
