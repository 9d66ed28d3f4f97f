from bisect import bisect_left
from collections.abc import Callable
from datetime import timedelta
from decimal import Decimal

from leaks.history import History
from tradecoach.ledger.facts import TripFacts
from tradecoach.ledger.money import ZERO

from .base import Condition, Detector, Observation, count, share
from .plots import MOST_POINTS, Plot, by_exit

MIN_ENTRIES = 2
BIG = Decimal("1.5")
RATE_RATIO = Decimal("1.25")
WINDOW_HOURS = 72


def loss_test(history: History) -> Callable[[TripFacts], bool]:
    """Date-only rows of one day share an instant, so for them "before" means on an earlier date."""
    (exits, results), window = history.exits, timedelta(hours=WINDOW_HOURS)

    def after_a_loss(trip: TripFacts) -> bool:
        index = bisect_left(exits, trip.opened_at) - 1
        return index >= 0 and results[index] < ZERO and trip.opened_at - exits[index] <= window

    return after_a_loss


def size_test(history: History) -> Callable[[TripFacts], bool]:
    big_from = {size_class: BIG * median for size_class, median in history.median_notionals.items()}
    return lambda trip: bool(trip.notional) and trip.notional >= big_from[trip.size_class]


def observe(history: History) -> Observation | None:
    trips, after_a_loss, is_big = history.trips, loss_test(history), size_test(history)
    big_after: list[TripFacts] = []
    after = big_others = 0
    for trip in trips:
        if after_a_loss(trip):
            after += 1
            if is_big(trip):
                big_after.append(trip)
        else:
            big_others += is_big(trip)
    others = len(trips) - after
    if len(big_after) < MIN_ENTRIES:
        return None
    rate = share("Share that were big, after a loss", len(big_after), after)
    least = share(f"{RATE_RATIO} × the share at other times", RATE_RATIO * big_others, others)
    return Observation(
        conditions=[Condition(rate, "at least", least, len(big_after) * others >= RATE_RATIO * big_others * after)],
        figures=[
            count("Big entries after a loss", len(big_after)),
            rate,
            share("Share that were big, otherwise", big_others, others),
        ],
        evidence=[(trip, -trip.pnl) for trip in big_after],
    )


def plot(history: History) -> Plot:
    after_a_loss = loss_test(history)
    trips = [trip for trip in history.trips[-MOST_POINTS:] if trip.notional]

    def size(trip: TripFacts) -> Decimal:
        return trip.notional / history.median_notional(trip)

    return Plot(
        "Each round-trip's size, as a multiple of the median size, by the day it closed.",
        "dots",
        [
            ("Other entries", "series-2", by_exit([trip for trip in trips if not after_a_loss(trip)], size)),
            ("Entered after a loss", "loss", by_exit(list(filter(after_a_loss, trips)), size)),
        ],
        [("Big from here", float(BIG))],
        is_money=False,
    )


DETECTOR = Detector(
    name="revenge",
    title="Revenge trading",
    summary="Entries were bigger than usual more often after a loss, and those entries lost money.",
    needs=f"{MIN_ENTRIES} big entries after a loss",
    pattern=f"Big entries (from {BIG} times the median size) were at least {RATE_RATIO} times as common "
    f"within {WINDOW_HOURS} hours of a losing exit as at other times.",
    cost="The net loss of the big entries after a loss.",
    observe=observe,
    plot=plot,
)
