"""Counting overlapping statements once, by exact rules and whatever the order they came in."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from datetime import date, timedelta
from decimal import Decimal
from itertools import chain
from typing import NamedTuple

from msgspec.structs import replace

from .activity import FILL, OPEN, Activity, chronological
from .money import ZERO, total
from .notes import combine
from .pairing import BOOKING_DAYS, LOOSELY_DATED, Pair, identity, overlap

Source = Sequence[Activity]  # what one file holds for one account

_DAY = timedelta(days=1)
_AROUND = (-_DAY, timedelta(0), _DAY)
_WIDEST_SHIFT = timedelta(hours=18)


@dataclass(slots=True)
class Merged:
    activities: list[Activity] = field(default_factory=list)
    # Each row that was dropped, with the row that stands for it.
    duplicates: dict[Activity, Activity] = field(default_factory=dict)


class Shifted(NamedTuple):
    """Fills that equal known ones but for the same number of hours: most likely another time zone."""

    by: timedelta
    fills: int

    @property
    def hours(self) -> float:
        return self.by / timedelta(hours=1)


def merge(sources: Sequence[Source]) -> Merged:
    """One account's history from all of its statements."""
    if len(sources) == 1:
        return Merged(list(sources[0]))
    merged, is_contested = Merged(), _contest(sources)
    by_instrument: dict[str, list[list[Activity]]] = defaultdict(list)
    for source in sources:
        contested: list[Activity] = []
        for row in source:
            (contested if is_contested(row) else merged.activities).append(row)
        for key, rows in _by_instrument(contested).items():
            by_instrument[key].append(rows)
    for parts in by_instrument.values():
        history = _History()
        for rows in sorted(parts, key=_source_rank, reverse=True):
            history.add(rows)
        history.finish(merged)
    return merged


def days_around(rows: Source) -> set[date]:
    """The days on which another statement can have these rows: in another time zone, or as it booked an event."""
    days = {day + by for day in {row.day for row in rows} for by in _AROUND}
    return days | {day + by for day in {row.day for row in rows if row.kind in LOOSELY_DATED} for by in BOOKING_DAYS}


def _contest(sources: Sequence[Source]) -> Callable[[Activity], bool]:
    """Only a row within a day of another statement, with such a row's id, or of a shared order can have a twin."""
    reach = Counter(near for rows in sources for near in days_around(rows))
    days = {day for day, statements in reach.items() if statements > 1}
    close = [row for rows in sources for row in rows if row.day in days]
    ids = {name for row in close for name in (row.order_id, row.execution_id, row.position_id) if name}
    orders = Counter(chain.from_iterable({row.order_id for row in rows} for rows in sources))
    ids.update(order for order, statements in orders.items() if order and statements > 1)
    return lambda row: row.day in days or row.order_id in ids or row.execution_id in ids or row.position_id in ids


def already_known(known: Source, source: Source) -> set[Activity]:
    """The rows of `source` that `known` already accounts for."""
    return {row for _, new in shared(known, source) for row in new}


def shared(known: Source, source: Source) -> list[Pair]:
    """Each is some rows of `known`, and the rows of `source` that are the same fill or event."""
    held = _by_instrument(known)
    return [pair for key, rows in _by_instrument(source).items() for pair in overlap(held.get(key, []), rows)]


def shifted_overlap(known: Source, source: Source) -> Shifted | None:
    """The shift, in quarters of an hour, that would make most of the overlapping fills duplicates."""
    if not source:
        return None
    first, last = min(row.day for row in source) - _DAY, max(row.day for row in source) + _DAY
    known = [row for row in known if first <= row.day <= last]
    if not known:
        return None
    first, last = min(row.day for row in known) - _DAY, max(row.day for row in known) + _DAY
    matched = already_known(known, [row for row in source if first <= row.day <= last])
    fresh = [row for row in source if row.kind is FILL and not row.date_only and row not in matched]
    needed, fresh = min(2, len(fresh)), [row for row in fresh if first <= row.day <= last]
    times = defaultdict(set)
    for row in known:
        if row.kind is FILL and not row.date_only:
            times[identity(row), row.time.second, row.time.minute % 15, row.day].add(row.time)
    shifts: Counter[timedelta] = Counter()
    for row in fresh:
        for day in (row.day - _DAY, row.day, row.day + _DAY):
            similar = times.get((identity(row), row.time.second, row.time.minute % 15, day), ())
            shifts.update(row.time - t for t in similar if timedelta(0) < abs(row.time - t) <= _WIDEST_SHIFT)
    if not shifts:
        return None
    shift, count = max(shifts.items(), key=lambda item: (item[1], -abs(item[0])))
    start, end = min(row.time for row in known), max(row.time for row in known)
    overlapping = sum(start <= row.time - shift <= end for row in [*fresh, *matched])
    return Shifted(shift, count) if count >= needed and 2 * count > overlapping else None


