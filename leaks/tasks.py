from typing import Any

from django.conf import settings
from django.db.models import Q
from django.dispatch import receiver

from readiness import metrics
from tradecoach.journal.scoring import OUTDATED, OUTDATED_TRADES, Save, Snapshot, book_changed, rescore
from tradecoach.ledger.money import shown_ratio
from tradecoach.prices import fetching
from tradecoach.prices.store import bars_changed

from . import coach, evidence, findings, pricing
from .models import CoachReport, LeakCheck
from .timeline import Timeline


def _method() -> dict[str, str]:
    """Switching a provider on counts too: it is the recompute that asks for a book's bars."""
    return {"version": coach.VERSION, "replay_version": metrics.VERSION, "provider": settings.PRICES_PROVIDER}


OUTDATED.append(lambda: Q(coach__isnull=False) & ~Q(**{f"coach__{name}": is_now for name, is_now in _method().items()}))
# Every book has a report, a live one too, so this speaks for readiness as well.
OUTDATED_TRADES.append(lambda: Q(coach__isnull=False) & ~Q(coach__replay_version=metrics.VERSION))


@receiver(book_changed)
def review(snapshot: Snapshot, **kwargs: Any) -> Save:
    book = snapshot.book
    still_true = CoachReport.objects.filter(book=book, revision__gte=book.trades_revision, **_method())
    if still_true.exists():  # the coach reads no journal entry
        return lambda: still_true.update(revision=book.revision)
    priced = pricing.price(snapshot)
    reviewed = coach.review(snapshot.trips, priced.coverage.paths, snapshot.kept.of(Timeline))
    result = reviewed.as_json()
    checks = [
        LeakCheck(
            leak=check.detector.name,
            pattern_held=seen.holds,
            weight=shown_ratio(check.weight),
            figures=[figure._asdict() for figure in seen.figures],
            conditions=[
                one._asdict() | {"value": one.value._asdict(), "threshold": one.threshold._asdict()}
                for one in [*seen.conditions, check.weighs_enough]
            ],
            plot=check.detector.plot(reviewed.history).as_json(),
            evidence=evidence.to_lines(seen) if check.severity else [],
        )
        for check in reviewed.checks
        if (seen := check.observation)
    ]
    fields = _method() | {
        "revision": book.revision,
        "score": result["score"],
        "round_trips": len(snapshot.trips),
        "date_only": reviewed.history.timeline.date_only,
        "result": result,
        "coverage": priced.coverage.as_json(),
        "curves": reviewed.comparison.curves() if reviewed.comparison else {},
    }
    save_findings = findings.advance(book, reviewed, prices_waiting=priced.waiting)

    def save() -> None:
        report, _ = CoachReport.objects.update_or_create(book=book, defaults=fields)
        report.checks.all().delete()
        for check in checks:
            check.report = report
        LeakCheck.objects.bulk_create(checks)
        save_findings()

    fetching.want(priced.wanted)  # outside the save, whose lock on the user a finishing fetch may be waiting for
    return save


@receiver(bars_changed)
def rescore_traders(currency: str, symbols: list[str], **kwargs: Any) -> None:
    for book in pricing.books_trading(currency, symbols):
        rescore(book)
