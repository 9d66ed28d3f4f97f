"""Interactive Brokers' Flex Web Service: ask for a year's statement, poll for it, then ask for the year before."""

import re
from collections.abc import Iterator, Sequence
from datetime import date, timedelta
from xml.etree.ElementTree import Element, ParseError, tostring

from defusedxml.ElementTree import fromstring
from django.utils import timezone

from tradecoach.ledger.zones import NEW_YORK
from tradecoach.prices.sessions import is_trading_day

from ..client import GARBLED, Client
from ..errors import Refused, SyncError, TryLater
from .base import Broker, Credential, Page, Position, Record

YEARS_KEPT = 4  # before the current one
MAX_POLLS = 60
MAX_STEPS_BACK = 2  # trading days. Many failed requests would lock the token.

_DAY = timedelta(days=1)
_URL = "https://ndcdyn.interactivebrokers.com/AccountManagement/FlexWebService"
_ROWS = ("Trade", "TradeConfirm", "Order", "OptionEAE", "CorporateAction", "Transfer", "CashTransaction")
_NO_STATEMENT, _GENERATING, _TOO_FAST = "1003", "1019", "1018"
_BUSY = ("1001", "1004", "1005", "1006", "1007", "1008", "1009", "1021")
_REFUSALS = {
    "1010": "This is a legacy query. Create an Activity Flex Query.",
    "1011": "The Flex Web Service is switched off. Switch it on in Client Portal.",
    "1012": "The token has expired. Generate one with a longer life.",
    "1013": "The token is tied to another IP address. Generate one without that limit.",
    "1014": "The query id is not valid.",
    "1015": "The token is not valid. Generating a new token ends the one before.",
    "1016": "The query's account is not valid.",
    "1020": "The token and the query could not be validated.",
    "1025": "The token is locked after too many failed requests. Wait a day, and generate another.",
}


def fetch(client: Client, since: date | None, position: Position) -> Page:
    yesterday = timezone.localdate(timezone=NEW_YORK) - _DAY
    earliest = _trading_day(since, -_DAY) if since else _trading_day(date(yesterday.year - YEARS_KEPT, 1, 1), _DAY)
    here: Position = {"last": str(yesterday), "steps_back": MAX_STEPS_BACK} | position
    last, reference, polls = date.fromisoformat(here["last"]), here.pop("reference", ""), here.pop("polls", 0)
    first = _first_day(last, earliest)
    if reference:
        reply = _get(client, "GetStatement", q=reference)
    else:
        reply = _get(client, "SendRequest", q=client.credentials["query_id"], fd=f"{first:%Y%m%d}", td=f"{last:%Y%m%d}")
    if reply.tag == "FlexQueryResponse":
        if here.get("oldest", str(last + _DAY)) != str(last + _DAY):
            here["gaps"] = [f"from {last + _DAY} until {here['oldest']}", *here.get("gaps", [])]
        return _then_earlier(list(_records(reply)), here | {"oldest": str(first)}, first, earliest)
    if reply.findtext("Status") == "Success" and not reference and (given := reply.findtext("ReferenceCode")):
        return Page([], here | {"reference": given, "polls": 0})
    code = (reply.findtext("ErrorCode") or "").strip()
    if code == _GENERATING and reference and polls < MAX_POLLS:
        return Page([], position | {"polls": polls + 1})
    if code != _NO_STATEMENT:
        raise _error(code)
    # The same error stands for an end date that is not final yet, and for a period without activity.
    if here["steps_back"] and (before := _trading_day(last - _DAY, -_DAY)) >= first:
        return Page([], here | {"last": str(before), "steps_back": here["steps_back"] - 1})
    return _then_earlier([], here if "oldest" in here else here | {"unread": str(first)}, first, earliest)


def _trading_day(day: date, step: timedelta) -> date:
    while not is_trading_day(day):
        day += step
    return day


def _first_day(last: date, earliest: date) -> date:
    """A period that begins or ends on a weekend or a holiday can be refused, so two meet between trading days."""
    first = last - timedelta(days=364)
    if first <= earliest:
        return earliest
    while not (is_trading_day(first) and is_trading_day(first - _DAY)):
        first += _DAY
    return first


