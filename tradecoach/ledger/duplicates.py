"""Counting overlapping statements once, by exact rules and whatever the order they came in."""

from collections import Counter, defaultdict, deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from datetime import date, timedelta
from decimal import Decimal
from itertools import chain
from typing import NamedTuple

from .activity import FILL, OPEN, Activity, Kind, Precision, chronological
from .money import CENT, ZERO, total
from .notes import combine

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


def _contest(sources: Sequence[Source]) -> Callable[[Activity], bool]:
    """Only a row within a day of another statement, with such a row's id, or of a shared order can have a twin."""
    reach = Counter(near for rows in sources for near in {d + by for d in {row.day for row in rows} for by in _AROUND})
    days = {day for day, statements in reach.items() if statements > 1}
    close = [row for rows in sources for row in rows if row.day in days]
    ids = {name for row in close for name in (row.order_id, row.execution_id, row.position_id) if name}
    orders = Counter(chain.from_iterable({row.order_id for row in rows} for rows in sources))
    ids.update(order for order, statements in orders.items() if order and statements > 1)
    return lambda row: row.day in days or row.order_id in ids or row.execution_id in ids or row.position_id in ids


def already_known(known: Source, source: Source) -> set[Activity]:
    """The rows of `source` that `known` already accounts for."""
    held = _by_instrument(known)
    return {
        row
        for key, rows in _by_instrument(source).items()
        for _, new in _overlap(held.get(key, []), rows)
        for row in new
    }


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
            times[_identity(row), row.time.second, row.time.minute % 15, row.day].add(row.time)
    shifts: Counter[timedelta] = Counter()
    for row in fresh:
        for day in (row.day - _DAY, row.day, row.day + _DAY):
            similar = times.get((_identity(row), row.time.second, row.time.minute % 15, day), ())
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
        days = {row.day + offset for row in rows for offset in _AROUND}
        days.update(*(self._orders.get(row.order_id, ()) for row in rows))
        near = sorted((row for day in days for row in self._days.get(day, ())), key=chronological)
        for row in rows:
            self._days[row.day][row] = None
            if row.order_id:
                self._orders[row.order_id].add(row.day)
        for old, new in _overlap(near, rows):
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
    return *richness, row.sequence, row.run, row.cost, row.order_id, row.time, row.quantity, row.price


def _group_rank(rows: list[Activity]) -> tuple[object, ...]:
    """A position's entry as finally booked comes first. Costs outrank detail: they change the figures."""
    first = rows[0]
    final = bool(first.position_id and first.effect and first.kind is FILL)
    return final, -first.precision, any(row.cost for row in rows), len(rows), _rank(first)


def _source_rank(rows: list[Activity]) -> tuple[object, ...]:
    """A source with both kinds of id goes early, since it ties together those that have one kind each."""
    both_ids = any(row.execution_id and row.order_id for row in rows)
    return -min(row.precision for row in rows), both_ids, len(rows), [(_rank(row), row.note or ()) for row in rows]


def _identity(row: Activity) -> tuple[object, ...]:
    if row.kind is Kind.SPLIT:
        return row.kind, row.instrument.key, row.target_quantity / row.quantity
    return row.kind, row.instrument.key, row.side, row.quantity, row.price


def _precision(row: Activity) -> Precision:
    """Brokers book one event at different hours in different reports, so events compare by day."""
    return row.precision if row.kind is FILL else Precision.DAY


def _differ_by_id(one: Activity, other: Activity) -> bool:
    """Ids read `scheme:number`. Only those of one scheme can tell two executions apart; failing them, positions do."""
    scheme = one.execution_id.partition(":")[0]
    if scheme and scheme == other.execution_id.partition(":")[0]:
        return one.execution_id != other.execution_id
    return bool(one.position_id and other.position_id) and one.position_id != other.position_id


_Pair = tuple[list[Activity], list[Activity]]
_Key = Callable[[Activity], object]

# Each way for two rows to be one, surest first, with the precision that at least one of them must have.
_RULES: list[tuple[_Key, Precision | None]] = [
    (lambda row: row.execution_id and (row.execution_id, row.kind, row.side), None),
    (lambda row: row.position_id and row.effect == OPEN and row.position_id, None),
    (lambda row: (_identity(row), row.time, row.precision), None),
    (lambda row: (_identity(row), row.time.replace(microsecond=0)), Precision.SECOND),
    (lambda row: (_identity(row), row.time.replace(second=0, microsecond=0)), Precision.MINUTE),
    (lambda row: (_identity(row), row.day), Precision.DAY),
]


