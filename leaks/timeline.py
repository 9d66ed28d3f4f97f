"""Round-trips in the order they closed, with all that later ones can add to but never change."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from datetime import date, datetime, timedelta
from decimal import Decimal
from operator import attrgetter, is_
from typing import Any, TypeVar

from tradecoach.ledger.facts import TripFacts
from tradecoach.ledger.money import ZERO

T = TypeVar("T")
Pick = Callable[["Timeline", list[TripFacts]], list[T]]


class Timeline:
    """A large book is scored again and again, and mostly grows at its end. Then only the new end is read."""

    def __init__(self) -> None:
        self._clear()

    def _clear(self) -> None:
        self._given: list[TripFacts] = []
        self._gathered: dict[Pick[Any], tuple[int, list[Any]]] = {}
        self._last_entry: datetime | None = None
        self.trips: list[TripFacts] = []
        self.wins: list[TripFacts] = []
        self.losses: list[TripFacts] = []
        self.win_holds: list[timedelta] = []
        self.loss_holds: list[timedelta] = []
        self.loss_sizes: list[Decimal] = []
        self.won = self.lost = self.gross = self.replayed = ZERO  # the first two are positive amounts
        self.date_only = False  # some round-trip has no time of day
        self.notionals: dict[str, list[Decimal]] = defaultdict(list)  # by size class, ignoring zeros
        self.exits: list[datetime] = []  # each instant at which something closed
        self.results: list[Decimal] = []  # the P&L of all that closed at each
        self.daily_pnl: dict[date, Decimal] = defaultdict(Decimal)
        self.daily_count: dict[date, int] = defaultdict(int)
        self.digests: dict[int, str] = {}  # of the first so many round-trips, for forward validation

    def follow(self, trips: Sequence[TripFacts]) -> None:
        """Become the timeline of these round-trips."""
        if not self._goes_on_as(trips):
            self._clear()
        if later := trips[len(self._given) :]:
            self._given += later
            self._add(sorted(later, key=attrgetter("closed_at", "opened_at", "key")))

    def _goes_on_as(self, trips: Sequence[TripFacts]) -> bool:
        """Whether they are the ones given before, and then only ones that closed after all that those did."""
        if self._last_entry is None or len(trips) < len(self._given) or not all(map(is_, self._given, trips)):
            return False
        end = max(self._last_entry, self.exits[-1])  # an exit with only a date can seem to come before its entry
        return all(trip.closed_at > end for trip in trips[len(self._given) :])

    def _add(self, later: list[TripFacts]) -> None:
        """One loop does it all, since fetching a round-trip from memory takes longer than any of its sums."""
        exits, results, last_entry = self.exits, self.results, self._last_entry or later[0].opened_at
        for trip in later:
            if (pnl := trip.pnl) > ZERO:
                self.wins.append(trip)
                self.win_holds.append(trip.hold)
                self.won += pnl
            elif pnl:
                self.losses.append(trip)
                self.loss_holds.append(trip.hold)
                self.loss_sizes.append(-pnl)
                self.lost -= pnl
            self.gross += trip.gross
            self.replayed += trip.replayed
            self.date_only |= trip.date_only
            if trip.notional:
                self.notionals[trip.size_class].append(trip.notional)
            if exits and trip.closed_at == exits[-1]:
                results[-1] += pnl
            else:
                exits.append(trip.closed_at)
                results.append(pnl)
            self.daily_pnl[trip.closed_on] += pnl
            self.daily_count[trip.closed_on] += 1
            if trip.opened_at > last_entry:
                last_entry = trip.opened_at
        self.trips += later
        self._last_entry = last_entry

    def gathered(self, pick: Pick[T]) -> list[T]:
        """What `pick` makes of all the round-trips. It is handed each of them once, in order.

        So its answer for one may rest on that one and on earlier exits, but not on a median, a total or prices.
        The list is the timeline's own: do not change it.
        """
        done, found = self._gathered.get(pick, (0, []))
        found += pick(self, self.trips[done:])
        self._gathered[pick] = len(self.trips), found
        return found