def _then_earlier(records: list[Record], here: Position, first: date, earliest: date) -> Page:
    """`oldest` begins the oldest statement that came. `unread` begins the latest days, if none came for those."""
    if first > earliest:
        return Page(records, here | {"last": str(first - _DAY), "steps_back": 0})
    unread = date.fromisoformat(here["unread"]) if "unread" in here else None
    if unread:
        note = f"Interactive Brokers has no statement since {unread}. The next sync asks for those days again."
    elif here["oldest"] != str(earliest):
        note = f"Interactive Brokers gave no statement before {here['oldest']}. Any earlier trades need an upload."
    else:
        note = ""
    if "gaps" in here:
        note += f" There was no statement {' or '.join(here['gaps'])}. If you traded then, upload one."
    return Page(records, None, note.strip(), unread)


def _get(client: Client, path: str, **query: str) -> Element:
    params = {"t": client.credentials["token"], "v": "3", **query}
    body = client.call(f"GET /{path}", {"Accept": "*/*"}, params=params).checked()
    if path == "GetStatement" and body.lstrip()[:1] not in (b"<", b"", b"\xef"):
        raise SyncError("The Flex query does not give XML. Set its format to XML in Client Portal, and sync again.")
    try:
        root: Element = fromstring(body, forbid_dtd=True)
    except ParseError:
        raise TryLater(GARBLED) from None
    return root


def _error(code: str) -> SyncError:
    if code in _REFUSALS:
        return Refused(f"Interactive Brokers refused the request. {_REFUSALS[code]}")
    if code == _TOO_FAST:
        return TryLater("Interactive Brokers is limiting requests.", 60)
    if code in _BUSY:
        return TryLater("Interactive Brokers does not have the statement ready.")
    if code == _GENERATING:
        return SyncError("Interactive Brokers has no statement for these dates yet. Sync again later.")
    if re.fullmatch(r"\d{4}", code):
        return SyncError(f"Interactive Brokers answered with error {code}. Check the query, and sync again.")
    return TryLater(GARBLED)


def _records(reply: Element) -> Iterator[Record]:
    for statement in reply.iter("FlexStatement"):
        if statement.find("Trades") is None and statement.find("TradeConfirms") is None and len(statement):
            raise SyncError("The Flex query has no Trades section. Add it in Client Portal, and sync again.")
        for row in statement.iter():
            if row.tag in _ROWS and row.attrib:
                fields = row.attrib | {"accountId": row.get("accountId") or statement.get("accountId") or ""}
                number = row.get("transactionID") or row.get("tradeID")
                parts = (fields.get(name, "") for name in ("accountId", "levelOfDetail", "symbol", "buySell"))
                name = " ".join([row.tag, number, *parts]) if number and row.tag in _ROWS[:2] else ""
                yield Record(name, _day(row), tostring(Element(row.tag, fields), encoding="unicode"))


def _day(row: Element) -> date:
    written = next(filter(None, map(row.get, ("tradeDate", "dateTime", "date", "reportDate", "settleDate"))), "")
    if not (found := re.match(r"20\d\d-?[01]\d-?[0-3]\d", written)):
        raise SyncError("The Flex query needs all fields, and the date format yyyyMMdd. Change it, and sync again.")
    return date.fromisoformat(found[0].replace("-", ""))


def wrap(texts: Sequence[str]) -> str:
    return "\n".join(["<FlexQueryResponse><FlexStatements>", *texts, "</FlexStatements></FlexQueryResponse>"])


BROKER = Broker(
    "ibkr",
    "Interactive Brokers",
    "Through a Flex query, updated daily. The first sync takes a few minutes.",
    [
        "In Client Portal open Performance & Reports, then Flex Queries.",
        "Create an Activity query in XML, with the date format yyyyMMdd and all fields of Trades (executions), "
        "Option Exercises, Corporate Actions, Transfers and Cash Transactions. Note its query id.",
        "Switch on the Flex Web Service, and generate a token. Choose a long life: the default is six hours.",
    ],
    [Credential("token", "Token"), Credential("query_id", "Query id", secret=False)],
    _URL,
    _URL,
    "GET /(SendRequest|GetStatement)",
    fetch,
    wrap,
    suffix="xml",
    pause=7,
    hours_between_syncs=12,
)
