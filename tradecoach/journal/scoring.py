"""Recomputing a book: rebuild what changed, let each app score it, and save the scores together."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import cast

from django.db import transaction
from django.db.models import F, Q, QuerySet
from django.dispatch import Signal, receiver
from msgspec.structs import replace

from tradecoach import memory
from tradecoach.jobs.queue import Saving, swept
from tradecoach.ledger.facts import TradeFacts, TripFacts

from . import books, entries, labels, recall
from .books import lock_journal
from .importing import manual
from .models import Account, Book, Entry, PendingRebuild, RoundTrip, SourceRow, Trade
from .projection import Facts
from .rebuild import rebuild_pending
from .recall import Kept, Reader
from .rows import note_from_json

# Sent with `snapshot`. Each receiver computes, and returns a `Save` that stores its result.
book_changed = Signal()
Save = Callable[[], object]

# Each app adds a test for the books whose stored scores another version of its method made.
OUTDATED: list[Callable[[], Q]] = []
# And one for those of them whose trades hold that version's figures, such as replayed costs.
OUTDATED_TRADES: list[Callable[[], Q]] = []
_MOST_AT_ONCE = 100  # outdated books that wait in the queue, ahead of whatever a trader uploads next

_TRIPS = partial(Reader[TripFacts], TripFacts.__struct_fields__, TripFacts)
_TRADES = partial(
    Reader[tuple[str, TradeFacts]],
    ("key", "imported_note", *TradeFacts.__struct_fields__[:-1]),
    lambda key, note, *facts: (key, TradeFacts(*[*facts, note_from_json(note)])),
)


@dataclass(frozen=True)
class Snapshot:
    """A book's closed trades and round-trips, at least as new as `book.revision`."""

    book: Book
    trades: list[TradeFacts]
    trips: list[TripFacts]
    kept: Kept


def snapshot(book: Book, rebuilt: Facts) -> Snapshot:
    written = entries.written_notes(Entry.objects.filter(account__user_id=book.user_id, account__kind=book.kind))
    closed = Trade.objects.scored_in(book).filter(status=Trade.Status.CLOSED)
    kept = recall.take(book)
    stored = kept.of(_TRADES).read(closed, rebuilt.trades)
    trades = [replace(facts, note=written[key]) if written.get(key) else facts for key, facts in stored]
    return Snapshot(book, trades, kept.of(_TRIPS).read(RoundTrip.objects.scored_in(book), rebuilt.trips), kept)


def recompute(book_id: int, saving: Saving) -> None:
    book = Book.objects.filter(pk=book_id).first()
    if book is None or not book.stale:
        return
    if outdated(OUTDATED_TRADES).filter(pk=book.pk).exists():
        accounts = Account.objects.filter(user_id=book.user_id, kind=book.kind)
        PendingRebuild.objects.bulk_create(PendingRebuild(book=book, account=account) for account in accounts)
    current = snapshot(book, rebuild_pending(book))
    saves = [cast(Save, save) for _, save in book_changed.send(Book, snapshot=current)]
    if len(current.trips) >= memory.WORTH_KEEPING:
        recall.keep(book, current.kept)
    in_use = labels.in_use(Trade.objects.of(book))
    with saving():
        lock_journal(book.user_id)
        for save in saves:
            save()
        rows = SourceRow.objects.filter(
            instrument__account__user_id=book.user_id,
            instrument__account__kind=book.kind,
            instrument__currency=book.currency,
        )
        Book.objects.filter(pk=book.pk).update(
            scored_revision=book.revision,
            closed_trades=len(current.trades),
            labels=in_use,
            failed=False,
            is_empty=not rows.exists(),
            **manual.counts(book),
        )


def give_up(book_id: int) -> None:
    Book.objects.filter(pk=book_id, scored_revision__lt=F("revision")).update(failed=True)


@transaction.atomic
def rescore(book: Book) -> None:
    """Score the book again, though none of its rows changed."""
    lock_journal(book.user_id)
    if Book.objects.filter(pk=book.pk).exists():
        books.changed(book.user_id, book.kind, book.currency)


def outdated(tests: list[Callable[[], Q]] = OUTDATED) -> QuerySet[Book]:
    return Book.objects.filter(Q(*(test() for test in tests), _connector=Q.OR))


@receiver(swept)
def rescore_outdated(**kwargs: object) -> None:
    """After an upgrade. A book that is stale already has its recompute coming, or has given up on it."""
    if idle := list(outdated().filter(scored_revision=F("revision")).order_by("pk")[:_MOST_AT_ONCE]):
        queued = outdated().filter(scored_revision__lt=F("revision"), failed=False).count()
        for book in idle[: max(_MOST_AT_ONCE - queued, 0)]:
            rescore(book)
