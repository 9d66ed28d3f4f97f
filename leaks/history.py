"""A book's closed round-trips, with the medians and averages that the detectors share."""

from collections.abc import Iterable, Mapping
from decimal import Decimal
from functools import cached_property

from tradecoach.ledger.facts import TripFacts
from tradecoach.ledger.medians import median
from tradecoach.ledger.money import ZERO

from .paths import Path
from .timeline import Timeline


class History:
    def __init__(
        self, trips: Iterable[TripFacts], paths: Mapping[str, Path] | None = None, timeline: Timeline | None = None
    ) -> None:
        """An earlier history's `timeline` saves work and changes no result. That history is then of no more use."""
        self.paths = paths or {}  # by key, for those that bars cover
        self.timeline = timeline = timeline or Timeline()
        timeline.follow(list(trips))
        self.trips, self.wins, self.losses = timeline.trips, timeline.wins, timeline.losses
        self.won, self.lost = timeline.won, timeline.lost  # positive amounts, as are the sizes
        self.loss_sizes = timeline.loss_sizes

    @property
    def average_win(self) -> Decimal:
        return self.won / len(self.wins)

    @property
    def average_loss(self) -> Decimal:
        return self.lost / len(self.losses)

    @cached_property
    def beyond_average_win(self) -> list[Decimal]:
        """For each of `losses`."""
        average_win = self.average_win
        return [loss - average_win for loss in self.loss_sizes]

    @cached_property
    def median_loss(self) -> Decimal:
        return median(self.loss_sizes)

    @cached_property
    def median_notionals(self) -> dict[str, Decimal]:
        """By size class, ignoring zeros."""
        return {size_class: median(amounts) for size_class, amounts in self.timeline.notionals.items()}

    def median_notional(self, trip: TripFacts) -> Decimal:
        return self.median_notionals.get(trip.size_class, ZERO)

    def covered(self, trips: list[TripFacts]) -> list[tuple[TripFacts, Path]]:
        paths = self.paths
        return [(trip, paths[trip.key]) for trip in trips if trip.key in paths] if paths else []
