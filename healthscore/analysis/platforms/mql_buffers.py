"""Where an MQL indicator's value for a bar depends on newer bars of the same timeframe."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from ..flow.variables import Key
from ..flow.windows import window
from ..tree import COMPARISONS, Node
from .mql import Mql
from .mql_reads import Read

MAX_LOOPS = 400
_SHORT_LOOK = 2  # bars; a custom indicator that is read further ahead is taken to be drawn ahead


class FutureRead(NamedTuple):
    write: Node
    node: Node
    only_drawn_late: bool  # a pivot, or a value written back onto an older bar


class BarLoop(NamedTuple):
    """The writes, arrows or labels that one loop makes at the same distance from its counter."""

    loop: Node
    counter: Key
    offset: float
    newest_first: bool | None
    writes: list[Node]


def bar_writes(mql: Mql) -> list[Node]:
    """Writes to buffers, and to working arrays that a buffer reads at its own bar."""
    if not mql.buffer_writes:
        return []
    indexes = [(node, mql.linear(node.kids[1])) for node in mql.nodes["index"] if node in mql.decisions]
    read = {mql.origin(node.kids[0]) for node, bar in indexes if bar and len(bar.terms) == 1 and not bar.offset}
    working = read - mql.buffers - {None}
    writes = [node for node in mql.nodes["assign"] if node.kids[0].kind == "index"]
    writes = [node for node in writes if mql.origin(node.kids[0].kids[0]) in working]
    return mql.buffer_writes + [node for node in writes if _follows_the_outer_loop(mql, node)]


def _follows_the_outer_loop(mql: Mql, write: Node) -> bool:
    """A nested loop counts something else than bars."""
    loops, index = list(mql.loops(write)), mql.linear(write.kids[0].kids[1])
    return len(loops) == 1 or bool(loops and index and any(mql.counts(loops[-1], key) for key in index.terms))


def bar_loops(mql: Mql) -> list[BarLoop]:
    places = [(write, write.kids[0].kids[1], _direction(mql, write)) for write in bar_writes(mql)]
    for arrow in mql.calls("ObjectCreate"):
        times = [read for kid in arrow.kids[3:] if (read := mql.reads.get(mql.resolve(kid))) and read.field == "time"]
        if times and not mql.on_another_period(times[0]) and (_is_an_arrow(arrow) or _is_a_label(mql, arrow)):
            places.append((arrow, times[0].position, times[0].newest_first))
    groups: defaultdict[tuple[Node, Key, float, bool | None], list[Node]] = defaultdict(list)
    for write, position, newest_first in places:
        bar = mql.linear(position)
        if bar and list(bar.terms.values()) == [1] and mql.live(write):
            key = next(iter(bar.terms))
            if loop := next((loop for loop in mql.loops_through_callers(write) if mql.counts(loop, key)), None):
                groups[loop, key, bar.offset, newest_first].append(write)
    return [BarLoop(*place, writes) for place, writes in list(groups.items())[:MAX_LOOPS]]


def _is_an_arrow(drawing: Node) -> bool:
    return any(kid.text.startswith("OBJ_ARROW") for kid in drawing.kids)


def _is_a_label(mql: Mql, drawing: Node) -> bool:
    """Text that a loop puts on a bar. Whether it appears is the signal, and its height is only layout."""
    return any(kid.text == "OBJ_TEXT" for kid in drawing.kids) and any(mql.loops(drawing))


def future_reads(mql: Mql) -> Iterator[FutureRead]:
    loops = bar_loops(mql)
    filled_by = {
        mql.origin(write.kids[0].kids[0]): bars
        for bars in reversed(loops)
        for write in bars.writes
        if write.kind == "assign" and not bars.offset and _is_made_of_its_bar(mql, bars, write)
    }
    for bars in loops:
        yield from _newer_prices(mql, bars)
        yield from _newer_values(mql, bars, filled_by)
        yield from _carried_backwards(mql, bars)


def _direction(mql: Mql, write: Node) -> bool | None:
    return mql.directions.get(mql.origin(write.kids[0].kids[0]), mql.usual_direction)


def _inputs(mql: Mql, bars: BarLoop, *, conditions: bool) -> list[Node]:
    """What one round of the loop makes its values from."""

    def is_outside(node: Node) -> bool:
        return node.scope is bars.loop.scope and not bars.loop.holds(node)

    ends = ("index", "function") if conditions else ("index", "function", "guard")
    helpers = {write.scope for write in bars.writes} - {bars.loop.scope}  # the conditions of their calls count too
    roots = [write for write in bars.writes if not _is_a_label(mql, write)] + [write.guard for write in bars.writes]
    fed = mql.reach(roots, stop=lambda node: (node.kind in ends and node not in helpers) or is_outside(node))
    inside = [node for node in fed if not is_outside(node)]
    return [node for node in inside if not _leaves_a_sum(node)] if _runs_backwards(mql, bars) else inside


def _leaves_a_sum(node: Node) -> bool:
    """A window that slides towards older bars takes the newer bar out: `sum += Close[i + 8] - Close[i - 1]`."""
    holder = node.parent
    is_taken_out = holder.text == "-=" or (holder.text, holder.parent.text) == ("-", "+=")
    return is_taken_out and holder.kids[-1] is node and sum(outer.kind == "loop" for outer in node.ancestors()) == 1


def _newer_prices(mql: Mql, bars: BarLoop) -> Iterator[FutureRead]:
    newest_first = bars.newest_first
    ahead: dict[Read, tuple[float, float]] = {}  # how many bars newer each read is, at least and at most
    for node in _inputs(mql, bars, conditions=True):
        read = mql.reads.get(node)
        if read is None or read.field in ("time", "displaced") or mql.on_another_period(read):
            continue
        is_comparable = read.newest_first == newest_first or mql.is_library
        if is_comparable and (span := window(mql, read.position, bars.counter)):
            least, most = (end + read.lag - bars.offset for end in span)
            least, most = (-most, -least) if read.newest_first else (least, most)
            delay = _counts_from_the_next_round(mql, node, bars)
            ahead[read] = (least - delay, most - delay)
    behind = {read.field for read, (least, _) in ahead.items() if least < 0}
    written_back = bars.offset if newest_first else -bars.offset
    for read, (_, most) in ahead.items():
        # Reads on both sides of a bar include a newer one, whichever way the array runs.
        is_certain = (read.direction_known and read.newest_first == newest_first) or read.field in behind
        if most > 0 and is_certain and not (read.node.text == "iCustom" and most > _SHORT_LOOK):
            is_pivot = (read.field in behind or read.is_search) and _is_pivot_test(mql, read)
            yield FutureRead(bars.writes[0], read.node, is_pivot or most <= written_back)


def _counts_from_the_next_round(mql: Mql, read: Node, bars: BarLoop) -> bool:
    """A read that follows the writes, in a loop from old bars to new ones, reaches only the newer bar's value."""
    is_last = all(write.scope is read.scope is bars.loop.scope and write.end < read.order for write in bars.writes)
    return is_last and all(next(mql.loops(write)) is bars.loop for write in bars.writes) and _runs_forwards(mql, bars)


