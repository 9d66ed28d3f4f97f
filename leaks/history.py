"""A book's closed round-trips, with the medians and averages that the detectors share."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from datetime import datetime
from decimal import Decimal
from functools import cached_property
from operator import attrgetter

from tradecoach.ledger.facts import TripFacts
from tradecoach.ledger.medians import median
from tradecoach.ledger.money import ZERO

from .paths import Path


class History:
    def __init__(self, trips: Iterable[TripFacts], paths: Mapping[str, Path] | None = None) -> None:
        self.paths = paths or {}  # by key, for those that bars cover
        self.trips = sorted(trips, key=attrgetter("closed_at", "opened_at", "key"))
        self.wins: list[TripFacts] = []
        self.losses: list[TripFacts] = []
        self.won = self.lost = ZERO  # both are positive amounts
        for trip in self.trips:
            if (pnl := trip.pnl) > ZERO:
                self.wins.append(trip)
                self.won += pnl
            elif pnl:
                self.losses.append(trip)
                self.lost -= pnl

    @property
    def average_win(self) -> Decimal:
        return self.won / len(self.wins)

    @property
    def average_loss(self) -> Decimal:
        return self.lost / len(self.losses)

    @cached_property
    def median_loss(self) -> Decimal:
        return -median([trip.pnl for trip in self.losses])

    @cached_property
    def exits(self) -> tuple[list[datetime], list[Decimal]]:
        """Each instant at which something closed, in order, and the P&L of all that closed then."""
        times: list[datetime] = []
        results: list[Decimal] = []
        for trip in self.trips:
            if times and trip.closed_at == times[-1]:
                results[-1] += trip.pnl
            else:
                times.append(trip.closed_at)
                results.append(trip.pnl)
        return times, results

    @cached_property
    def median_notionals(self) -> dict[str, Decimal]:
        """By size class, ignoring zeros."""
        notionals = defaultdict(list)
        for trip in self.trips:
            if trip.notional:
                notionals[trip.size_class].append(trip.notional)
        return {size_class: median(amounts) for size_class, amounts in notionals.items()}

    def median_notional(self, trip: TripFacts) -> Decimal:
        return self.median_notionals.get(trip.size_class, ZERO)

    def covered(self, trips: list[TripFacts]) -> list[tuple[TripFacts, Path]]:
        paths = self.paths
        return [(trip, paths[trip.key]) for trip in trips if trip.key in paths] if paths else []
