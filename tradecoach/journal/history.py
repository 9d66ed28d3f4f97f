"""An account's history as the ledger takes it: each fill once, with the user's edits and estimated fees on top."""

from collections import defaultdict
from collections.abc import Mapping
from datetime import timedelta

from msgspec.structs import replace

from tradecoach.ledger import fees
from tradecoach.ledger.activity import CLOSE, FILL, Activity, Kind
from tradecoach.ledger.duplicates import Merged, already_known, merge
from tradecoach.ledger.money import total

from .models import Account
from .rows import Stored, give_keys

SUPPLIED_LOT = "lot:"  # begins the execution id of a lot that the user gave for missing history
_FROM_MEMORY = timedelta(days=30)  # how far off such a lot's date may be
_SAME_SPLIT = timedelta(days=366)
_MOST_TWINS = 100


def resolve(account: Account, stored: Stored) -> Merged:
    merged = merge(list(stored.sources.values()))
    if stored.voids or stored.typed:
        overlay = _Overlay(account, merged, stored)
        for source, void in stored.voids.items():
            overlay.take_out(source, void, stored.replacements.get(source))
        for source, rows in stored.typed.items():
            overlay.put_in(source, rows)
    if estimates := fees.estimates(merged.activities, account.fee_schedule):
        typed = {row for rows in stored.typed.values() for row in rows}
        free = {same for row, same in merged.duplicates.items() if not (row.lacks_costs or row.cost or row in typed)}
        _substitute(merged, {row: priced for row, priced in estimates.items() if row not in free}, keep_keys=False)
    return merged


class _Overlay:
    """The user's changes. What they typed is extra to what they could see, and gives way to a later statement."""

    def __init__(self, account: Account, merged: Merged, stored: Stored) -> None:
        self._account = account
        self._merged = merged
        self._source = {row.key: source for source, rows in reversed(stored.sources.items()) for row in rows}
        self._first_seen = {row: self._source[row.key] for row in merged.activities}
        for duplicate, winner in merged.duplicates.items():
            self._first_seen[winner] = min(self._first_seen[winner], self._source[duplicate.key])
        self._stated: dict[str, dict[Activity, None]] = defaultdict(dict)  # by instrument, and not yet claimed
        for row in merged.activities:
            self._stated[row.instrument.key][row] = None

    def take_out(self, source: int, void: Activity, replacement: Activity | None) -> None:
        """The row itself, or whatever stands for it in another statement."""
        self._unfold(void)
        near = list(self._stated[void.instrument.key])
        taken = [row for row in near if row.key == void.key][:1] or self._standing_for(void, near)
        if self._claim(taken) and replacement:
            corrected = self._claim(list(already_known([replacement], self._later(source, replacement))))
            replacement = corrected[0] if corrected else replacement
        _substitute(self._merged, dict.fromkeys(taken, replacement), keep_keys=True)

    def put_in(self, source: int, rows: list[Activity]) -> None:
        """`rows` are one fill or event, or a split with the options that it rescales."""
        first = next((row for row in rows if row.kind is Kind.SPLIT), rows[0])
        if first.kind is Kind.SPLIT:
            stated = self._reported_split(first)
        else:
            later = self._later(source, first)
            stated = list(already_known([first], later)) or self._real_lots(first, later)
        if self._claim(stated):
            self._merged.duplicates[first] = stated[0]
        else:
            self._merged.activities += rows

    def _standing_for(self, void: Activity, unclaimed: list[Activity]) -> list[Activity]:
        """The second of two identical fills is the second in any statement, and is absent from one that has one."""
        twins = _twins_up_to(self._account, void)
        if len(twins) == 1:
            return list(already_known(twins, unclaimed))
        every = [row for row in self._first_seen if row.instrument.key == void.instrument.key]
        found = already_known(twins, every) - already_known(twins[:-1], every)
        same = [row for row in unclaimed if row in found]
        return same if total(row.quantity for row in same) == void.quantity else []

    def _claim(self, rows: list[Activity]) -> list[Activity]:
        for row in rows:
            self._stated[row.instrument.key].pop(row, None)
        return rows

    def _later(self, source: int, like: Activity) -> list[Activity]:
        return [row for row in self._stated[like.instrument.key] if self._first_seen.get(row, 0) > source]

    def _unfold(self, void: Activity) -> None:
        """Where an order-level row won over the voided execution, its executions stand again."""
        duplicates = self._merged.duplicates
        order = next((winner for row, winner in duplicates.items() if row.key == void.key), None)
        if order and order.quantity > void.quantity and self._claim([order]):
            source = self._source[void.key]
            parts = {
                row.key: row for row, w in duplicates.items() if w is order and self._source.get(row.key) == source
            }
            self._merged.activities = [row for row in self._merged.activities if row is not order] + [*parts.values()]
            self._merged.duplicates = {row: winner for row, winner in duplicates.items() if winner is not order}
            self._stated[void.instrument.key].update(dict.fromkeys(parts.values()))

    def _real_lots(self, lot: Activity, later: list[Activity]) -> list[Activity]:
        opening = [row for row in later if row.side == lot.side and row.effect != CLOSE]
        near = [row for row in opening if abs(row.day - lot.day) <= _FROM_MEMORY]
        is_covered = lot.execution_id.startswith(SUPPLIED_LOT) and total(row.quantity for row in near) >= lot.quantity
        return near if is_covered else []

    def _reported_split(self, split: Activity) -> list[Activity]:
        """On any day, as long as no fill comes between the two."""
        rows = self._stated[split.instrument.key]
        for row in rows:
            first, last = sorted((row.day, split.day))
            is_split = row.kind in (Kind.SPLIT, Kind.SPLIT_SHARES) and last - first <= _SAME_SPLIT
            if is_split and not any(fill.kind is FILL and first < fill.day < last for fill in rows):
                return [row]
        return []


def _twins_up_to(account: Account, row: Activity) -> list[Activity]:
    """A copy for the row and for each identical one before it in its file. Only its key tells how many those were."""
    for most in (1, _MOST_TWINS):
        copies = [replace(row, key="") for _ in range(most)]
        give_keys(account, copies)
        for count, copy in enumerate(copies, start=1):
            if copy.key == row.key:
                return copies[:count]
    return [row]


def _substitute(merged: Merged, changes: Mapping[Activity, Activity | None], *, keep_keys: bool) -> None:
    """With `keep_keys`, a replaced row counts as a duplicate of its replacement, so its key still finds the trade."""
    if not changes:
        return
    kept = dict.fromkeys(changes.get(row, row) for row in merged.activities)
    merged.activities = [row for row in kept if row]
    duplicates = merged.duplicates | ({row: row for row in changes} if keep_keys else {})
    merged.duplicates = {row: now for row, winner in duplicates.items() if (now := changes.get(winner, winner))}
