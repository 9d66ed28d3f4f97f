"""Where an MQL indicator measures each bar against a figure that is taken at the chart's newest bar."""

from collections.abc import Iterator

from ..flow.windows import ends
from ..tree import Node
from .mql import Mql
from .mql_buffers import BarLoop, bar_loops


def chart_statistics(mql: Mql) -> Iterator[Node]:
    """A level that is only drawn across the chart is none: the bar's own price must enter the value too."""
    for bars in bar_loops(mql):
        for write in bars.writes[:32]:
            made_of = mql.reach([write], stop=lambda node: node.kind in ("index", "function", "guard"))
            if any(_reads_its_own_bar(mql, node, bars) for node in made_of):
                yield from (node for node in made_of if _is_the_extreme(mql, node) or _sums(mql, node, bars))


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
    if len(list(mql.loops(node))) != 1 or any(
        found.kind == "assign" and bars.loop.holds(found) for found in _changes(mql, node)
    ):
        return False
    reads = [read for part in node.kids[1].walk() if (read := mql.reads.get(part)) and read.moves]
    return any(
        read.newest_first and not end.terms and end.offset in (0, 1)
        for read in reads
        for end in ends(mql, read.position)
    )


def _changes(mql: Mql, assignment: Node) -> list[Node]:
    key = mql.key(assignment.kids[0])
    return mql.assignments.get(key, [])[:32] if key else []
