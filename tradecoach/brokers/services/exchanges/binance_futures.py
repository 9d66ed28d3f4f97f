"""Binance's USDⓈ-M futures. It gives trades only by symbol and week, so the account's income is read first."""

from datetime import date, timedelta
from typing import Any

from tradecoach.ledger.activity import PERPETUAL
from tradecoach.statements.values.pair_names import coin_pair

from ..base import Broker, Credential, Position, json_list
from .binance import value_fees
from .feeds import DAY, Exchange, Feed, Period, Row, cash_row, closing_terms, unread_row

DAYS_KEPT = 88  # of income: the shortest three months, less the time that a sync takes
PAGE_SIZE = 1000

_URL = "https://fapi.binance.com"
_WEEK = 7 * DAY
_CASH = {"FUNDING_FEE": "funding", "INSURANCE_CLEAR": "fee", "COMMISSION_REBATE": "fee"}


def _history(exchange: Any, period: Period) -> tuple[list[Row], Position | None]:
    at = period.page or {"income": 1, "symbols": []}
    return (_income if "income" in at else _trades)(exchange, period, at)


def _income(exchange: Any, period: Period, at: Position) -> tuple[list[Row], Position | None]:
    """Its commissions, profits and funding name the symbols that were traded."""
    query = {"startTime": period.start, "endTime": period.end, "page": at["income"], "limit": PAGE_SIZE}
    found = exchange.fapiPrivateGetIncome(query)
    rows = [row for raw in found if (row := _cash(exchange, raw))]
    traded = {raw["symbol"] for raw in found if raw["incomeType"] in ("COMMISSION", "REALIZED_PNL", "FUNDING_FEE")}
    symbols = sorted({*at["symbols"], *traded} - {""})
    if len(found) >= PAGE_SIZE:
        return rows, {"income": at["income"] + 1, "symbols": symbols}
    return rows, _first_week(symbols, period)


def _cash(exchange: Any, raw: dict[str, Any]) -> Row | None:
    transfer = "withdrawal" if raw["income"].startswith("-") else "deposit"
    if not (kind := (_CASH | {"TRANSFER": transfer}).get(raw["incomeType"])):
        return None
    name, pair = f"{raw['incomeType']} {raw['tranId']}", coin_pair(raw["symbol"], shortest=1)
    row = cash_row(kind, name, exchange.iso8601(int(raw["time"])), raw["asset"], raw["income"])
    return row | {"base": pair.base if pair else ""}


def _first_week(symbols: list[str], period: Period) -> Position | None:
    return {"symbols": symbols, "start": period.start} if symbols else None


def _trades(exchange: Any, period: Period, at: Position) -> tuple[list[Row], Position | None]:
    """A full page is followed by id, which cannot be combined with times, until it passes the week's end."""
    end = min(at["start"] + _WEEK - 1, period.end)
    reach = {"fromId": at["id"]} if "id" in at else {"startTime": at["start"], "endTime": end}
    found = exchange.fapiPrivateGetUserTrades({"symbol": at["symbols"][0], "limit": PAGE_SIZE, **reach})
    found = [raw for raw in found if int(raw["time"]) <= end]
    rows = [_trade(exchange, raw) for raw in found]
    if trades := [row for row in rows if row["type"] == "trade"]:
        value_fees(exchange, trades, "BNB/{0}:{0}".format(trades[0]["quote"]), exchange.fapiPublicGetKlines)
    if len(found) >= PAGE_SIZE:
        return rows, at | {"id": max(int(raw["id"]) for raw in found) + 1}
    if end < period.end:
        return rows, {"symbols": at["symbols"], "start": end + 1}
    return rows, _first_week(at["symbols"][1:], period)


def _trade(exchange: Any, raw: dict[str, Any]) -> Row:
    """By its name, such as BTCUSDT or BTCUSDT_250627, since one that has expired is in no list of markets."""
    name, _, term = raw["symbol"].partition("_")
    when = exchange.iso8601(int(raw["time"]))
    if not (pair := coin_pair(name, shortest=1)):
        return unread_row(raw["id"], when, raw["symbol"], "Its name is not that of a pair.")
    row: Row = {"type": "trade", "id": str(raw["id"]), "order": str(raw["orderId"]), "datetime": when}
    row |= {"base": pair.base, "quote": pair.quote, "term": term, "position": PERPETUAL, "side": raw["side"].lower()}
    row |= {"price": raw["price"], "amount": raw["qty"], "cost": raw["quoteQty"]}
    row["fees"] = [{"cost": raw["commission"], "currency": raw["commissionAsset"]}]
    return row | closing_terms(row, raw["positionSide"], raw["realizedPnl"])


BROKER = Broker(
    "binance_futures",
    "Binance Futures",
    "USDT and USDC futures, for the last three months. No COIN-M futures or Portfolio Margin.",
    [
        "In Binance open Account, then API Management, and create a system-generated key.",
        "Leave only “Enable Reading” ticked.",
        "Copy the API key and the secret key. Binance shows the secret only once.",
    ],
    [Credential("api_key", "API key"), Credential("secret", "Secret key")],
    _URL,
    _URL,
    "GET /fapi/v1/(exchangeInfo|income|userTrades|klines)",
    Exchange(
        "binance",
        "Binance",
        ("linear",),
        lambda: date.today() - timedelta(days=DAYS_KEPT),
        lambda credentials: [Feed(_history)],
        "Binance gives three months. Any earlier trades need an upload.",
    ).fetch,
    json_list,
    hours_between_syncs=1,
    has_paper=False,
    package="ccxt",
)
