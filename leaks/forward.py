"""Forward validation: checking a finding on round-trips that closed after it was made."""

from bisect import bisect_right
from datetime import datetime
from decimal import Decimal
from hashlib import blake2b
from operator import attrgetter
from typing import NamedTuple

from tradecoach.ledger.facts import TripFacts

from .coach import check
from .detectors.base import Detector
from .history import History
from .timeline import Timeline

MIN_NEWER = 5


class Window(NamedTuple):
    size: int
    last_exit: datetime
    digest: str


class Verdict(NamedTuple):
    needs_met: bool
    pattern_held: bool
    cost: Decimal | None  # among the newer round-trips, where it was detected


def _lines(timeline: Timeline, trips: list[TripFacts]) -> list[str]:
    return [
        f"{t.closed_at.timestamp()} {t.hold.total_seconds()} {t.gross:.6f} {t.pnl:.6f} {t.notional:.6f}" for t in trips
    ]


class Windows:
    """The windows of one history. Findings mostly share theirs, so each is worked out once."""

    def __init__(self, history: History) -> None:
        self._history = history

    def _size(self, last_exit: datetime) -> int:
        return bisect_right(self._history.trips, last_exit, key=attrgetter("closed_at"))

    def until(self, last_exit: datetime) -> Window:
        """The digest is of the round-trips' figures and not their keys, which a richer statement can replace."""
        size, timeline = self._size(last_exit), self._history.timeline
        if size not in timeline.digests:
            text = "\n".join(sorted(timeline.gathered(_lines)[:size]))
            timeline.digests[size] = blake2b(text.encode(), digest_size=16).hexdigest()
        return Window(size, last_exit, timeline.digests[size])

    def whole(self) -> Window:
        return self.until(self._history.trips[-1].closed_at)

    def newer(self, detector: Detector, last_exit: datetime) -> list[TripFacts]:
        trips = self._history.trips[self._size(last_exit) :]
        if detector.has_bars is None:
            return trips
        return [trip for trip, path in self._history.covered(trips) if detector.has_bars(path)]

    def verdict(self, detector: Detector, newer: list[TripFacts]) -> Verdict | None:
        """None while they are too few. Medians and averages come from the newer round-trips alone."""
        if len(newer) < MIN_NEWER:
            return None
        checked = check(detector, History(newer, self._history.paths))
        seen, detected = checked.observation, checked.severity is not None
        return Verdict(seen is not None, bool(seen and seen.holds), seen.cost if seen and detected else None)
