"""OANDA's v20 transactions, which each account numbers from 1."""

from datetime import date, timedelta
from typing import Any
from urllib.parse import parse_qs, urlsplit

from django.utils import timezone

from tradecoach.statements.formats.oanda.fills import TYPES

from ..client import Client
from .base import Broker, Credential, Page, Position, choose_account, json_list, json_record

PAGE_SIZE = 1000
LONGEST_SEARCH = timedelta(days=360)


def fetch(client: Client, since: date | None, position: Position) -> Page:
    if not position:
        number = choose_account([one["id"] for one in _get(client, "")["accounts"]], client)
        account = _get(client, f"/{number}/summary")["account"]
        last = int(account["lastTransactionID"])
        first = min(_first_id(client, number, since) or last, last)
        return Page([], {"account": number, "currency": account["currency"], "first": first, "last": last})
    ids = {"from": position["first"], "to": min(position["first"] + PAGE_SIZE - 1, position["last"])}
    records = [
        json_record(
            row["id"],
            date.fromisoformat(row["time"][:10]),
            row | {"homeCurrency": position["currency"]},
            without=["accountID", "userID", "fullPrice"],
        )
        for row in _get(client, f"/{position['account']}/transactions/idrange", ids)["transactions"]
        if row["type"] in TYPES
    ]
    return Page(records, position | {"first": ids["to"] + 1} if ids["to"] < position["last"] else None)


def _first_id(client: Client, number: str, since: date | None) -> int | None:
    """The search answers with the addresses of its pages. They are read for their ids, and never followed."""
    if since is None or timezone.localdate() - since > LONGEST_SEARCH:
        return 1
    pages = _get(client, f"/{number}/transactions", {"from": f"{since}T00:00:00Z", "pageSize": PAGE_SIZE})["pages"]
    return min((int(parse_qs(urlsplit(page).query)["from"][0]) for page in pages), default=None)


def _get(client: Client, path: str, query: dict[str, Any] | None = None) -> Any:
    headers = {"Authorization": f"Bearer {client.credentials['token']}", "Accept-Datetime-Format": "RFC3339"}
    return client.call(f"GET /v3/accounts{path}", headers, params=query).json()


BROKER = Broker(
    "oanda",
    "OANDA",
    "Forex and CFDs, in your account's currency. A paper account uses its demo.",
    [
        "Sign in to OANDA's HUB, with the live or the demo login. Each has its own token.",
        "Under Tools, open API, and generate a token. OANDA shows it only once.",
    ],
    [
        Credential("token", "Token"),
        Credential("account_number", "Account id", False, False, "Only if you have several, as 001-001-1234567-001."),
    ],
    "https://api-fxtrade.oanda.com",
    "https://api-fxpractice.oanda.com",
    r"GET /v3/accounts(/[\d-]+/(summary|transactions|transactions/idrange))?",
    fetch,
    json_list,
    hours_between_syncs=1,
)
