from collections import defaultdict
from datetime import date, timedelta
from decimal import Decimal
from itertools import accumulate
from typing import Any

from django.dispatch import receiver

from readiness import evidence
from tradecoach.jobs.queue import register
from tradecoach.journal import bulk
from tradecoach.journal.models import Book, Gap, Realized, RoundTrip
from tradecoach.journal.scoring import Save, Snapshot, book_changed
from tradecoach.journal.studies import Result, Study
from tradecoach.ledger.facts import TripFacts
from tradecoach.ledger.money import ZERO, cents

from . import analysis, audit, chance
from .models import BookSummary


def _chance(book: Book) -> Result:
    trips = map(TripFacts, *bulk.select_columns(RoundTrip.objects.scored_in(book), *TripFacts.__struct_fields__))
    return chance.assess(trips, [(t.opened_at, t.facts) for t in evidence.scored(book)] if book.is_paper else None)


CHANCE = Study("chance", _chance, small=500)
register(CHANCE.job)
register(analysis.WHOLE.job)


@receiver(book_changed)
def summarise(snapshot: Snapshot, **kwargs: Any) -> Save:
    book, trades = snapshot.book, snapshot.trades
    still_true = BookSummary.objects.filter(book=book, revision__gte=book.trades_revision)
    if still_true.exists():
        return lambda: still_true.update(revision=book.revision)
    by_underlying: dict[str, Decimal] = defaultdict(Decimal)
    by_day: dict[date, Decimal] = defaultdict(Decimal)
    for underlying, day, amount in bulk.select(Realized.objects.scored_in(book), "underlying", "day", "amount"):
        by_underlying[underlying] += amount
        by_day[day] += amount
    if by_day:
        by_day[min(by_day) - timedelta(days=1)] = ZERO  # the curve starts from nothing
    days = sorted(by_day)
    running = accumulate(by_day[day] for day in days)
    missing = Gap.objects.scored_in(book).count()
    fields = {
        "revision": book.revision,
        "totals": audit.totals(
            by_underlying, closed_trades=len(trades), round_trips=len(snapshot.trips), missing=missing
        ),
        "wins": sum(trade.pnl > ZERO for trade in trades),
        "losses": sum(trade.pnl < ZERO for trade in trades),
        "curve": [[day.isoformat(), str(cents(amount))] for day, amount in zip(days, running, strict=True)],
    }
    return lambda: BookSummary.objects.update_or_create(book=book, defaults=fields)


@receiver(book_changed)
def prepare_analytics(snapshot: Snapshot, **kwargs: Any) -> Save:
    if len(snapshot.trades) <= analysis.WHOLE.small:
        return lambda: None
    return lambda: analysis.WHOLE.prepare(snapshot.book, at_leisure=True)
