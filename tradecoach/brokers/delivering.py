"""Turning a finished sync's records into imports.

A day is imported whole if any of its records is new or changed, since fees, the legs of an event and twin fills
only read correctly beside the rest of their day. A new event brings all the days that were fetched, which show
whether it is an earlier one under another date.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import date, timedelta

from django.core.files.base import ContentFile

from tradecoach import statements
from tradecoach.journal.imports import receiving
from tradecoach.journal.sources.fingerprints import fingerprint
from tradecoach.ledger.activity import Kind
from tradecoach.ledger.pairing import LOOSELY_DATED
from tradecoach.statements.model import MAX_BYTES, MAX_FILLS

from .models import Connection
from .services.base import Record

OVERLAP = timedelta(days=10)
MAX_DELIVERY_BYTES = MAX_BYTES // 5
MAX_RECORDS = MAX_FILLS // 5


@dataclass
class Parcel:
    """Whole days, for one import."""

    days: list[date] = field(default_factory=list)
    texts: list[tuple[int, str]] = field(default_factory=list)  # each with its place in the replies
    new: dict[str, str] = field(default_factory=dict)
    size: int = 0
    needs_history: bool = False
    covers_from: date | None = None  # if it has every record since that day, and not only the changed days


def since(connection: Connection) -> date | None:
    return connection.cursor - OVERLAP if connection.cursor else None


def prepare(connection: Connection, last_page: Sequence[Record]) -> list[Parcel] | None:
    """None if the whole history must be fetched first."""
    earlier = map(Record._make, connection.fetched.order_by("pk").values_list("name", "day", "text"))
    days = _days(connection, _by_key([*earlier, *last_page]))
    needs_history = any(day.needs_history and day.new for day in days)
    if needs_history and since(connection):
        return None
    parcels = list(_parcels(day for day in days if day.new or needs_history))
    found = [_contents(_file(connection, parcel)) for parcel in parcels]
    if since(connection) and any(LOOSELY_DATED.intersection(kinds or ()) for kinds in found):
        whole = list(_parcels(days))
        if len(whole) == 1:
            whole[0].covers_from = since(connection)
            return whole
    return [parcel for parcel, kinds in zip(parcels, found, strict=True) if kinds is not None]


def deliver(connection: Connection, parcels: Sequence[Parcel]) -> None:
    for parcel in parcels:
        first, last = parcel.days[0], parcel.days[-1]
        period = first if first == last else f"{first} to {last}"
        file = ContentFile(_file(connection, parcel), f"{connection} sync {period}.{connection.service.suffix}")
        upload = receiving.receive(
            connection.user,
            [file],
            account=connection.account,
            skip_review=True,
            is_sync=True,
            covers_from=parcel.covers_from and parcel.covers_from.isoformat(),
        )
        connection.deliveries.create(upload=upload, first_day=first, last_day=last, records=parcel.new)


def _by_key(records: Sequence[Record]) -> dict[str, Record]:
    """A record without an id is known by its content, and by which of its twins it is."""
    twins: Counter[str] = Counter()
    keyed = {}
    for record in records:
        if not record.name:
            twins[record.text] += 1
        keyed[fingerprint(record.name or f"{record.text} {twins[record.text]}")] = record
    return keyed


def _days(connection: Connection, records: dict[str, Record]) -> list[Parcel]:
    delivered: dict[str, str] = {}
    undone: set[str] = set()
    oldest = min((record.day for record in records.values()), default=date.max)
    for delivery in connection.deliveries.filter(last_day__gte=oldest).order_by("pk"):
        delivered |= delivery.records
        if delivery.upload_id is None:
            undone.update(delivery.records)
    days: dict[date, Parcel] = defaultdict(Parcel)
    whole_from = since(connection) or date.min
    for place, (key, record) in enumerate(records.items()):
        content = fingerprint(record.text)
        is_new = delivered.get(key) != content
        if key not in undone and (is_new or record.day >= whole_from):
            day = days[record.day]
            day.days = [record.day]
            day.texts.append((place, record.text))
            day.size += len(record.text.encode())
            day.needs_history |= connection.service.needs_history(record.text)
            if is_new:
                day.new[key] = content
    return [days[day] for day in sorted(days)]


def _parcels(days: Iterable[Parcel]) -> Iterator[Parcel]:
    parcel = Parcel()
    for day in days:
        if parcel.days and (
            parcel.size + day.size > MAX_DELIVERY_BYTES or len(parcel.texts) + len(day.texts) > MAX_RECORDS
        ):
            yield parcel
            parcel = Parcel()
        parcel.days += day.days
        parcel.texts += day.texts
        parcel.new |= day.new
        parcel.size += day.size
    if parcel.days:
        yield parcel


def _file(connection: Connection, parcel: Parcel) -> bytes:
    """In the broker's own order, which is all that orders a day's rows where they have no times."""
    return connection.service.wrap([text for _, text in sorted(parcel.texts)]).encode()


def _contents(data: bytes) -> set[Kind] | None:
    """The kinds of its rows. None if it has neither trades nor cash movements. A fault is the import's to report."""
    try:
        return {row.kind for row in statements.read(data, statements.Options(needs_trades=False)).activities}
    except statements.StatementError as error:
        return None if str(error).endswith("it has no trades in it.") else set()
