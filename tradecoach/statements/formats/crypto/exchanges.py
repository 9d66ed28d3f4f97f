"""What a sync with a crypto exchange saves: ccxt's trades, and transfers and funding in like terms.

A future's row has how much of it `closed` a position, or else the `profit` that it realized.
"""

from collections import defaultdict
from decimal import Decimal
from typing import Any

from tradecoach.ledger.activity import CLOSE, OPEN, PERPETUAL, Activity
from tradecoach.ledger.cash import CashKind
from tradecoach.ledger.money import ONE, pro_rata

from ...collector import Collector, Format, identifier
from ...files.table import Row
from ...model import Options, RowError, Statement, quoted
from ...values.pair_names import FIAT, STABLECOINS, Pair
from ...values.times import Moment
from .. import json_replies, json_rows
from ..layouts import execution_id, side_of
from . import perpetuals
from .spot import Trade, Wallet

FORMAT = Format("ccxt", "Crypto exchange sync", "ccxt", how_to_export="Connect Binance, Bybit, Kraken or OKX.")


def recognise_text(text: str) -> bool:
    return json_rows.mentions(text, "ccxt")


def read_text(text: str, options: Options) -> Statement:
    collector = json_replies.collector_for(FORMAT, options)
    wallet, found = Wallet(collector), json_replies.objects(text, "ccxt")
    profits: dict[Activity, Decimal] = {}
    for line, record in sorted(found, key=lambda one: (str(one[1].get("datetime")), str(one[1].get("id")).zfill(40))):
        row = json_replies.row(record, line)
        with collector.reading(line):
            collector.statement.broker = row["ccxt"][:20]
            moment = json_replies.to_the_second(row["datetime"], collector)
            if row["type"] == "trade":
                fills = _add_trade(record, row, moment, wallet, collector)
                profits |= {fill: collector.number(row, "profit") for fill in fills if row["profit"]}
            elif row["type"] == "unread":
                raise RowError(f"{quoted(row['symbol'])} is not read. {row['reason'][:200]}")
            elif row["type"] == "coins out":
                quantity = collector.amount(row, "fee") - collector.number(row, "amount")
                wallet.withdraw(line, moment, row["currency"], quantity)
            else:
                _keep_cash(row, moment, collector)
    perpetuals.follow(profits, collector)
    for fill in profits:  # a sync's file can begin in the middle of a position that the account has
        fill.position_id = PERPETUAL
    wallet.finish()
    collector.in_order = True
    return collector.finish()


def _add_trade(
    record: dict[str, Any], row: Row, moment: Moment, wallet: Wallet, collector: Collector
) -> list[Activity]:
    """A future's fill that closes a position and opens the opposite one becomes two."""
    pair, price = Pair(row["base"] + row["term"], row["quote"]), collector.number(row, "price")
    fees: dict[str, Decimal] = defaultdict(Decimal)
    for fee in json_replies.rows_in(record, "fees", row.line):
        worth = collector.optional(fee, "price")  # of a third coin, in the quote
        fees[pair.quote if worth else fee["currency"]] += collector.cost(fee, "cost") * (worth or ONE)
    amount, closed = collector.number(row, "amount"), collector.optional(row, "closed")
    if amount <= 0:
        raise RowError("The quantity must be above zero.")
    parts = {"": amount} if closed is None else {CLOSE: closed, OPEN: amount - closed}
    size, cost = collector.optional(row, "contractsize") or ONE, collector.optional(row, "cost")
    # Some exchanges number the trades of each pair apart, and only one pair's are ever compared.
    name, fills = execution_id(row["ccxt"].lower(), row["id"]), list[Activity]()
    for effect, part in parts.items():
        if not part:
            continue
        trade = Trade(row.line, moment, pair, side_of(row["side"]), part * size, price)
        trade.fees = {coin: _share(fee, part, amount) for coin, fee in fees.items()}
        trade.amount = cost and _share(cost, part, amount)
        number = f"{name}/{effect}" if fills else name
        if fill := wallet.add(trade, number, identifier(row["order"]), owned=not row["position"]):
            fill.position_id, fill.effect = row["position"], effect or fill.effect
            fills.append(fill)
    return fills


def _share(money: Decimal, part: Decimal, whole: Decimal) -> Decimal:
    return money if part == whole else pro_rata(money, part, whole)


def _keep_cash(row: Row, moment: Moment, collector: Collector) -> None:
    if row["type"] not in ("funding", "deposit", "withdrawal", "fee"):
        raise RowError(f"The type {quoted(row['type'])} is not one that a sync saves.")
    kind, coin = CashKind(row["type"]), row["currency"]
    amount, fee = collector.number(row, "amount"), collector.amount(row, "fee")
    collector.ignore(row.line, f"Not a trade: {kind}.")
    if kind is CashKind.FUNDING:
        collector.cash(row.line, moment.day, amount - fee, "Funding", kind=kind, symbol=row["base"], currency=coin)
    elif coin in (*FIAT, *STABLECOINS):
        collector.cash(row.line, moment.day, amount, kind.title(), kind=kind, currency=coin)
        collector.cash(row.line, moment.day, -fee, f"{kind.title()} fee", kind=CashKind.FEE, currency=coin)
