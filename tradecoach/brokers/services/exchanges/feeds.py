"""What the exchanges share. A history is several feeds, each fetched a period and a page at a time."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import UTC, date, datetime
from functools import lru_cache
from importlib import import_module
from typing import Any, NamedTuple
from urllib.parse import urlsplit

from tradecoach.ledger.activity import PERPETUAL
from tradecoach.statements.values.pair_names import FIAT, STABLECOINS

from ...client import GARBLED, Client
from ...errors import Refused, SyncError, TryLater
from ..base import Page, Position, Record, json_record

DAY = 24 * 3600 * 1000  # ccxt's times are in milliseconds
Row = dict[str, Any]  # as `statements.formats.crypto.exchanges` reads it


class Period(NamedTuple):
    start: int
    end: int  # inclusive
    page: Any  # what the page before gave, or None


class Feed(NamedTuple):
    read: Callable[[Any, Period], tuple[list[Row], Any]]  # a page's rows, and what asks for the next page or None
    days: int = 36500  # the longest period that can be asked for


@dataclass(frozen=True)
class Exchange:
    name: str  # in ccxt too
    title: str
    market_types: tuple[str, ...]
    first_day: Callable[[], date]
    feeds: Callable[[dict[str, str]], Sequence[Feed]]  # for these credentials
    note: str = ""  # on the history's extent

    def fetch(self, client: Client, since: date | None, position: Position) -> Page:
        first_day = max(self.first_day(), since or date.min)
        first = int(datetime(first_day.year, first_day.month, first_day.day, tzinfo=UTC).timestamp()) * 1000
        at: Position = position or {"feed": 0, "start": first, "page": None, "now": int(time.time() * 1000)}
        feeds = self.feeds(client.credentials)
        feed = feeds[at["feed"]]
        end = min(at["start"] + feed.days * DAY - 1, at["now"])
        rows, page = self._read(client, feed, Period(at["start"], end, at["page"]))
        records = [self._record(row) for row in rows]
        if page is not None:
            if page == at["page"]:
                raise TryLater(f"{self.title} sent the same page twice.")
            return Page(records, at | {"page": page})
        if end < at["now"]:
            return Page(records, at | {"page": None, "start": end + 1})
        if at["feed"] + 1 < len(feeds):
            return Page(records, at | {"page": None, "start": first, "feed": at["feed"] + 1})
        return Page(records, None, "" if since == first_day else self.note)

    def _record(self, row: Row) -> Record:
        name = " ".join(str(row.get(part)) for part in ("type", "base", "term", "quote", "side", "id"))
        return json_record(name, date.fromisoformat(row["datetime"][:10]), row | {"ccxt": self.title})

    def _read(self, client: Client, feed: Feed, period: Period) -> tuple[list[Row], Any]:
        ccxt, keys = import_module("ccxt"), client.credentials
        try:
            signing = {"apiKey": keys["api_key"], "secret": keys["secret"], "password": keys.get("passphrase")}
            exchange = _through(client, self, **signing, number=str)
            exchange.set_markets_from_exchange(_markets(self, client.base, client.allowed, date.today()))
            return feed.read(exchange, period)
        except ccxt.AuthenticationError:
            raise Refused(
                f"{self.title} refused the key. Check its spelling, its expiry and its permissions."
            ) from None
        except (ccxt.RateLimitExceeded, ccxt.DDoSProtection):
            raise TryLater(f"{self.title} is limiting requests.", 60) from None
        except ccxt.InvalidNonce:
            raise TryLater(f"{self.title} refused the request's time. Is the key in use elsewhere?") from None
        except ccxt.NetworkError:
            raise TryLater(f"{self.title} is having trouble.") from None
        except ccxt.BaseError:  # its text can hold the key
            raise SyncError(f"{self.title} rejected the request. Upload a statement meanwhile.") from None


@lru_cache(maxsize=4)
def _markets(exchange: Exchange, base: str, allowed: str, day: date) -> Any:
    """The public list of markets, which is large, is loaded once a day."""
    public = _through(Client(base, allowed, {}), exchange)
    public.load_markets()
    return public


def _through(client: Client, which: Exchange, **config: object) -> Any:
    """A ccxt exchange whose requests go through the client, and so only to its host and paths."""
    options = {"fetchMarkets": {"types": list(which.market_types)}, "fetchMargins": False}
    exchange = getattr(import_module("ccxt"), which.name)({"enableRateLimit": False, "options": options, **config})
    exchange.has["fetchCurrencies"] = False

    def send(url: str, method: str = "GET", headers: dict[str, str] | None = None, body: str | None = None) -> Any:
        address = urlsplit(url)
        reply = client.call(f"{method} {address.path}", headers, query=address.query, content=body)
        if reply.status in (403, 451):
            raise SyncError(f"{which.title} turned this server away. It may not serve this country.")
        if reply.status in (418, 429):
            raise TryLater(f"{which.title} is limiting requests.", reply.asked_wait() or 60)
        text = reply.body.decode(errors="replace")
        content = exchange.parse_json(text)
        if reply.status < 500:
            exchange.handle_errors(reply.status, "", url, method, reply.headers, text, content, headers, body)
        reply.checked()
        if content is None:
            raise TryLater(GARBLED)
        return content

    exchange.fetch = send
    return exchange


def trade_row(exchange: Any, trade: dict[str, Any], market: dict[str, Any] | None = None) -> Row:
    """From one of ccxt's trades. Its amount is in contracts, where the market has them."""
    base, _, quote = trade["symbol"].partition(":")[0].partition("/")
    row = {name: trade[name] for name in ("id", "order", "datetime", "side", "price", "amount", "cost")}
    row |= {"type": "trade", "base": base, "quote": quote}
    row["fees"] = [{"cost": str(fee["cost"]), "currency": fee["currency"]} for fee in trade["fees"] if fee["cost"]]
    if market and market["contract"]:
        row |= {"contractSize": str(market["contractSize"]), "position": PERPETUAL}
        row["term"] = exchange.yymmdd(market["expiry"]) if market["expiry"] else ""
    return row


def closing_terms(row: Row, position_side: str, profit: str) -> Row:
    """In hedge mode a fill names the long or the short that it is in. Otherwise only its profit shows a close."""
    closes_by = {"long": "sell", "short": "buy"}.get(position_side.lower())
    return {"closed": row["amount"] if row["side"] == closes_by else "0"} if closes_by else {"profit": profit}


def cash_row(kind: str, name: object, when: str, coin: str, amount: str, fee: str | None = None) -> Row:
    """`kind` is deposit, withdrawal, funding or fee. The amount is negative when it leaves, and `fee` is on top."""
    row = {"type": kind, "id": str(name), "datetime": when, "currency": coin, "amount": amount, "fee": fee}
    return row | {"type": "coins out"} if kind == "withdrawal" and coin not in (*FIAT, *STABLECOINS) else row


def unread_row(name: object, when: str, symbol: str, reason: str) -> Row:
    """It holds its import for review, so that nothing is left out unseen."""
    return {"type": "unread", "id": str(name), "datetime": when, "symbol": symbol, "reason": reason}


def needs_history(text: str) -> bool:
    """Withdrawn coins leave the positions that bought them, which only the whole history shows."""
    return '"type": "coins out"' in text
