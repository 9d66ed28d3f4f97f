"""Schwab's Trader API, under the user's own app. It has no pages, so periods are asked for from the newest back."""

from datetime import UTC, date, datetime, time, timedelta
from typing import Any

from django.utils import timezone

from tradecoach.ledger.zones import NEW_YORK
from tradecoach.statements.formats.schwab_api import TYPES

from ..client import Client, Reply
from ..errors import Refused, SignInNeeded, SyncError
from .base import (
    ACCOUNT_NUMBER,
    Broker,
    Credential,
    Page,
    Position,
    Record,
    SignIn,
    choose_account,
    json_list,
    json_record,
    with_access_token,
)

YEARS_ASKED_FOR = 4
DAY = 24 * 3600  # seconds
PERIOD = 60 * DAY
MAX_ROWS = 3000  # in a reply, which does not say that it was cut

_URL = "https://api.schwabapi.com"


def fetch(client: Client, since: date | None, position: Position) -> Page:
    if not position:
        hashes = {one["accountNumber"]: one["hashValue"] for one in _get(client, "accountNumbers").json()}
        now = int(timezone.now().timestamp())
        return Page([], {"account": hashes[choose_account(list(hashes), client)], "now": now, "end": now})
    first_day = since or timezone.localdate() - timedelta(days=365 * YEARS_ASKED_FOR)
    earliest, end = int(datetime.combine(first_day, time(), UTC).timestamp()), position["end"]
    start = max(earliest, end - position.get("period", PERIOD))
    query = {"startDate": _instant(start), "endDate": _instant(end), "types": ",".join(TYPES)}
    reply = _get(client, f"{position['account']}/transactions", params=query)
    if reply.status == 400 and end - start > DAY:  # it may reach back past what Schwab keeps
        return Page([], position | {"period": (end - start) // 2})
    if reply.status == 400 and end < position["now"]:
        return Page([], None, f"Schwab gave nothing before {_instant(end)[:10]}. Any earlier trades need an upload.")
    rows = reply.json()
    if len(rows) >= MAX_ROWS:
        if end - start <= 1:
            raise SyncError("Schwab has more transactions at one instant than its API gives. Upload a statement.")
        return Page([], position | {"period": (end - start) // 2})
    longer = min(PERIOD, (end - start) * (2 if len(rows) < MAX_ROWS // 4 else 1))
    return Page(list(map(_record, rows)), position | {"end": start, "period": longer} if start > earliest else None)


def _instant(seconds: int) -> str:
    return f"{datetime.fromtimestamp(seconds, UTC):%Y-%m-%dT%H:%M:%S}.000Z"


def _record(row: dict[str, Any]) -> Record:
    """Without each instrument's latest quote, or else every sync would find the row changed."""
    for item in row.setdefault("transferItems", []):
        for name in ("closingPrice", "netChange", "status"):
            item.get("instrument", {}).pop(name, None)
    day = datetime.fromisoformat(row["time"]).astimezone(NEW_YORK).date()
    return json_record(row["activityId"], day, row, without=["accountNumber", "user"])


def _get(client: Client, path: str, **content: Any) -> Reply:
    return with_access_token(client, _renew, f"GET /trader/v1/accounts/{path}", **content)


def _renew(client: Client) -> str:
    """For a token that lasts 30 minutes."""
    if "refresh_token" not in client.credentials:
        raise SignInNeeded("Sign in to Schwab to start syncing.")
    reply = _token(client, grant_type="refresh_token", refresh_token=client.credentials["refresh_token"])
    if reply.status in (400, 401):
        raise SignInNeeded("Schwab ends a sign-in after 7 days. Sign in again, and the sync catches up.")
    tokens = reply.json()
    client.credentials["refresh_token"] = str(tokens.get("refresh_token") or client.credentials["refresh_token"])
    return str(tokens["access_token"])


def _redeem(client: Client, code: str) -> None:
    reply = _token(client, grant_type="authorization_code", code=code, redirect_uri=client.credentials["callback_url"])
    if reply.status == 401:
        raise Refused("Schwab refused the app key or the secret. Check that the app is ready for use.")
    if reply.status == 400:
        raise Refused("Schwab refused that address. It works once, and only for about 30 seconds. Sign in again.")
    tokens = reply.json()
    client.credentials |= {name: str(tokens[name]) for name in ("access_token", "refresh_token")}


def _token(client: Client, **grant: str) -> Reply:
    app = client.credentials["app_key"], client.credentials["secret"]
    return client.call("POST /v1/oauth/token", data=grant, auth=app)


BROKER = Broker(
    "schwab",
    "Schwab",
    "Shares and options, also those traded in thinkorswim. No futures or paperMoney. It asks you to sign in weekly.",
    [
        "Register at developer.schwab.com, and request “Trader API - Individual”.",
        "Create an app with “Accounts and Trading Production”, an order limit of 0, and the callback URL below.",
        "When the app is “Ready For Use”, which takes some days, copy its key and secret. Signing in comes next.",
    ],
    [
        Credential("app_key", "App key"),
        Credential("secret", "Secret"),
        Credential("callback_url", "Callback URL", secret=False, help="Exactly as the app has it."),
        ACCOUNT_NUMBER,
    ],
    _URL,
    _URL,
    r"POST /v1/oauth/token|GET /trader/v1/accounts/(accountNumbers|\w+/transactions)",
    fetch,
    json_list,
    hours_between_syncs=1,
    has_paper=False,
    sign_in=SignIn("/v1/oauth/authorize", _redeem, timedelta(days=7)),
)
