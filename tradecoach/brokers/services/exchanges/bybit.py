"""Bybit's unified account: spot, and the futures that settle in USDT or USDC. It is asked for a week at a time."""

from datetime import date, datetime, timedelta
from decimal import Decimal
from functools import partial
from typing import Any

from tradecoach.statements.values.pair_names import coin_pair

from ..base import Broker, Credential, json_list
from .feeds import Exchange, Feed, Period, Row, cash_row, needs_history, trade_row, unread_row

DAYS_KEPT = 728  # two years, less the time that a sync takes

_FORCED_CLOSES = ("AdlTrade", "BustTrade", "Delivery")
_TRADES = ("Trade", "BlockTrade", "MovePosition", "FutureSpread", *_FORCED_CLOSES)


def _executions(category: str, exchange: Any, period: Period) -> tuple[list[Row], str | None]:
    """Of every type, since ccxt's own `fetch_my_trades` leaves out liquidations."""
    found, following = _page(exchange.privateGetV5ExecutionList, period, category=category, limit=100)
    # A USDC future's settlement every eight hours moves its P&L to cash, and leaves the position as it is.
    return [_row(exchange, raw, category) for raw in found if raw["execType"] != "Settle"], following


def _row(exchange: Any, raw: dict[str, Any], category: str) -> Row:
    market = _market(exchange, raw["symbol"], is_future=category == "linear")
    trade = exchange.parse_trade(raw, market)
    if raw["execType"] == "Funding":
        paid = f"{-Decimal(raw['execFee']):f}"
        return cash_row("funding", trade["id"], trade["datetime"], market["quote"], paid) | {"base": market["base"]}
    if raw["execType"] not in _TRADES:
        return unread_row(trade["id"], trade["datetime"], raw["symbol"], f"Its type is {raw['execType']}.")
    row = trade_row(exchange, trade, market)
    if market["contract"]:
        row["closed"] = raw["execQty"] if raw["execType"] in _FORCED_CLOSES else raw.get("closedSize")
    if raw.get("feeCurrency"):
        is_spot_leg = raw["execType"] == "FutureSpread" and market["spot"]
        row["fees"] = [{"cost": raw["execFeeV2" if is_spot_leg else "execFee"], "currency": raw["feeCurrency"]}]
    return row


def _market(exchange: Any, name: str, *, is_future: bool) -> Any:
    """One that has expired or was delisted is known only by its name: BTCUSDT, BTCPERP or BTC-27JUN25."""
    if listed := [one for one in exchange.markets_by_id.get(name, []) if one["contract"] == is_future]:
        return listed[0]
    stem, _, term = name.partition("-")
    base, quote = coin_pair(stem, shortest=1) or (stem.removesuffix("PERP"), "USDC")
    expiry = int(datetime.strptime(f"{term}+0000", "%d%b%y%z").timestamp()) * 1000 if term else None
    kind = {"type": "swap" if is_future else "spot", "spot": not is_future, "contract": is_future}
    terms = {"base": base, "quote": quote, "settle": quote, "expiry": expiry, "contractSize": "1"}
    return exchange.safe_market_structure({"id": name, "symbol": f"{base}/{quote}", **kind, **terms})


def _transfers(kind: str, exchange: Any, period: Period) -> tuple[list[Row], str | None]:
    """Deposits and withdrawals pass through the funding account, so these are the trading account's own."""
    found, following = _page(exchange.privateGetV5AccountTransactionLog, period, type=kind, limit=50)
    name = "deposit" if kind == "TRANSFER_IN" else "withdrawal"
    return [
        cash_row(name, raw["id"], exchange.iso8601(int(raw["transactionTime"])), raw["currency"], raw["change"])
        for raw in found
    ], following


def _page(ask: Any, period: Period, **query: object) -> tuple[list[dict[str, Any]], str | None]:
    cursor = {"cursor": period.page} if period.page else {}
    result = ask({"startTime": period.start, "endTime": period.end, **cursor, **query})["result"]
    return result["list"], (result["list"] and result.get("nextPageCursor")) or None


_FEEDS = [
    *(Feed(partial(_executions, category), days=7) for category in ("linear", "spot")),
    *(Feed(partial(_transfers, kind), days=7) for kind in ("TRANSFER_IN", "TRANSFER_OUT")),
]

BROKER = Broker(
    "bybit",
    "Bybit",
    "Spot, and USDT and USDC futures, for the last two years. A paper account uses Demo Trading.",
    [
        "In Bybit open your profile, then API, and create a system-generated key. For a paper account, "
        "switch to Demo Trading first.",
        "Choose Read-Only, and tick Unified Trading. A key that is tied to no IP address lasts three months.",
        "Copy the key and the secret. Bybit shows the secret only once.",
    ],
    [Credential("api_key", "API key"), Credential("secret", "API secret")],
    "https://api.bybit.com",
    "https://api-demo.bybit.com",
    "GET /v5/(market/instruments-info|execution/list|account/transaction-log)",
    Exchange(
        "bybit",
        "Bybit",
        ("spot", "linear"),
        lambda: date.today() - timedelta(days=DAYS_KEPT),
        lambda credentials: _FEEDS,
        "Bybit keeps two years. Any earlier trades need an upload.",
    ).fetch,
    json_list,
    hours_between_syncs=1,
    package="ccxt",
    needs_history=needs_history,
)