def _marks(rows: list[Activity]) -> set[object]:
    """Under every rule, two rows that are one share a day, a minute or an id."""
    marks = ((row.day, row.time.timestamp() // 60, row.order_id, row.execution_id, row.position_id) for row in rows)
    return set(chain.from_iterable(marks)) - {""}


def _overlap(known: list[Activity], rows: list[Activity]) -> list[_Pair]:
    """Pair rows with known ones. Each is used once, so twins count as often as either side has them."""
    pairs: list[_Pair] = []
    if not known or not rows or _marks(known).isdisjoint(_marks(rows)):
        return pairs
    old, new = dict.fromkeys(known), dict.fromkeys(rows)

    def claim(found: Iterable[_Pair]) -> None:
        for pair in list(found):
            pairs.append(pair)
            for side, group in zip((old, new), pair, strict=True):
                for row in group:
                    del side[row]

    for key, precision in _RULES:
        if old and new:
            claim(_alike([row for row in old if precision in (None, _precision(row))], new, key))
        if old and new and precision:
            claim(_alike(old, [row for row in new if _precision(row) is precision], key))
    for key in (_order, _instant):
        if old and new:
            claim(_equal_totals(old, new, key))
    if old and new:
        claim(([order], parts) for order, parts in _sums(old, new))
        claim((parts, [order]) for order, parts in _sums(new, old))
    return pairs


def _alike(known: Iterable[Activity], rows: Iterable[Activity], key: _Key) -> Iterator[_Pair]:
    waiting: dict[object, deque[Activity]] = defaultdict(deque)
    for row in known:
        if value := key(row):
            waiting[value].append(row)
    for row in rows:
        candidates = waiting.get(key(row), deque())
        if twin := next((other for other in candidates if not _differ_by_id(row, other)), None):
            candidates.remove(twin)
            yield [twin], [row]


def _order(row: Activity) -> object:
    """An order id holds across time zones, which one broker's reports do not always share."""
    return row.order_id and (row.order_id, row.kind, row.side)


def _instant(row: Activity) -> object:
    """A report of paired trades cuts a fill into a slice for each fill that it is paired with."""
    return _precision(row) is not Precision.DAY and (row.time, row.side, row.price, row.position_id)


def _equal_totals(known: Iterable[Activity], rows: Iterable[Activity], key: _Key) -> Iterator[_Pair]:
    """The same quantity and value under one key, where just one side names its executions."""
    groups: dict[object, _Pair] = defaultdict(lambda: ([], []))
    for side, source in enumerate((known, rows)):
        for row in source:
            if value := key(row):
                groups[value][side].append(row)
    for old, new in groups.values():
        if (
            any(row.execution_id for row in old) != any(row.execution_id for row in new)
            and total(row.quantity for row in old) == total(row.quantity for row in new)
            and _same_value(old, new)
        ):
            yield old, new


def _same_value(one: list[Activity], other: list[Activity]) -> bool:
    gap = total(row.value for row in one) - total(row.value for row in other)
    return abs(gap) <= CENT * max(len(one), len(other))


def _sums(orders: Iterable[Activity], executions: Iterable[Activity]) -> Iterator[tuple[Activity, list[Activity]]]:
    """Each order-level row with the executions that add up to it: of one order id, else consecutive ones."""
    pools: dict[object, dict[Activity, None]] = defaultdict(dict)
    for row in executions:
        pools[row.kind, row.side, row.day][row] = None
    for order in orders:
        pool = pools.get((order.kind, order.side, order.day))
        if pool and not order.execution_id and (parts := _parts_of(order, list(pool))):
            for part in parts:
                del pool[part]
            yield order, parts


def _parts_of(order: Activity, pool: list[Activity]) -> list[Activity] | None:
    """An order bears the time of its first execution, or of its last."""
    return _run_from(order, pool) or (None if order.date_only else _run_from(order, pool[::-1]))


def _run_from(order: Activity, pool: list[Activity]) -> list[Activity] | None:
    for index, first in enumerate(pool):
        if first.quantity >= order.quantity or not _same_time(order, first):
            continue
        parts, quantity = [], order.quantity
        for row in pool[index:]:
            if quantity > 0 and row.order_id == first.order_id:
                parts.append(row)
                quantity -= row.quantity
        if not quantity and _same_value(parts, [order]):
            return parts
    return None


def _same_time(one: Activity, other: Activity) -> bool:
    step = max(_precision(one), _precision(other))
    return step is Precision.DAY or one.time.timestamp() // step == other.time.timestamp() // step
