"""Pairing assigned and exercised options with the shares or futures that they moved.

Brokers list the two on separate rows, sometimes on different days, so they are paired over the
whole history rather than within a file.
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import timedelta

from .activity import BUY, CLOSE, SELL, Activity, Kind
from .instruments import CALL

KINDS = frozenset({Kind.ASSIGNMENT, Kind.EXERCISE, Kind.DELIVERY})

# A Friday's assignment can be booked on the Tuesday after a holiday.
DAYS_APART = (0, 1, -1, 2, -2, 3, -3, 4, -4)


@dataclass(slots=True, eq=False)
class Exchange:
    """Options given up, and what was delivered for them. Either list can be empty."""

    options: list[Activity] = field(default_factory=list)
    deliveries: list[Activity] = field(default_factory=list)

    @property
    def closes_only(self) -> bool:
        return any(delivery.effect == CLOSE for delivery in self.deliveries)


def delivered_side(removal: Activity) -> int:
    """An exercised call and an assigned put bring shares in."""
    return BUY if (removal.instrument.right == CALL) == (removal.kind is Kind.EXERCISE) else SELL


def schedule(activities: list[Activity]) -> dict[Activity, list[Exchange]]:
    """The exchanges in a chronological history, under the activity after which each takes place.

    Those of one instant and underlying go together, the ones marked as closing last: a spread that
    finishes in the money closes shares that its other leg has only just opened. They also wait for
    their options' fills of that instant, which a date-only report can list after the shares.
    """
    rows = [activity for activity in activities if activity.kind in KINDS]
    if not rows:
        return {}
    paired: dict[Activity, Exchange] = {}
    _pair(rows, paired, lambda a: a.price if a.kind is Kind.DELIVERY else a.instrument.strike, DAYS_APART)
    _pair(rows, paired, lambda a: None, (0,))  # adjusted contracts deliver at another price
    place = {activity: index for index, activity in enumerate(activities)}
    last_fills = {(a.instrument.key, a.time): place[a] for a in activities if a.kind is Kind.FILL}
    batches: dict[object, list[Exchange]] = {}
    due: dict[object, int] = {}
    seen: set[Exchange] = set()
    for row in rows:
        exchange = paired.get(row) or (Exchange([], [row]) if row.kind is Kind.DELIVERY else Exchange([row]))
        if exchange not in seen:
            seen.add(exchange)
            batch = row.instrument.underlying, row.time
            batches.setdefault(batch, []).append(exchange)
            fills = [last_fills.get((option.instrument.key, row.time), 0) for option in exchange.options]
            due[batch] = max([due.get(batch, place[row]), *fills])
    return {activities[due[key]]: sorted(batch, key=lambda e: e.closes_only) for key, batch in batches.items()}


def _pair(
    rows: list[Activity],
    exchanges: dict[Activity, Exchange],
    price: Callable[[Activity], object],
    days_apart: tuple[int, ...],
) -> None:
    options: dict[tuple[object, ...], list[Activity]] = {}
    deliveries: dict[tuple[object, ...], list[Activity]] = {}
    for row in rows:
        if row not in exchanges:
            group, side = (deliveries, row.side) if row.kind is Kind.DELIVERY else (options, delivered_side(row))
            group.setdefault((row.instrument.underlying, side, price(row), row.day), []).append(row)
    for days in days_apart:
        for key, removed in list(options.items()):
            if delivered := deliveries.pop((*key[:-1], removed[0].day + timedelta(days)), None):
                del options[key]
                exchanges.update(dict.fromkeys(removed + delivered, Exchange(removed, delivered)))
