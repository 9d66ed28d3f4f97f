"""OKX's trading account: spot, and the perpetual swaps that settle in their quote. Pages come newest first."""

from datetime import date, timedelta
from functools import partial
from typing import Any

from ..base import Broker, Credential, json_list
from .feeds import Exchange, Feed, Period, Row, cash_row, closing_terms, needs_history, trade_row, unread_row

DAYS_KEPT = 88  # the shortest three months, less the time that a sync takes
PAGE_SIZE = 100

_URL = "https://www.okx.com"
_TRANSFER, _FUNDING = "1", "8"  # types of bill


def _fills(kind: str, exchange: Any, period: Period) -> tuple[list[Row], str | None]:
    found, following = _page(exchange.privateGetTradeFillsHistory, period, instType=kind)
    return [_fill(exchange, raw) for raw in found], following


def _fill(exchange: Any, raw: dict[str, Any]) -> Row:
    trade = exchange.parse_trade(raw) | {"id": raw["billId"]}  # a liquidation has no trade id of its own
    if raw["instType"] == "SPOT":
        return trade_row(exchange, trade)
    market = exchange.markets.get(trade["symbol"])
    if not (market and market["linear"]):
        reason = "It settles in its own coin." if market else "OKX's list of swaps lacks it, so its size is unknown."
        return unread_row(trade["id"], trade["datetime"], raw["instId"], reason)
    row = trade_row(exchange, trade, market)
    return row | closing_terms(row, raw["posSide"], raw["fillPnl"])


def _bills(kind: str, exchange: Any, period: Period) -> tuple[list[Row], str | None]:
    found, following = _page(exchange.privateGetAccountBillsArchive, period, type=kind)
    return [_bill(exchange, raw) for raw in found], following


def _bill(exchange: Any, raw: dict[str, Any]) -> Row:
    terms = raw["billId"], exchange.iso8601(int(raw["ts"])), raw["ccy"]
    if raw["type"] == _FUNDING:  # on isolated margin it leaves the balance as it is
        return cash_row("funding", *terms, raw["pnl"]) | {"base": raw["instId"].partition("-")[0]}
    return cash_row("withdrawal" if raw["balChg"].startswith("-") else "deposit", *terms, raw["balChg"])


def _page(ask: Any, period: Period, **query: str) -> tuple[list[dict[str, Any]], str | None]:
    after = {"after": period.page} if period.page else {}
    found = ask({"begin": period.start, "end": period.end, "limit": PAGE_SIZE, **after, **query})["data"]
    return found, found[-1]["billId"] if len(found) >= PAGE_SIZE else None


_FEEDS = [
    *(Feed(partial(_fills, kind)) for kind in ("SWAP", "SPOT")),
    *(Feed(partial(_bills, kind)) for kind in (_TRANSFER, _FUNDING)),
]

BROKER = Broker(
    "okx",
    "OKX",
    "Spot, and USDT and USDC perpetuals, for the last three months. No margin, dated futures or options.",
    [
        "In OKX open your profile, then API, and create a key. Keys of its European and US sites do not work here.",
        "Choose a passphrase, and leave only “Read” ticked.",
        "Copy the API key and the secret key.",
    ],
    [Credential("api_key", "API key"), Credential("secret", "Secret key"), Credential("passphrase", "Passphrase")],
    _URL,
    _URL,
    "GET /api/v5/(public/instruments|trade/fills-history|account/bills-archive)",
    Exchange(
        "okx",
        "OKX",
        ("spot", "swap"),
        lambda: date.today() - timedelta(days=DAYS_KEPT),
        lambda credentials: _FEEDS,
        "OKX gives three months. Any earlier trades need an upload.",
    ).fetch,
    json_list,
    hours_between_syncs=1,
    has_paper=False,
    package="ccxt",
    needs_history=needs_history,
)
