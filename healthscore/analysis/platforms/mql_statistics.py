"""Where an MQL indicator measures each bar against a figure that is taken at the chart's newest bar."""

from collections.abc import Iterator

from ..flow.windows import ends
from ..tree import Node
from .mql import Mql
from .mql_buffers import BarLoop, bar_loops


def chart_statistics(mql: Mql) -> Iterator[Node]:
    """A flat level that is drawn across the chart is none: the value must also differ from bar to bar."""

    def is_a_series(node: Node) -> bool:
        return node.kind == "index" and mql.origin(node.kids[0]) in mql.buffers

    for bars in bar_loops(mql):
        for write in [write for write in bars.writes[:32] if write.kind == "assign"]:
            made_of = mql.reach(
                [write.kids[1]], stop=lambda node: node.kind in ("function", "guard") or is_a_series(node)
            )
            if any(_reads_its_own_bar(mql, node, bars) for node in made_of):
                yield from (node for node in made_of if _is_the_extreme(mql, node) or _is_the_newest(mql, node, bars))
            if any(_differs_by_bar(mql, node, bars) for node in made_of):
                yield from (node for node in made_of if _sums(mql, node, bars))


def _differs_by_bar(mql: Mql, node: Node, bars: BarLoop) -> bool:
    """Whether the node is the loop's counter, or a price or time that is read at it."""
    read = mql.reads.get(node)
    parts = read.position.walk() if read else [node]
    return bars.loop.kids[3].holds(node) and any(mql.key(part) == bars.counter for part in parts)


def _is_the_newest(mql: Mql, node: Node, bars: BarLoop) -> bool:
    """Matches a `Close[0]` that every round of the loop reads."""
    read = mql.reads.get(node)
    if read is None or not read.moves or mql.origin(node.kids[0]) in mql.copies:
        return False
    tests = [part for test, _ in mql.requirements(node) for part in test.walk()]
    return read.shift == 0 and bars.loop.holds(node) and not any(mql.key(part) == bars.counter for part in tests)


def _reads_its_own_bar(mql: Mql, node: Node, bars: BarLoop) -> bool:
    read = mql.reads.get(node)
    index = mql.linear(read.position) if read and read.moves and bars.loop.holds(node) else None
    return index is not None and index.terms == {bars.counter: 1}


def _is_the_extreme(mql: Mql, node: Node) -> bool:
    """Matches `High[iHighest(NULL, 0, MODE_HIGH, n, 0)]` and `high[ArrayMaximum(high)]`."""
    read = mql.reads.get(node)
    if read is None or not read.moves:
        return False
    if read.is_search:
        return read.newest_first and mql.number(read.position) in (0, 1)
    search = mql.resolve(read.position)
    return search.text in ("ArrayMaximum", "ArrayMinimum") and len(search.kids) == 2


def _sums(mql: Mql, node: Node, bars: BarLoop) -> bool:
    """Whether an earlier loop adds up prices as far as the newest bar. An average's seed stops short of it."""
    if node.kind != "assign" or node.text != "+=" or node.scope is not bars.loop.scope or node.end > bars.loop.order:
        return False
    target = node.kids[0]
    total = mql.origin(target.kids[0] if target.kind == "index" else target)
    if total is None or total in mql.buffers or any(map(bars.loop.holds, mql.assignments.get(total, [])[:32])):
        return False
    reads = [read for part in node.kids[1].walk() if (read := mql.reads.get(part)) and read.moves]
    return any(
        read.newest_first and not end.terms and end.offset in (0, 1)
        for read in reads
        for end in ends(mql, read.position)
    )
