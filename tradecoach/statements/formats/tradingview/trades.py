"""TradingView's trade history: an entry row and an exit row under each trade number."""

import re
from collections import defaultdict
from decimal import Decimal
from operator import attrgetter

from tradecoach.ledger.activity import FILL
from tradecoach.ledger.instruments import Instrument
from tradecoach.ledger.money import ZERO

from ...collector import Collector, activity, identifier
from ...model import RowError
from ...pair_names import FIAT, STABLECOINS
from ...table import Row, Table, column_name
from ..layouts import Layout, side_of
from ..paired import End, Pair, add_pairs, end
from .names import instrument_of

_CURRENCIES = [currency.lower() for currency in (*FIAT, *STABLECOINS)]
LAYOUT = Layout(
    ["symbol", "tradenumber", "type", "dateandtime"],
    ["price", "size"],
    {
        "net": [f"netpnl{currency}" for currency in _CURRENCIES],
        "commission": [f"commission{currency}" for currency in _CURRENCIES],
    },
    exact={"size": "size (qty)"},
)


def read(table: Table, collector: Collector) -> None:
    trades: dict[tuple[str, str], list[Row]] = defaultdict(list)
    for row in LAYOUT.rows(table, collector):
        trades[row["symbol"], row["tradenumber"]].append(row)
    reader = _Reader(collector)
    for rows in trades.values():
        try:
            reader.take(rows)
        except RowError as error:
            for row in rows:
                collector.problem(row.line, str(error))
    reader.finish()
    collector.statement.paper = True


class _Reader:
    def __init__(self, collector: Collector) -> None:
        self._collector = collector
        self._closed: list[tuple[Pair, Row, Row]] = []
        self._open: list[tuple[Pair, Row]] = []
        self._worths: dict[str, tuple[Decimal, Decimal]] = {}  # each symbol's largest move, and what 1.00 of it made

    def take(self, rows: list[Row]) -> None:
        collector = self._collector
        entry, *exits = sorted(rows, key=lambda row: column_name(row["type"]))
        kind = re.fullmatch(r"entry(long|short)", column_name(entry["type"]))
        if not kind or [column_name(row["type"]) for row in exits] not in ([], [f"exit{kind[1]}"]):
            raise RowError("The rows of this trade are not one entry and its exit.")
        opened, size = self._end(entry), collector.number(entry, "size")
        pair = Pair(entry.line, entry["symbol"].upper(), side_of(kind[1]), size, opened, opened)
        pair.commission = collector.cost(entry, "commission")
        if not exits or exits[0]["dateandtime"].lower() in ("", "open"):
            self._open.append((pair, entry))
            for row in exits:
                collector.ignore(row.line, "The exit of a trade that is still open.")
            return
        pair.exit = self._end(exits[0])
        # Both rows repeat the whole trade's figures. Commissions that differ can only be each end's own.
        if (cost := collector.cost(exits[0], "commission")) != pair.commission:
            pair.commission += cost
        if (net := collector.optional(exits[0], "net")) is not None:
            pair.gross = net + pair.commission
            if abs(pair.move) > self._worths.get(pair.symbol, (ZERO,))[0]:
                self._worths[pair.symbol] = abs(pair.move), pair.gross / pair.move
        self._closed.append((pair, entry, exits[0]))

    def _end(self, row: Row) -> End:
        return end(row, "dateandtime", "price", self._collector, identifier(row["orderid"]))

    def _instrument(self, pair: Pair) -> Instrument:
        worth = self._worths[pair.symbol][1] if pair.symbol in self._worths else None
        return instrument_of(pair.symbol, pair.entry.moment.day, worth, self._collector)

    def finish(self) -> None:
        collector, pairs = self._collector, []
        for pair, entry, exit_ in self._closed:
            collector.ignore(exit_.line, f"The exit of the trade on line {entry.line}.")
            with collector.reading(pair.line):
                pair.instrument = self._instrument(pair)
                self._convert(pair, pair.instrument, entry)
                pairs.append(pair)
        add_pairs(pairs, collector)
        for pair, entry in self._open:
            with collector.reading(pair.line):
                fill = activity(FILL, self._instrument(pair), pair.entry.moment, pair.line)
                self._convert(pair, fill.instrument, entry)
                fill.side, fill.quantity, fill.price = pair.side, pair.quantity, pair.entry.price
                fill.commission, fill.execution_id = pair.commission, pair.entry.execution_id
                collector.add(fill)
        collector.statement.activities.sort(key=attrgetter("time"))
        for fill in collector.statement.activities:  # the ids that joined the slices are those of orders
            fill.order_id, fill.execution_id = fill.execution_id, ""

    def _convert(self, pair: Pair, instrument: Instrument, row: Row) -> None:
        """P&L and commission are in the account's currency, and the fills' money is in the instrument's."""
        account = next((name.upper() for name in _CURRENCIES if f"netpnl{name}" in row), "USD")
        currency = instrument.currency
        if currency == account:
            return
        pair.gross = None
        if not pair.commission or (currency in STABLECOINS and account == "USD"):
            return
        worth = self._worths[pair.symbol][1] if pair.symbol in self._worths else ZERO
        if worth > 0:
            pair.commission *= instrument.multiplier / worth
        else:
            self._collector.notice(
                f"The file gives no rate for some commissions on trades in {currency}: they are unconverted."
            )
