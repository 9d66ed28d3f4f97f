"""What a broker's module provides. Fetching goes a page at a time, so that no job waits or runs for long."""

import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from importlib.util import find_spec
from typing import Any, NamedTuple

from ..client import Client, Reply
from ..errors import SyncError

Position = dict[str, Any]  # how far a sync has come: empty at its start, and never secret


class Record(NamedTuple):
    """One row of a reply."""

    name: str  # the broker's id, if it gives one
    day: date
    text: str


class Page(NamedTuple):
    records: Sequence[Record]
    following: Position | None  # None after the last page
    note: str = ""  # what the user is told about the history's extent
    unread_from: date | None = None  # the next sync asks again from this day


class Credential(NamedTuple):
    name: str
    label: str
    secret: bool = True
    required: bool = True
    help: str = ""
    is_list: bool = False  # so it may have spaces


class SignIn(NamedTuple):
    """OAuth under the user's own app, whose credentials have its `app_key` and `callback_url`."""

    path: str  # of the broker's sign-in page
    redeem: Callable[[Client, str], None]  # trades a code for tokens, which it adds to the credentials
    lasts: timedelta


@dataclass(frozen=True)
class Broker:
    name: str
    title: str
    about: str
    steps: Sequence[str]
    credentials: Sequence[Credential]
    live_url: str
    paper_url: str
    allowed: str  # a pattern for every request that may be made
    fetch: Callable[[Client, date | None, Position], Page]  # from that day on, or everything
    wrap: Callable[[Sequence[str]], str]  # records' texts as a statement
    suffix: str = "json"
    pause: float = 0  # seconds between requests
    hours_between_syncs: int = 6
    resumes: bool = True  # after a failure, the pages already fetched still line up with the rest
    has_paper: bool = True
    warning: str = ""  # to be read before connecting
    sign_in: SignIn | None = None
    package: str = ""  # an optional one that it needs
    needs_history: Callable[[str], bool] = lambda text: False  # this record reads right only beside all earlier ones

    @property
    def is_installed(self) -> bool:
        return not self.package or find_spec(self.package) is not None


ACCOUNT_NUMBER = Credential(
    "account_number", "Account number", secret=False, required=False, help="Only if you have more than one."
)


def json_record(name: object, day: date, record: dict[str, Any], without: Sequence[str] = ()) -> Record:
    """A record that names no account goes to the connection's, whatever number its statements gave that."""
    return Record(str(name), day, json.dumps({k: v for k, v in record.items() if k not in without}, sort_keys=True))


def with_access_token(client: Client, renew: Callable[[Client], str], request: str, **content: Any) -> Reply:
    """A token is kept until it is turned down, and is then renewed once."""

    def send() -> Reply:
        return client.call(request, {"Authorization": f"Bearer {client.credentials['access_token']}"}, **content)

    if "access_token" not in client.credentials or (reply := send()).status == 401:
        client.credentials["access_token"] = renew(client)
        reply = send()
    return reply


def json_list(texts: Sequence[str]) -> str:
    return "[\n" + ",\n".join(texts) + "\n]"


def choose_account(numbers: Sequence[str], client: Client) -> str:
    wanted = client.credentials.get("account_number", "").upper()
    chosen = [number for number in numbers if wanted in ("", number.upper())]
    if len(chosen) == 1:
        client.credentials["account_number"] = chosen[0]  # so that an account opened later never takes its place
        return chosen[0]
    if not numbers:
        raise SyncError("These credentials reach no account. Enter others.")
    endings = ", ".join(f"…{number[-4:]}" for number in numbers[:10])
    raise SyncError(f"These credentials reach {endings}. Enter them again with the full number or name of one account.")
