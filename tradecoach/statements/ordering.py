"""Putting a file's rows in the order they happened, and numbering those that share an instant."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from datetime import date, datetime
from itertools import pairwise
from operator import attrgetter

from tradecoach.ledger.activity import DAY, FILL, Activity, Kind


def put_in_order(ordered: list[Activity], repeated_hour: Mapping[datetime, datetime]) -> list[Activity]:
    """`ordered` is in the file's order, turned to run forwards."""
    if repeated_hour:
        _unfold(ordered, repeated_hour)
    if dated := {row.account for row in ordered if row.precision is DAY}:
        accounts = defaultdict(list)
        for row in ordered:
            accounts[row.account].append(row)
        for account in dated:
            _place_dates_among_times(accounts[account])
    ordered.sort(key=attrgetter("time"))
    previous: dict[str, Activity] = {}
    for row in ordered:
        before = previous.get(row.account)
        if before is not None and before.time == row.time:
            row.sequence = before.sequence + 1
            if row.date_only:
                row.run = before.run + (not _same_order(before, row))
        previous[row.account] = row
    return ordered


def _unfold(rows: list[Activity], repeated_hour: Mapping[datetime, datetime]) -> None:
    """When the clocks go back an hour comes twice. The second starts where the file's times step backwards."""
    latest: dict[tuple[str, date], datetime] = {}
    for row in rows:
        if row.time in repeated_hour and not row.date_only:
            if row.time < latest.get((row.account, row.day), row.time):
                row.time = repeated_hour[row.time]
            latest[row.account, row.day] = row.time


def _steps(rows: Iterable[Activity]) -> tuple[int, int]:
    forward = backward = 0
    for one, other in pairwise(rows):
        timed = one.precision is not DAY and other.precision is not DAY
        earlier, later = (one.time, other.time) if timed else (one.day, other.day)
        if earlier < later:
            forward += 1
        elif earlier > later:
            backward += 1
    return forward, backward


def direction(rows: list[Activity]) -> int:
    """1 for oldest first, -1 for newest first, 0 if nothing shows. A file sorted by symbol shows it in each."""
    forward, backward = _steps(rows)
    if forward and backward:
        groups = defaultdict(list)
        for row in rows:
            groups[row.account, row.instrument.key].append(row)
        if within := sum(ahead - back for ahead, back in map(_steps, groups.values())):
            return 1 if within > 0 else -1
    return (forward > backward) - (forward < backward)


def _place_dates_among_times(rows: list[Activity]) -> None:
    """On a day with timed fills, a split without a time comes before them and other such events after."""
    undated = [row for row in rows if row.precision is DAY]
    if len(undated) in (0, len(rows)):
        return
    latest: dict[tuple[str, date], datetime] = {}
    for row in rows:  # a fill stays after the row above it
        key = row.instrument.key, row.day
        if row.kind is FILL and row.precision is DAY:
            row.time = max(row.time, latest.get(key, row.time))
        latest[key] = row.time
    times: dict[date, list[datetime]] = defaultdict(list)
    for row in rows:
        if not row.date_only:
            times[row.day].append(row.time)
    for row in undated:
        if row.kind is not FILL and (day := times.get(row.day)):
            early = row.kind in (Kind.SPLIT, Kind.SPLIT_SHARES, Kind.SYMBOL_CHANGE)
            row.time = min(day) - datetime.resolution if early else max(day) + datetime.resolution


def _same_order(before: Activity, row: Activity) -> bool:
    """Without times, an order is a run of rows: one instrument and side, or the legs of a spread."""
    if before.kind is not Kind.FILL or row.kind is not Kind.FILL:
        return False
    one, other = before.instrument, row.instrument
    if one.key == other.key:
        return before.side == row.side
    return one.is_option and other.is_option and one.underlying == other.underlying and before.effect == row.effect
