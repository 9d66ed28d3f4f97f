"""What became of each row of a file, kept beside it for the import's page."""

import gzip
import json
from collections.abc import Callable, Iterable, Mapping, Sequence
from datetime import tzinfo
from decimal import Decimal
from functools import cache, lru_cache, partial
from io import BytesIO
from operator import attrgetter
from typing import IO, Any, NamedTuple
from zipfile import ZIP_DEFLATED, ZipFile, is_zipfile
from zoneinfo import ZoneInfo

from django.core.files.base import ContentFile
from django.core.paginator import Page
from django.db import transaction
from django.http import HttpRequest

from tradecoach.ledger.activity import DAY, FILL, SIDE_NAMES, Activity, Kind
from tradecoach.ledger.instruments import Instrument
from tradecoach.ledger.money import plain
from tradecoach.statements import Statement

from ..models import Import, SourceRow
from ..pages import page_of
from ..sources import rows

OUTCOMES = ("fills", "events", "ignored", "problems")
_MAX_EXCERPT_LENGTH = 160
_BLOCK = 1000  # rows, in whole pages. It is part of the stored format.
_MAX_BLOCK_LENGTH = 10**7  # bytes: far more than we write, but a restored archive may bring any file

_label: Callable[[Instrument], str] = lru_cache(maxsize=1024)(attrgetter("label"))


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


def _cells(activities: Iterable[Activity], zone: tzinfo, names: Mapping[str, str]) -> list[tuple[Any, ...]]:
    """Those of `ReadRow`, with the figures as they come: only a page of them is ever shown."""
    return [
        (
            a.line,
            a.day.isoformat() if a.precision is DAY else a.time.astimezone(zone).isoformat(" ")[:19],
            _what(a.kind, a.side, a.effect),
            names.get(a.instrument.symbol) or _label(a.instrument),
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
    return list(map(_shown, _cells(activities, zone, {})))


def render(statement: Statement, zone: tzinfo, *, unreviewed: bool = False) -> "ContentFile[bytes]":
    """A zip with each outcome's rows in blocks of JSON, so that a page parses only the one it shows.

    A long file of one account that is stored without a review has its fills shown from the database instead, so with
    any shift of their times. Cancelled fills are stored too, and rule that out.
    """
    fills = statement.fills
    if unreviewed and len(fills) > _BLOCK and not statement.cancelled and len(statement.accounts) == 1:
        fills = []
    excerpt = statement.excerpt or str

    def unread(some: Iterable[tuple[int, str]]) -> list[UnreadRow]:
        return [UnreadRow(line, reason, excerpt(line).strip()[:_MAX_EXCERPT_LENGTH]) for line, reason in some]

    read = partial(_cells, zone=zone, names=statement.names)
    parts: list[tuple[Sequence[Any], Callable[[Any], Sequence[Any]]]] = [
        (fills, read), (statement.events, read), (statement.ignored, unread), (statement.problems, unread),
    ]  # fmt: skip
    packed = BytesIO()
    with ZipFile(packed, "w", ZIP_DEFLATED, compresslevel=1) as blocks:
        for outcome, (some, convert) in zip(OUTCOMES, parts, strict=True):
            for start in range(0, len(some), _BLOCK):
                cells = convert(some[start : start + _BLOCK])
                blocks.writestr(f"{outcome}-{start}", json.dumps(cells, separators=(",", ":"), check_circular=False))
    return ContentFile(packed.getvalue())


def keep(upload: Import, rendered: "ContentFile[bytes]") -> None:
    """Saves the import too. A file that was read again had a preview already."""
    if upload.preview.name:
        transaction.on_commit(partial(upload.preview.storage.delete, upload.preview.name))
    upload.preview.save("", rendered)


def page(request: HttpRequest, upload: Import, outcome: str) -> Page[Any]:
    found = page_of(request, range(upload.summary["counts"][outcome]))
    with upload.preview.open("rb") as file:
        cells = _packed(file, outcome, found[0], len(found)) if found else []
    if cells is None:
        cells = _from_database(upload, found[0], len(found))
    found.object_list = [_shown(row) if outcome in OUTCOMES[:2] else UnreadRow._make(row) for row in cells]
    return found


def _packed(file: IO[bytes], outcome: str, first: int, count: int) -> list[Any] | None:
    cells: list[Any]
    if is_zipfile(file):
        name, first = f"{outcome}-{first - first % _BLOCK}", first % _BLOCK
        with ZipFile(file) as blocks:
            if name not in blocks.namelist():
                return None
            with blocks.open(name) as packed:
                cells = json.loads(packed.read(_MAX_BLOCK_LENGTH))
    else:  # the other stored format: a line of JSON for each outcome, in gzip
        file.seek(0)
        cells = json.loads(gzip.decompress(file.read()).split(b"\n")[OUTCOMES.index(outcome)])
    return cells[first : first + count]


def _from_database(upload: Import, first: int, count: int) -> list[Any]:
    ids = upload.rows.filter(kind=FILL).order_by("pk").values_list("pk", flat=True)[first : first + count]
    fills = rows.read([SourceRow.objects.filter(pk__in=list(ids))]).sources[upload.pk]
    return _cells(fills, ZoneInfo(upload.summary["shown_zone"]), upload.summary.get("names", {}))
