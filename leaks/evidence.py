"""The round-trips behind a leak's cost, as they are stored and as a page lists them."""

from collections.abc import Sequence
from decimal import Decimal
from heapq import nlargest

from tradecoach.ledger.money import CENT, whole_cents

from .detectors.base import Observation

_FEW = 1000  # up to this rank, a heap finds the largest sooner than a sort


def to_lines(observation: Observation) -> list[str]:
    """Pairs of "KEY CENTS", on one line, though `Ranking` reads any number. The cents add up to the cost as shown."""
    pairs: list[object] = [None] * (2 * len(observation.parts))
    pairs[::2], pairs[1::2] = [trip.key for trip in observation.trips], whole_cents(observation.parts)
    return [("%s %d " * len(observation.parts)) % tuple(pairs)]


class Ranking:
    """Stored evidence, the largest part first. Most scorings' evidence is never read, so it is ranked here."""

    def __init__(self, lines: Sequence[str]) -> None:
        words = " ".join(lines).split()
        self._keys, self._cents = words[::2], list(map(int, words[1::2]))

    def __len__(self) -> int:
        return len(self._keys)

    def __getitem__(self, ranks: slice) -> list[tuple[str, Decimal]]:
        places, cents, stop = range(len(self)), self._cents.__getitem__, ranks.indices(len(self))[1]
        order = nlargest(stop, places, key=cents) if stop <= _FEW else sorted(places, key=cents, reverse=True)
        return [(self._keys[at], cents(at) * CENT) for at in order[ranks]]
