from collections.abc import Iterator

from ..flow.program import NEVER
from ..platforms.ctrader import CTrader
from ..platforms.easylanguage import EasyLanguage, is_plot
from ..platforms.mql import Mql
from ..platforms.mql_buffers import future_reads
from ..platforms.ninjascript import NinjaScript
from ..platforms.pine import Pine
from ..platforms.thinkscript import ThinkScript
from .base import Hit, Rule, hit

RULE = Rule(
    "past-plot",
    "info",
    "Drawn in the past",
    "Something is drawn on a bar earlier than the one where it became known; no order uses it.",
    "A marker set back onto a turning point looks like a timely call, although it appeared some bars later. The "
    "backtest is unaffected, but the chart persuades more than it has earned.",
)
_FIX = "Draw it on the bar where it becomes known, or say on the chart how late it appears."
_MESSAGE = "This is drawn on an earlier bar than the one where it became known."


@RULE.on(Pine, fix=_FIX)
def negative_plot_offset(pine: Pine) -> Iterator[Hit]:
    for plot in pine.plots:
        offset = plot.argument(None, "offset")
        if offset and (pine.number(offset) or 0) < 0:
            yield hit(offset, _MESSAGE)


@RULE.on(Mql, fix=_FIX)
def written_back(mql: Mql) -> Iterator[Hit]:
    for peek in future_reads(mql):
        if peek.only_drawn_late:
            yield hit(peek.write, _MESSAGE)


@RULE.on(NinjaScript, fix=_FIX)
def negative_displacement(ninja: NinjaScript) -> Iterator[Hit]:
    for node in ninja.assignments.get((None, "Displacement"), ()):
        if (ninja.number(node.kids[1]) or 0) < 0:
            yield hit(node, _MESSAGE)


@RULE.on(CTrader, fix=_FIX)
def earlier_output(ctrader: CTrader) -> Iterator[Hit]:
    for write in ctrader.series_writes:
        target, value = write.kids
        index = ctrader.linear(target.kids[1])
        if (
            index
            and len(index.terms) == 1
            and all(map(ctrader.chart_index, index.terms))
            and index.offset <= -2
            and value.text != "NaN"
            and not ctrader.is_array(target.kids[0])
        ):
            yield hit(write, _MESSAGE)


@RULE.on(EasyLanguage, fix=_FIX)
def displaced_plot(script: EasyLanguage) -> Iterator[Hit]:
    for node in script.nodes["index"]:
        if is_plot(node.kids[0]) and node.parent.kind == "call" and (script.number(node.kids[1]) or 0) > 0:
            yield hit(node, _MESSAGE)


@RULE.on(ThinkScript, fix=_FIX)
def future_in_a_plot(script: ThinkScript) -> Iterator[Hit]:
    reads = [
        (node, read)
        for node in script.nodes["index"] + script.calls("getvalue")
        if (read := script.offset_read(node)) and (script.bars_ago(read[1]) or 0) < 0
    ]
    drawn = script.reach(script.drawn) if reads else {}
    for node, (series, offset) in reads:
        if (
            node not in script.order_feed
            and script.age(series) != NEVER
            and script.peeks(node, series, script.bars_ago(offset), drawn)
        ):
            yield hit(node, f"{_MESSAGE} It reads a later bar.")
