from typing import Any

from django.db.models import Q
from django.dispatch import receiver

from tradecoach.jobs.queue import register
from tradecoach.journal.scoring import OUTDATED, Save, Snapshot, book_changed
from tradecoach.ledger.facts import TradeFacts

from . import evidence, metrics
from .models import ReadinessScore

for study in (evidence.HISTORY, *evidence.STUDIES.values()):
    register(study.job)

OUTDATED.append(lambda: Q(kind="paper", readiness__isnull=False) & ~Q(readiness__version=metrics.VERSION))


class RunningTally:
    """A large book is scored again and again, and mostly only gains trades. Then only those are tallied."""

    def __init__(self) -> None:
        self._trades: list[TradeFacts] = []
        self._tally = metrics.Tally()

    def of(self, trades: list[TradeFacts]) -> metrics.Tally:
        if trades[: len(self._trades)] != self._trades:
            self._tally = metrics.Tally()
        self._tally.add_facts(trades[self._tally.trades :])
        self._trades = trades
        return self._tally


@receiver(book_changed)
def score(snapshot: Snapshot, **kwargs: Any) -> Save:
    book = snapshot.book
    if not book.is_paper:
        return lambda: None
    result = metrics.assess_tally(snapshot.kept.of(RunningTally).of(snapshot.trades))
    fields = {
        "revision": book.revision,
        "version": metrics.VERSION,
        "score": result["score"],
        "result": result,
        "date_only": any(trade.date_only for trade in snapshot.trades),
    }
    return lambda: ReadinessScore.objects.update_or_create(book=book, defaults=fields)
