from collections import defaultdict
from datetime import date, timedelta
from decimal import Decimal
from itertools import accumulate
from typing import Any

from django.dispatch import receiver

from tradecoach.journal import bulk
from tradecoach.journal.models import Gap, Realized
from tradecoach.journal.scoring import Save, Snapshot, book_changed
from tradecoach.ledger.money import ZERO, cents

from . import audit
from .models import BookSummary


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
