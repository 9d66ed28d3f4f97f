"""A crypto exchange's history of spot trades, perpetual futures and cash."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from decimal import Decimal

from tradecoach.ledger import activity
from tradecoach.ledger.activity import Activity
from tradecoach.ledger.cash import CashKind
from tradecoach.ledger.money import total

from ...collector import Collector, identifier
from ...files.table import Row
from ...model import RowError, quoted
from ...values.pair_names import FIAT, STABLECOINS, Pair, coin_pair
from ..crypto import perpetuals
from ..crypto.spot import Trade, Wallet, swap
from . import cash
from .base import Declared, moment_of, unknown_kind
from .words import Meaning, Side

SPOT, PERPETUAL = "spot", activity.PERPETUAL


@dataclass(frozen=True, kw_only=True, eq=False)
class Coins(Declared):
    """Fields: `date`, `action`, `symbol`, `quantity`, `price`, `commission`, and `market`: `SPOT` or `PERPETUAL`.

    `currency` is the coin of the commission, and of `amount`, which is the change in its balance after that.
    Spot rows with an `amount` are each one coin of a trade. `profit` is what a future's fill realized, before costs.
    Also `account` and `order_id`.
    """

    newest_first: bool = True
    gather: Callable[[list[Row], Collector], list[Row]] | None = None  # is given the rows oldest first

    needs = ("date", "action", "symbol", "quantity", "price")

    def read(self, rows: list[Row], collector: Collector) -> None:
        wallet = Wallet(collector)
        legs: dict[tuple[str, ...], list[Row]] = defaultdict(list)
        profits: dict[Activity, Decimal] = {}
        rows = self._oldest_first(rows, collector)
        for row in self.gather(rows, collector) if self.gather else rows:
            with collector.reading(row.line):
                meaning = self.meaning(row["action"])
                if not isinstance(meaning, Side):
                    _move(row, meaning, wallet, collector)
                elif row["market"] == SPOT and row["amount"]:
                    legs[row["account"], row["symbol"], row["order_id"], row["date"], row["price"]].append(row)
                elif (fill := self._add(row, meaning, wallet, collector)) and "profit" in self.columns:
                    profits[fill] = collector.amount(row, "profit")
        for first, *others in legs.values():
            with collector.reading(first.line):
                for row in others:
                    collector.ignore(row.line, f"Part of the trade on line {first.line}.")
                wallet.add(self._swap([first, *others], collector), order_id=identifier(first["order_id"]))
        perpetuals.follow(profits, collector)
        wallet.finish()
        collector.in_order = True

    def _oldest_first(self, rows: list[Row], collector: Collector) -> list[Row]:
        times = {}
        for row in rows:
            with collector.reading(row.line):
                times[row.line] = moment_of(row, collector).time
        rows = [row for row in rows if row.line in times]
        ends = [times[row.line] for row in rows[:1] + rows[-1:]]
        backwards = self.newest_first if len(set(ends)) < 2 else ends[0] > ends[1]
        return sorted(reversed(rows) if backwards else rows, key=lambda row: times[row.line])

    def _add(self, row: Row, side: Side, wallet: Wallet, collector: Collector) -> Activity | None:
        """The fill, if it is a future's."""
        if row["market"] not in (SPOT, PERPETUAL):
            raise RowError(f"{quoted(row['symbol'])} is neither a spot pair nor a perpetual future, so it is not read.")
        pair, owned = _pair(row["symbol"]), row["market"] == SPOT
        if not owned and row["currency"].upper() != pair.quote:
            raise RowError("Futures that settle in another coin than that of their price are not read.")
        quantity, fee = abs(collector.number(row, "quantity")), total(self.commission_and_fees(row, collector))
        trade = Trade(row.line, moment_of(row, collector), pair, side.sign, quantity, collector.number(row, "price"))
        trade.fees, trade.account = {row["currency"].upper(): fee}, row["account"]
        fill = wallet.add(trade, order_id=identifier(row["order_id"]), owned=owned)
        if fill is None or owned:
            return None
        fill.position_id, fill.effect = PERPETUAL, side.effect
        return fill

    def _swap(self, rows: list[Row], collector: Collector) -> Trade:
        changes: dict[str, Decimal] = defaultdict(Decimal)
        fees: dict[str, Decimal] = defaultdict(Decimal)
        for row in rows:
            coin, fee = row["currency"].upper(), total(self.commission_and_fees(row, collector))
            changes[coin] += collector.number(row, "amount") + fee
            fees[coin] += fee
        if set(changes) != set(_pair(rows[0]["symbol"])):
            raise RowError(f"The trade's rows are not those of the two coins of {quoted(rows[0]['symbol'])}.")
        trade = swap(rows[0].line, moment_of(rows[0], collector), changes, fees)
        trade.account = rows[0]["account"]
        return trade


def _pair(symbol: str) -> Pair:
    if (pair := coin_pair(symbol.upper(), shortest=1)) is None:
        raise RowError(f"The pair {quoted(symbol)} cannot be read.")
    return pair


def _move(row: Row, meaning: Meaning | None, wallet: Wallet, collector: Collector) -> None:
    """Money is a cash movement. Other coins leave their positions, and arrive without a cost."""
    coin = row["currency"].upper()
    if meaning is None:
        raise unknown_kind(row["action"])
    if coin in (*FIAT, *STABLECOINS) or meaning not in (CashKind.DEPOSIT, CashKind.WITHDRAWAL):
        cash.keep(row, meaning, collector)
    elif (change := collector.amount(row, "amount")) < 0:
        wallet.withdraw(row.line, moment_of(row, collector), coin, -change, row["account"])
    else:
        collector.ignore(row.line, "Coins that came without a cost. Their sale is listed as missing history.")
