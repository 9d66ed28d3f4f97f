from collections.abc import Iterator

from ..flow.program import Distance
from ..platforms.ctrader import CTrader
from ..platforms.easylanguage import EasyLanguage
from ..platforms.mql import Mql
from ..platforms.mql_timeframes import Timeframes
from ..platforms.ninjascript import NinjaScript
from ..platforms.pine import Pine
from ..platforms.python import Python
from ..platforms.thinkscript import ThinkScript
from .base import Hit, Rule, hit

RULE = Rule(
    "unsynced-timeframe",
    "high",
    "Timeframes out of step",
    "Another timeframe is read while still forming, or series are mixed unguarded.",
    "Bars of two timeframes close at different moments and are counted differently. Code that treats them as one "
    "reads an unfinished bar live and a finished one in history, or reads a bar from another date altogether.",
)
_FORMING = "This reads a bar of another timeframe that is still forming, and"
_MISCOUNTED = "This uses the chart's bar number on another timeframe, where it points at a different date."


@RULE.on(
    Pine, fix="Put an offset of [1] inside the expression and turn lookahead on. That is the same live and in history."
)
def forming_request(pine: Pine) -> Iterator[Hit]:
    forming = [
        request
        for request in pine.requests
        if request.lookahead is False and request.is_certain and pine.reads_the_forming_bar(request)
    ]
    fed = pine.feeding(pine.orders + pine.alerts) if forming else {}
    for request in forming:
        outer = request.call.parent
        switched = pine.bar_state.found(request.expression, *(outer.kids[1:] if outer.kind == "index" else ()))
        if request.call in fed and not switched:
            yield hit(
                request.call,
                f"{_FORMING} an order or alert depends on it.",
            )


@RULE.on(Mql, fix="Read shift 1 of the other timeframe. For a past chart bar, find its shift with iBarShift and add 1.")
def other_period(mql: Mql) -> Iterator[Hit]:
    others = [read for read in mql.reads.values() if read.moves and mql.on_another_period(read)]
    fed = mql.conditions_of(mql.entries) if others else {}
    chart_counters = {
        key for write in mql.buffer_writes if others and (bar := mql.linear(write.kids[0].kids[1])) for key in bar.terms
    }
    for read in others:
        if read.shift == 0 and read.node in fed:
            yield hit(read.node, f"{_FORMING} an entry depends on it.")
        elif (
            (index := mql.linear(read.position))
            and chart_counters & set(index.terms)
            and read.node in mql.decisions
            and read.node.kind == "call"
            and any(
                mql.counts(loop, key) and any(map(loop.holds, mql.buffer_writes[:64]))
                for loop in mql.loops(read.node)
                for key in chart_counters & set(index.terms)
            )
        ):
            yield hit(read.node, _MISCOUNTED)


@RULE.on(Mql, fix="Add 1 to the shift from iBarShift, to read the last bar of that timeframe that had closed.")
def mapped_by_input(mql: Mql) -> Iterator[Hit]:
    for read in Timeframes(mql).mapped_reads():
        if not read.is_higher:
            yield hit(
                read.node,
                "This reads the bar that contains the chart bar, on a timeframe that an input chooses. Once that is "
                "higher than the chart's, history shows the bar's final value from its start.",
            )


@RULE.on(NinjaScript, fix="Test BarsInProgress before an order. Under tick calculation, read [1] of the added series.")
def added_series(ninja: NinjaScript) -> Iterator[Hit]:
    if not ninja.added_series or not ninja.entries:
        return
    if (
        not ninja.mentions("BarsInProgress")
        and not ninja.has_custom_base
        and any("OnBarUpdate" in ninja.handlers(entry) for entry in ninja.entries)
    ):
        yield hit(
            ninja.added_series[0],
            "With a second series, OnBarUpdate runs for the bars of both, and nothing tests BarsInProgress before "
            "an order.",
        )
    for node, series in ninja.forming_reads(ninja.entries if ninja.on_each_tick else []):
        if ninja.is_secondary(series):
            yield hit(node, f"{_FORMING} an entry depends on it.")


@RULE.on(
    CTrader, fix="Read Last(1). For a past chart bar, find its index with OpenTimes.GetIndexByTime and subtract 1."
)
def other_bars(ctrader: CTrader) -> Iterator[Hit]:
    if not ctrader.calls("GetBars", "GetSeries"):
        return
    closed = ctrader.handled_by("BarClosed")
    for node in ctrader.newest_reads:
        if ctrader.other_bars.found(node.receiver or node.kids[0]) and not ctrader.handlers(node) & closed:
            yield hit(node, f"{_FORMING} an entry depends on it.")
    for node in ctrader.nodes["index"]:
        index = ctrader.linear(node.kids[1])
        if (
            index
            and any(map(ctrader.chart_index, index.terms))
            and node in ctrader.decisions
            and ctrader.is_other_series(node.kids[0])
        ):
            yield hit(node, _MISCOUNTED)


@RULE.on(EasyLanguage, fix="Add an offset of [1], or enter only when BarStatus(2) = 2.")
def second_stream(script: EasyLanguage) -> Iterator[Hit]:
    if script.intrabar_orders is None:
        return
    second_status = Distance(
        script, lambda node: node.text == "barstatus" and script.number(node.argument(0)) not in (1, None)
    )
    for node, lag in script.reach(
        entry.guard for entry in script.entries if not second_status.found(entry.guard)
    ).items():
        if node.text == "stream" and node.value != "data1" and lag + script.age(node) <= 0:
            yield hit(node, f"{_FORMING} an intrabar entry depends on it.")


@RULE.on(ThinkScript, fix="Add an offset of [1], to read the last finished period.")
def aggregation_periods(script: ThinkScript) -> Iterator[Hit]:
    for read in script.forming_periods:
        if not script.is_finer_than(read):
            yield hit(
                read,
                f"{_FORMING} an order depends on it. On a finer chart, history shows its final value too early.",
            )


@RULE.on(Python, fix="Join with merge_informative_pair, which waits for the informative candle's close.")
def informative_merge(python: Python) -> Iterator[Hit]:
    for call in python.calls("merge", "merge_asof", "join") if python.framework == "freqtrade" else ():
        sources = [source for side in call.positional for source in python.lineage(side)]
        for source in sources:
            timeframe = source.argument(1, "timeframe") if source.text == "get_pair_dataframe" else None
            if (
                timeframe
                and isinstance(period := python.constant(timeframe), str)
                and period != python.class_setting("timeframe")
                and not python.moves_timestamps
                and not any(other.text == "shift" for other in sources)
            ):
                yield hit(
                    call,
                    "A plain merge on date gives each candle the informative candle that opened with it and closes "
                    "later.",
                )
