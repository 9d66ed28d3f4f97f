"""What became of each row of a file, kept beside it for the import's page."""

import gzip
import json
from collections.abc import Callable, Iterable, Sequence
from datetime import tzinfo
from decimal import Decimal
from functools import cache, partial
from operator import attrgetter
from typing import Any, NamedTuple

from django.core.files.base import ContentFile
from django.core.paginator import Page
from django.db import transaction
from django.http import HttpRequest

from tradecoach.ledger.activity import DAY, FILL, SIDE_NAMES, Activity, Kind
from tradecoach.ledger.instruments import Instrument
from tradecoach.ledger.money import plain
from tradecoach.statements import Statement

from .. import stamps
from ..models import Import
from ..pages import page_of

OUTCOMES = ("fills", "events", "ignored", "problems")
_LONGEST_EXCERPT = 160


class ReadRow(NamedTuple):
    line: int
    when: str
    what: str
    instrument: str
    quantity: str
    price: str
    cost: str
    currency: str
    account: str


class UnreadRow(NamedTuple):
    line: int
    reason: str
    excerpt: str


def _cells(activities: Iterable[Activity], zone: tzinfo) -> list[tuple[Any, ...]]:
    """Those of `ReadRow`, with the figures as they come: only a page of them is ever shown."""
    label: Callable[[Instrument], str] = cache(attrgetter("label"))
    return [
        (
            a.line,
            stamps.of_day(a.day) if a.precision is DAY else stamps.of_time(a.time.astimezone(zone))[:19],
            _what(a.kind, a.side, a.effect),
            label(a.instrument),
            str(a.quantity),
            str(a.price),
            str(a.commission + a.fees),
            a.instrument.currency,
            a.account,
        )
        for a in activities
    ]


@cache
def _what(kind: Kind, side: int, effect: str) -> str:
    if kind is not FILL:
        return kind.replace("_", " ")
    return f"{SIDE_NAMES[side]} to {effect}" if effect else SIDE_NAMES[side]


def _shown(cells: Sequence[Any]) -> ReadRow:
    return ReadRow._make([*cells[:4], *(plain(Decimal(figure)) for figure in cells[4:7]), *cells[7:]])


def read_rows(activities: Iterable[Activity], zone: tzinfo) -> list[ReadRow]:
    return list(map(_shown, _cells(activities, zone)))


def render(statement: Statement, zone: tzinfo) -> "ContentFile[bytes]":
    """One line of JSON for each outcome, so that a page parses only the one it shows."""
    excerpt = statement.excerpt or str
    read = [_cells(rows, zone) for rows in (statement.fills, statement.events)]
    unread = [
        [UnreadRow(line, reason, excerpt(line).strip()[:_LONGEST_EXCERPT]) for line, reason in rows]
        for rows in (statement.ignored, statement.problems)
    ]
    return ContentFile(gzip.compress("\n".join(map(json.dumps, [*read, *unread])).encode(), compresslevel=1))


def keep(upload: Import, rendered: "ContentFile[bytes]") -> None:
    """Saves the import too. A file that was read again had a preview already."""
    if upload.preview.name:
        transaction.on_commit(partial(upload.preview.storage.delete, upload.preview.name))
    upload.preview.save("", rendered)


def page(request: HttpRequest, upload: Import, outcome: str) -> Page[Any]:
    with upload.preview.open("rb") as file:
        stored = json.loads(gzip.decompress(file.read()).split(b"\n")[OUTCOMES.index(outcome)])
    found = page_of(request, stored)
    found.object_list = [_shown(row) if outcome in OUTCOMES[:2] else UnreadRow._make(row) for row in found]
    return found
