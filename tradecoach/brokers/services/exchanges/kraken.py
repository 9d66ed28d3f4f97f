"""Kraken's spot and margin trades, and its ledger's transfers and rollovers. Pages come newest first."""

from datetime import date
from decimal import Decimal
from functools import partial
from typing import Any

from ..base import Broker, Credential, json_list
from .feeds import Exchange, Feed, Period, Row, cash_row, needs_history, trade_row

_URL = "https://api.kraken.com"
_LEDGER_TYPES = {"deposit": "deposit", "withdrawal": "withdrawal", "rollover": "funding"}


def _trades(exchange: Any, period: Period) -> tuple[list[Row], int | None]:
    found, following = _page(exchange.privatePostTradesHistory, "trades", period, consolidate_taker="false")
    rows = []
    for trade in exchange.parse_trades(found):
        closes = "closing" in trade["info"].get("misc", "")
        on_margin = closes or Decimal(trade["info"].get("margin", 0))
        margin = {"position": "margin", "closed": trade["amount"] if closes else None}
        rows.append(trade_row(exchange, trade) | (margin if on_margin else {}))
    return rows, following


def _ledger(kind: str, exchange: Any, period: Period) -> tuple[list[Row], int | None]:
    found, following = _page(exchange.privatePostLedgers, "ledger", period, type=kind)
    entries = [(entry, entry["info"]) for entry in exchange.parse_ledger(found)]
    return [
        cash_row(_LEDGER_TYPES[kind], entry["id"], entry["datetime"], entry["currency"], raw["amount"], raw["fee"])
        for entry, raw in entries
    ], following


def _page(ask: Any, key: str, period: Period, **query: str) -> tuple[list[dict[str, Any]], int | None]:
    """The end is fixed, so a trade made meanwhile shifts no page. The start is exclusive."""
    skipped = period.page or 0
    result = ask({"start": period.start // 1000 - 1, "end": period.end // 1000, "ofs": skipped, **query})["result"]
    found = [row | {"id": name} for name, row in result[key].items()]
    return found, skipped + len(found) if skipped + len(found) < int(result["count"]) else None


_FEEDS = [Feed(_trades), *(Feed(partial(_ledger, kind)) for kind in _LEDGER_TYPES)]

BROKER = Broker(
    "kraken",
    "Kraken",
    "Spot and margin trades. It gives 50 trades every 6 seconds, so a first sync can take a while.",
    [
        "In Kraken Pro open Settings, then Connections & API, and create a key for TradeCoach alone.",
        "Allow only “Query closed orders & trades” and “Query ledger entries”.",
        "Copy the API key and the private key.",
    ],
    [Credential("api_key", "API key"), Credential("secret", "Private key")],
    _URL,
    _URL,
    "GET /0/public/AssetPairs|POST /0/private/(TradesHistory|Ledgers)",
    Exchange("kraken", "Kraken", ("spot",), lambda: date(2011, 1, 1), lambda credentials: _FEEDS).fetch,
    json_list,
    pause=6,
    hours_between_syncs=1,
    has_paper=False,
    package="ccxt",
    needs_history=needs_history,
)