class _History:
    """One instrument's rows so far, by day, so that a daily statement meets only its neighbours."""

    def __init__(self) -> None:
        self._days: dict[date, dict[Activity, None]] = defaultdict(dict)
        self._orders: dict[str, set[date]] = defaultdict(set)  # an order can take weeks to fill
        self._beaten: dict[Activity, list[Activity]] = {}
        self._costs: dict[Activity, tuple[Decimal, Decimal]] = {}  # commission and fees that only a duplicate gives

    def add(self, rows: list[Activity]) -> None:
        days = days_around(rows)
        days.update(*(self._orders.get(row.order_id, ()) for row in rows))
        near = sorted((row for day in days for row in self._days.get(day, ())), key=chronological)
        for row in rows:
            self._days[row.day][row] = None
            if row.order_id:
                self._orders[row.order_id].add(row.day)
        for old, new in overlap(near, rows):
            winners, losers = (new, old) if _group_rank(new) > _group_rank(old) else (old, new)
            if not any(row.cost or row in self._costs for row in winners):
                commissions, fees = zip(*(self._costs.get(r, (r.commission, r.fees)) for r in losers), strict=True)
                if total(commissions) or total(fees):
                    self._costs[winners[0]] = total(commissions), total(fees)
                    self._costs.update(dict.fromkeys(winners[1:], (ZERO, ZERO)))
            for loser in losers:
                del self._days[loser.day][loser]
                self._beaten.setdefault(winners[0], []).extend([loser, *self._beaten.pop(loser, ())])

    def finish(self, merged: Merged) -> None:
        for rows in self._days.values():
            for row in rows:
                beaten = self._beaten.get(row, [])
                note = combine(same.note for same in [row, *beaten])
                winner = row if note == row.note else replace(row, note=note)
                if costs := self._costs.get(row):
                    winner = replace(winner, commission=costs[0], fees=costs[1], lacks_costs=False)
                merged.activities.append(winner)
                merged.duplicates.update(dict.fromkeys(beaten, winner))


def _by_instrument(source: Source) -> dict[str, list[Activity]]:
    groups = defaultdict(list)
    for row in sorted(source, key=chronological):
        groups[row.instrument.key].append(row)
    return groups


def _rank(row: Activity) -> tuple[object, ...]:
    """Richer rows rank higher. The later terms only make the choice the same every time."""
    richness = -row.precision, bool(row.execution_id), bool(row.order_id), bool(row.cost), bool(row.effect)
    opens = row.effect == OPEN  # a file that stops before a short's cover can take the sale for a close
    return *richness, opens, row.sequence, row.run, row.cost, row.order_id, row.time, row.quantity, row.price


def _group_rank(rows: list[Activity]) -> tuple[object, ...]:
    """A position's entry as finally booked comes first. Costs outrank detail: they change the figures."""
    first = rows[0]
    final = bool(first.position_id and first.effect and first.kind is FILL)
    return final, -first.precision, any(row.cost for row in rows), len(rows), _rank(first)


def _source_rank(rows: list[Activity]) -> tuple[object, ...]:
    """A source with both kinds of id goes early, since it ties together those that have one kind each."""
    both_ids = any(row.execution_id and row.order_id for row in rows)
    return -min(row.precision for row in rows), both_ids, len(rows), [(_rank(row), row.note or ()) for row in rows]