def _is_pivot_test(mql: Mql, read: Read) -> bool:
    """Whether a high or a low is only compared with others of its kind."""
    holder, uses = read.node.parent, [read.node]
    if holder.kind == "assign" and holder.kids[0].kind == "name":
        uses = [
            use
            for use in mql.mentions(holder.kids[0].text)
            if holder in mql.definitions(use) and use.parent is not holder
        ]
    sides = [mql.reads.get(mql.resolve(side)) for use in uses for side in use.parent.kids]
    compared = all(use.parent.text in COMPARISONS for use in uses)
    return compared and read.field in ("high", "low") and all(not side or side.field == read.field for side in sides)


def _is_made_of_its_bar(mql: Mql, bars: BarLoop, write: Node) -> bool:
    reads = [mql.reads.get(node) for node in _inputs(mql, bars._replace(writes=[write]), conditions=False)]
    aligned = [read for read in reads if read and read.moves and read.newest_first == bars.newest_first]
    return any(0 in (window(mql, read.position, bars.counter) or ()) for read in aligned if not read.lag)


def _newer_values(mql: Mql, bars: BarLoop, filled_by: dict[Key | None, BarLoop]) -> Iterator[FutureRead]:
    """Reads of a newer bar in an array that the file has already filled from that bar's prices."""
    newest_first = bars.newest_first
    ahead: dict[Node, tuple[float, float]] = {}
    for node in _inputs(mql, bars, conditions=True) if newest_first is not None and not mql.is_library else ():
        is_average = node.kind == "call" and node.text.endswith("OnArray") and len(node.kids) > 3
        if not is_average and (node.kind != "index" or node in mql.reads or node.is_written):
            continue
        source = filled_by.get(mql.origin(node.kids[1 if is_average else 0]))
        if source is None or source.newest_first != newest_first:
            continue
        is_filled = _runs_backwards(mql, bars) if source.loop is bars.loop else source.loop.end < bars.loop.order
        if is_filled and (span := window(mql, node.kids[-1], bars.counter)):
            ahead[node] = (-span[1], -span[0]) if newest_first else span
    own = -bars.offset if newest_first else bars.offset
    is_two_sided = any(least < own for least, _ in ahead.values())
    for node, (_, most) in ahead.items():
        if most > max(own, 0) and not any(kid.text == "EMPTY_VALUE" for kid in node.parent.kids):
            yield FutureRead(bars.writes[0], node, is_two_sided and node.parent.text in COMPARISONS)


def _runs_backwards(mql: Mql, bars: BarLoop) -> bool:
    """Whether the loop goes from new bars to old ones."""
    return _steps(mql, bars) == ["+=" if bars.newest_first else "-="]


def _runs_forwards(mql: Mql, bars: BarLoop) -> bool:
    return _steps(mql, bars) == ["-=" if bars.newest_first else "+="]


def _steps(mql: Mql, bars: BarLoop) -> list[str]:
    """How the loop changes its counter. Empty where the arrays' direction is unknown."""
    is_known = bars.newest_first is not None and not mql.is_library
    statements = [*bars.loop.kids[2].kids, *bars.loop.kids[3].kids] if is_known else []
    return [step.text for step in statements if step.kind == "assign" and mql.key(step.kids[0]) == bars.counter]


def _carried_backwards(mql: Mql, bars: BarLoop) -> Iterator[FutureRead]:
    """A smoothed value in a loop that runs from new bars to old ones: its "previous" value is the newer bar's."""
    for node in _inputs(mql, bars, conditions=False) if _runs_backwards(mql, bars) else ():
        is_weighted = node.parent.text == "*" or (node.parent.text == "-" and node.parent.parent.text == "*")
        if node.kind == "name" and is_weighted and node.scope is bars.loop.scope:
            inside = [found for found in mql.definitions(node) if bars.loop.holds(found)]
            is_carried = inside and all(found.end >= node.order and found.text == "=" for found in inside)
            if is_carried and next(mql.loops(node)) is bars.loop and mql.age.found(*(f.kids[1] for f in inside)):
                yield FutureRead(bars.writes[0], node, False)
