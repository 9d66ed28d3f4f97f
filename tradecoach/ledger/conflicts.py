"""Fills and events on which two statements disagree. Neither says which is the correction, so the trader is told."""

from collections import defaultdict, deque
from collections.abc import Iterator, Sequence
from itertools import chain, islice
from typing import NamedTuple

from .activity import FILL, SIDE_NAMES, Activity, Kind, Precision
from .money import CENT, plain
from .pairing import Pair, days_apart, differ_by_id

_MOST_NAMED = 5
_MOST_TRIED = 20  # of the known fills of one size and time, since ids can rule out any number of them


class Conflict(NamedTuple):
    known: Activity
    stated: Activity
    counts_twice: bool  # no execution id ties the two together


def find(known: Sequence[Activity], source: Sequence[Activity], pairs: Sequence[Pair]) -> list[Conflict]:
    """`pairs` are the rows that count as one. Where a broker cancels a fill, it has said which one stands."""
    cancelled = {row.instrument for row in chain(known, source) if row.kind is Kind.CANCELLATION}
    paired = {row for pair in pairs for rows in pair for row in rows}
    old, new = ([row for row in rows if row not in paired] for rows in (known, source))
    fills = ([row for row in rows if row.kind is FILL] for rows in (old, new))
    found = chain(_restated(pairs), _repriced(*fills), _redated(old, new, known, source))
    return sorted((one for one in found if one.stated.instrument not in cancelled), key=lambda one: one.stated.line)


def _restated(pairs: Sequence[Pair]) -> Iterator[Conflict]:
    for (old, *older), (new, *newer) in pairs:
        if not (older or newer) and new.kind is FILL and new.execution_id and new.execution_id == old.execution_id:
            gap = (new.price * new.quantity - old.price * old.quantity) * new.instrument.multiplier
            if abs(gap) > CENT:
                yield Conflict(old, new, counts_twice=False)


def _repriced(old: list[Activity], new: list[Activity]) -> Iterator[Conflict]:
    """Each file has a fill that the other lacks, and the two differ in nothing but their price."""
    if not (old and new):
        return
    taken: set[Activity] = set()
    for step in sorted({row.precision for row in chain(old, new)}):
        waiting: dict[object, deque[Activity]] = defaultdict(deque)
        for row in old:
            if row.precision <= step and row not in taken:
                waiting[_all_but_price(row, step)].append(row)
        for row in new:
            if row.precision <= step and row not in taken:
                like = waiting.get(_all_but_price(row, step), deque())
                if twin := next((other for other in islice(like, _MOST_TRIED) if _may_be_one(other, row, step)), None):
                    like.remove(twin)
                    taken.update((twin, row))
                    yield Conflict(twin, row, counts_twice=True)


def _redated(
    old: list[Activity], new: list[Activity], known: Sequence[Activity], source: Sequence[Activity]
) -> Iterator[Conflict]:
    """A file passes over the day on which the other has an event, and has its like on a day nearby."""
    if twins := list(days_apart(old, new)):
        (first, last), (start, end) = ((min(r.day for r in rows), max(r.day for r in rows)) for rows in (known, source))
        for twin, row in twins:
            if start <= twin.day <= end or first <= row.day <= last:
                yield Conflict(twin, row, counts_twice=True)


def _all_but_price(row: Activity, step: Precision) -> object:
    when = row.day if step is Precision.DAY else row.time.timestamp() // step
    return row.instrument.key, row.side, row.quantity, when


def _may_be_one(old: Activity, new: Activity, step: Precision) -> bool:
    other_order = old.order_id and new.order_id and old.order_id != new.order_id
    return step in (old.precision, new.precision) and not (other_order or differ_by_id(old, new))


def in_words(found: Sequence[Conflict]) -> Iterator[str]:
    yield from map(_in_words, found[:_MOST_NAMED])
    if more := len(found[_MOST_NAMED:]):
        yield f"Another statement disagrees in such a way with {more:,} more of this file's rows."


def _in_words(conflict: Conflict) -> str:
    known, stated, counts_twice = conflict
    where = f"in {stated.instrument.label} on {stated.day}"
    if stated.kind is not FILL:
        return (
            f"Line {stated.line} has the {stated.kind} of {plain(stated.quantity)} {where}. Another statement has it "
            f"on {known.day} instead. Both count: if it happened once, delete one of them."
        )
    fill = f"Line {stated.line} has a {SIDE_NAMES[stated.side]} of {_figures(stated)} {where}."
    if counts_twice:
        when = "day" if known.date_only or stated.date_only else "time"
        return (
            f"{fill} Another statement has it at {plain(known.price)} instead, for the same {when}. "
            "Both count: if one corrects the other, delete the wrong one."
        )
    return (
        f"{fill} Another statement has that execution as {_figures(known)}. "
        "Only one of them counts: check the trade, and edit the fill if it is the wrong one."
    )


def _figures(row: Activity) -> str:
    return f"{plain(row.quantity)} at {plain(row.price)}"
