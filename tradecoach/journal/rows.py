"""Between the ledger's activities and their stored rows."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date
from itertools import chain, compress, repeat
from operator import attrgetter
from typing import Any

from django.db import connection
from django.db.models import Q, QuerySet

from tradecoach.ledger import instruments
from tradecoach.ledger.activity import DAY, Activity, Kind, Precision
from tradecoach.ledger.money import plain
from tradecoach.ledger.notes import Note

from . import bulk, handover, inserts, stamps
from .fingerprints import fingerprint
from .models import Account, Import, Instrument, SourceRow

# The fields of an activity that are stored as they are, under their own names.
_CONVERTED = ("kind", "instrument", "precision", "account", "target", "note")
_COLUMNS = tuple(name for name in Activity.__struct_fields__ if name not in _CONVERTED)
_TERMS = ("symbol", "underlying", "asset", "currency", "multiplier", "right", "strike", "expiry")
_ASSETS = {asset.value: asset for asset in instruments.Asset}
_KINDS = {kind.value: kind for kind in Kind}
_PRECISIONS = {precision.value: precision for precision in Precision}
_AT_ONCE = 2000  # rows that are converted and stored together
MOST_UNDERLYINGS = 300  # beyond this many, work takes the whole account

# Underlyings, each from a day or from its beginning. None stands for all of them.
Starts = Mapping[str, date | None] | None


@dataclass
class Stored:
    """Rows by import, oldest import first."""

    sources: dict[int, list[Activity]] = field(default_factory=lambda: defaultdict(list))
    typed: dict[int, list[Activity]] = field(default_factory=lambda: defaultdict(list))
    voids: dict[int, Activity] = field(default_factory=dict)
    replacements: dict[int, Activity] = field(default_factory=dict)


def note_to_json(note: Note | None) -> dict[str, Any] | None:
    return note._asdict() if note else None


def note_from_json(stored: dict[str, Any] | None) -> Note | None:
    return Note(stored["strategy"], stored["emotion"], tuple(stored["tags"]), stored["text"]) if stored else None


def give_keys(account: Account, activities: Sequence[Activity], seen: dict[str, int] | None = None) -> None:
    """Keys are stored, and entries hang on them: what goes into one must never change.

    `seen` carries the count of identical rows from one part of a file to the next.
    """
    owner, seen = str(account.pk), {} if seen is None else seen
    for a, time in zip(activities, stamps.all_in_utc([a.time for a in activities], "T", "+00:00"), strict=True):
        when = stamps.of_day(a.day) if a.precision is DAY else time
        content = (
            f"{owner}|{a.kind!s}|{a.instrument.key}|{a.side}|{plain(a.quantity)}|{plain(a.price)}"
            f"|{when}|{a.execution_id}|{a.position_id}"
        )
        first = fingerprint(f"{content}|1")
        seen[first] = count = seen.get(first, 0) + 1
        a.key = a.key or (first if count == 1 else fingerprint(f"{content}|{count}"))


def _instruments(stored: QuerySet[Instrument]) -> dict[int, instruments.Instrument]:
    return {
        pk: instruments.Instrument(symbol, underlying, _ASSETS[asset], *terms)
        for pk, symbol, underlying, asset, *terms in bulk.select(stored, "id", *_TERMS)
    }


def instrument_ids(account: Account, among: Collection[instruments.Instrument]) -> dict[instruments.Instrument, int]:
    """Of those that are stored."""
    stored = account.instruments.all()
    if len(among) <= bulk.BATCH:
        stored = stored.filter(symbol__in={instrument.symbol for instrument in among})
    ids, *terms = bulk.select_columns(stored, "id", *_TERMS)
    by_terms, of = dict(zip(zip(*terms, strict=True), ids, strict=True)), attrgetter(*_TERMS)
    return {one: pk for one in among if (pk := by_terms.get(of(one)))}


def _store_instruments(account: Account, activities: Sequence[Activity]) -> dict[instruments.Instrument, int]:
    ordered = sorted(activities, key=attrgetter("day"))
    last_days = {a.target: a.day for a in ordered if a.target} | {a.instrument: a.day for a in ordered}
    known = instrument_ids(account, last_days)
    with connection.cursor() as cursor:
        cursor.executemany(
            f"UPDATE {Instrument._meta.db_table} SET last_day = %s WHERE id = %s AND last_day < %s",
            [[last_days[one], pk, last_days[one]] for one, pk in known.items()],
        )
    new = {one: day for one, day in last_days.items() if one not in known}
    columns = inserts.columns_of(new, _TERMS) | {
        "asset": [str(one.asset) for one in new],
        "last_day": list(new.values()),
        "account_id": [account.pk] * len(new),
        "linked": [False] * len(new),
    }
    inserts.insert(Instrument, inserts.as_stored(Instrument, columns))
    return known | instrument_ids(account, new)


def store(source: Import, account: Account, activities: Sequence[Activity], role: str = "") -> None:
    """A row that has a key keeps it."""
    ids = _store_instruments(account, activities)
    seen: dict[str, int] = {}
    with inserts.in_background(when=len(activities) > bulk.LARGE) as insert:
        for start in range(0, len(activities), _AT_ONCE):
            some = activities[start : start + _AT_ONCE]
            give_keys(account, some, seen)
            columns = inserts.columns_of(some, _COLUMNS) | {
                "source_id": [source.pk] * len(some),
                "role": [str(role)] * len(some),
                "kind": [str(a.kind) for a in some],
                "precision": [int(a.precision) for a in some],
                "instrument_id": [ids[a.instrument] for a in some],
                "target_id": [a.target and ids[a.target] for a in some],
                "note": [a.note and note_to_json(a.note) for a in some],
            }
            insert(SourceRow, inserts.as_stored(SourceRow, columns))


def rows_since(among: QuerySet[Instrument], day: date) -> QuerySet[SourceRow]:
    return SourceRow.objects.filter(instrument__in=among.filter(last_day__gte=day), day__gte=day)


def load(account: Account, currency: str | None = None, starts: Starts = None, until: date | None = None) -> Stored:
    """Given very many underlyings, it takes the whole account."""
    wanted = account.instruments.filter(currency=currency) if currency else account.instruments.all()
    in_time = Q(day__lte=until) if until else Q()
    every = SourceRow.objects.filter(in_time, instrument__in=wanted)
    if starts is None and currency and not until and (given := handover.take(account)):
        # The query walks all the rows that were just stored, so a first import goes without it.
        others = Import.objects.filter(user_id=account.user_id).exclude(pk=given.source)
        stored = read([every.filter(source__in=others)] if SourceRow.objects.filter(source__in=others).exists() else [])
        if own := [row for row in given.activities if row.instrument.currency == currency]:
            stored.sources = dict(sorted((stored.sources | {given.source: own}).items()))
        return stored
    if starts is None or len(starts) > MOST_UNDERLYINGS:
        return read([every])
    by_start = defaultdict(list)
    for underlying, start in starts.items():
        by_start[start or date.min].append(underlying)
    return read(rows_since(wanted.filter(underlying__in=names), day).filter(in_time) for day, names in by_start.items())


def read(queries: Iterable[QuerySet[SourceRow]]) -> Stored:
    stored = Stored()
    for _, source, role, activity in sorted(chain.from_iterable(map(_read, queries))):
        if not role:
            stored.sources[source].append(activity)
        elif role == SourceRow.Role.TYPED:
            stored.typed[source].append(activity)
        else:
            (stored.voids if role == SourceRow.Role.VOID else stored.replacements)[source] = activity
    return stored


def _read(query: QuerySet[SourceRow]) -> Iterator[tuple[int, int, str, Activity]]:
    """Each with its id, import and role."""
    names = ("id", "source_id", "role", "kind", "precision", "instrument_id", "target_id", "note", *_COLUMNS)
    found = dict(zip(names, bulk.select_columns(query, *names), strict=True))
    ids = list({*found["instrument_id"], *found["target_id"]} - {None})
    known: dict[int, instruments.Instrument] = {}
    for start in range(0, len(ids), bulk.BATCH):
        known |= _instruments(Instrument.objects.filter(pk__in=ids[start : start + bulk.BATCH]))
    held = list(map(known.get, found["instrument_id"]))
    values: dict[str, Iterable[Any]] = {
        **found,
        "kind": map(_KINDS.get, found["kind"]),
        "instrument": held,
        "precision": map(_PRECISIONS.get, found["precision"]),
        "account": repeat(""),
        "target": map(known.get, found["target_id"]),
        "note": map(note_from_json, found["note"]),
    }
    activities = map(Activity, *(values[name] for name in Activity.__struct_fields__))
    # An instrument is missing if its account was deleted just now.
    return compress(zip(found["id"], found["source_id"], found["role"], activities, strict=True), held)
