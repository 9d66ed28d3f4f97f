"""Whatever is kept from one scoring to the next, the result is that of a fresh one."""

from datetime import UTC, datetime, timedelta
from decimal import Decimal
from random import Random

import pytest
from msgspec.structs import replace

from leaks import coach, evidence
from leaks.forward import Windows
from leaks.history import History
from leaks.paths import Path
from leaks.timeline import Timeline
from readiness import metrics
from readiness.tasks import RunningTally
from tradecoach.ledger.facts import SizeClass, TradeFacts, TripFacts
from tradecoach.ledger.notes import Note

START = datetime(2024, 3, 20, tzinfo=UTC)


def amount(random, least, most):
    return Decimal(random.randint(least, most)) * 100 / random.choice([1, 1, 7])


def trip(random, day):
    """On a coarse grid, so that times and amounts tie. Some exits have only a date, and seem to precede the entry."""
    closed = START + timedelta(days=day, hours=random.choice([0, 0, 12]))
    hours = random.choice([-18, 0, 12, 24, 60, 200])
    opened, hold = closed - timedelta(hours=hours), timedelta(hours=max(hours, 12))
    gross, cost = amount(random, -9, 6), amount(random, 0, 1)
    figures = gross, gross - cost, amount(random, 0, 4), amount(random, 0, 30)
    size_class = random.choice([SizeClass.SHARES, SizeClass.SHARES, *SizeClass])
    key = f"{random.getrandbits(48):x}"
    return TripFacts(key, opened, closed, closed.date(), hold, hours < 0, *figures, size_class, random.random() < 0.1)


def trade(random, day):
    gross, hold = amount(random, -9, 6), timedelta(hours=random.randint(1, 30))
    note = random.choice([None, Note(strategy="Gap"), Note(emotion="fomo"), Note(text="calm")])
    return TradeFacts(random.choice("ABC"), "", gross, gross, amount(random, 0, 4), hold, random.random() < 0.5, note)


def versions(random, make):
    """A book that mostly grows at its end, between backfills, corrections and undos."""
    book = []
    for day in range(25):
        book = book + [make(random, day - random.choice([0] * 15 + [1, 9])) for _ in range(random.randint(0, 5))]
        if book and random.random() < 0.2:
            at = random.randrange(len(book))
            book[at : at + 1] = random.choice([[], [replace(book[at], pnl=amount(random, -9, 6))]])
        yield book


def everything(review):
    history, windows = review.history, Windows(review.history)
    return (
        review.as_json(),
        review.comparison,
        review.checks,
        [check.detector.plot(history) for check in review.checks if check.observation],
        [windows.until(trip.closed_at) for trip in history.trips[::7]],
        history.timeline.date_only,
    )


@pytest.mark.parametrize("seed", range(40))
def test_a_kept_timeline_gives_what_a_fresh_one_does(seed):
    random, timeline = Random(seed), Timeline()
    for trips in versions(random, trip):
        covered = random.sample(trips, len(trips) // 2)
        paths = {trip.key: Path(amount(random, -2, 5), True, *[amount(random, 0, 9)] * 3) for trip in covered}
        assert everything(coach.review(trips, paths, timeline)) == everything(coach.review(trips, paths))


def test_only_later_round_trips_are_read():
    def pick(timeline, trips):
        handed.append(len(trips))
        return trips

    random, timeline, handed = Random(1), Timeline(), []
    trips = [trip(random, day) for day in (0, 2, 4, 6, 3)]
    for count in (3, 4, 4, 5):
        history = History(trips[:count], timeline=timeline)
        assert timeline.gathered(pick) == history.trips
    assert handed == [3, 1, 0, 5]


@pytest.mark.parametrize("seed", range(10))
def test_a_running_tally_gives_what_a_fresh_one_does(seed, monkeypatch):
    monkeypatch.setattr(metrics, "_AT_ONCE", 7)
    running = RunningTally()
    for trades in versions(Random(seed), trade):
        assert vars(running.of(trades)) == vars(metrics.Tally(list(map(metrics.essentials, trades))))


@pytest.mark.parametrize("few", [0, 100])
@pytest.mark.parametrize("lines", [["a 5 b 70 c -1 d 5 "], ["b 70", "a 5", "d 5", "c -1"]])
def test_evidence_is_ranked_by_its_cents_and_then_as_it_was_stored(lines, few, monkeypatch):
    monkeypatch.setattr(evidence, "_FEW", few)
    ranking = evidence.Ranking(lines)
    assert len(ranking) == 4
    assert [(key, str(part)) for key, part in ranking[1:4]] == [("a", "0.05"), ("d", "0.05"), ("c", "-0.01")]
    assert ranking[:1] == [("b", Decimal("0.70"))]
