"""Binance's spot trades, which it gives only pair by pair, and its deposits and withdrawals of coins."""

import re
from datetime import date
from decimal import Decimal
from functools import partial
from typing import Any

from ...errors import SyncError
from ..base import Broker, Credential, json_list
from .feeds import DAY, Exchange, Feed, Period, Row, cash_row, needs_history, trade_row

PAGE_SIZE = 1000
FIRST_DAY = date(2017, 7, 1)

_URL = "https://api.binance.com"


def _trades(pair: str, exchange: Any, period: Period) -> tuple[list[Row], int | None]:
    market = exchange.markets.get(pair) or next(iter(exchange.markets_by_id.get(pair, [])), None)
    if market is None:
        raise SyncError(f"Binance lists no pair {pair[:20]}. Enter the credentials again, with pairs such as BTC/USDT.")
    start = {"fromId": period.page} if period.page else {"startTime": period.start}
    found = exchange.privateGetMyTrades({"symbol": market["id"], "limit": PAGE_SIZE, **start})
    rows = [trade_row(exchange, trade) for trade in exchange.parse_trades(found, market)]
    if market["base"] != "BNB":
        value_fees(exchange, rows, f"BNB/{market['quote']}", exchange.publicGetKlines)
    return rows, max(int(raw["id"]) for raw in found) + 1 if len(found) >= PAGE_SIZE else None


def value_fees(exchange: Any, rows: list[Row], symbol: str, ask_for_bars: Any) -> None:
    """A fee in BNB is worth the price of that symbol, if it is listed, at the start of the fee's day."""
    fees = [(row["datetime"][:10], fee) for row in rows for fee in row["fees"] if fee["currency"] == "BNB"]
    if symbol not in exchange.markets:
        return
    prices: dict[str, str | None] = {}
    for day, fee in sorted(fees, key=lambda one: one[0]):
        if day not in prices:
            start = exchange.parse8601(f"{day}T00:00:00Z")
            query = {"symbol": exchange.markets[symbol]["id"], "interval": "1d", "startTime": start, "limit": 1000}
            prices |= {exchange.iso8601(start + ahead * DAY)[:10]: None for ahead in range(1000)}
            prices |= {exchange.iso8601(int(bar[0]))[:10]: bar[1] for bar in ask_for_bars(query)}
        fee["price"] = prices[day]


def _transfers(kind: str, exchange: Any, period: Period) -> tuple[list[Row], int | None]:
    ask = exchange.sapiGetCapitalDepositHisrec if kind == "deposit" else exchange.sapiGetCapitalWithdrawHistory
    skipped = period.page or 0
    found = ask({"startTime": period.start, "endTime": period.end, "offset": skipped, "limit": PAGE_SIZE})
    rows = []
    for one in exchange.parse_transactions([raw | {"type": kind} for raw in found]):
        if one["status"] == "ok":
            raw = one["info"]
            amount = raw["amount"] if kind == "deposit" else f"{-Decimal(raw['amount']):f}"
            rows.append(cash_row(kind, one["id"], one["datetime"], one["currency"], amount, raw.get("transactionFee")))
    return rows, skipped + len(found) if len(found) >= PAGE_SIZE else None


def _feeds(credentials: dict[str, str]) -> list[Feed]:
    pairs = dict.fromkeys(re.findall(r"[^\s,;]+", credentials["pairs"].upper()))
    return [
        *(Feed(partial(_trades, pair)) for pair in pairs),
        *(Feed(partial(_transfers, kind), days=89) for kind in ("deposit", "withdrawal")),
    ]


BROKER = Broker(
    "binance",
    "Binance",
    "Spot trades in the pairs that you name. Convert and Binance.US need an upload.",
    [
        "In Binance open Account, then API Management, and create a system-generated key.",
        "Leave only “Enable Reading” ticked.",
        "Copy the API key and the secret key. Binance shows the secret only once.",
    ],
    [
        Credential("api_key", "API key"),
        Credential("secret", "Secret key"),
        Credential("pairs", "Pairs", False, help="Every pair that you trade, as BTC/USDT, ETH/USDT.", is_list=True),
    ],
    _URL,
    _URL,
    "GET /(api/v3/(exchangeInfo|myTrades|klines)|sapi/v1/capital/(deposit/hisrec|withdraw/history))",
    Exchange("binance", "Binance", ("spot",), lambda: FIRST_DAY, _feeds).fetch,
    json_list,
    hours_between_syncs=1,
    has_paper=False,
    package="ccxt",
    needs_history=needs_history,
)
