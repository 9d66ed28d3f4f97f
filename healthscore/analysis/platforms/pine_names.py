"""Names and calls that Pine's compiler refuses. A script is one file, so it declares all that is not built in."""

from collections.abc import Iterator

from ..tree import Node
from .pine import Pine

Mistakes = Iterator[tuple[Node, str]]
_DECLARATIONS = ("strategy", "indicator", "study", "library")
_PLOTS = ("plot", "plotshape", "plotchar", "plotarrow", "plotbar", "plotcandle", "hline", "fill", "bgcolor", "barcolor")
# From version 5, every other built-in is in a namespace.
_FUNCTIONS = {
    *_PLOTS, "alert", "alertcondition", "bool", "box", "color", "dayofmonth", "dayofweek", "fixnan", "float", "hour",
    "indicator", "input", "int", "label", "library", "line", "linefill", "max_bars_back", "minute", "month", "na", "nz",
    "polyline", "second", "strategy", "string", "table", "time", "time_close", "timestamp", "weekofyear", "year",
}  # fmt: skip
_VARIABLES = {
    "ask", "bar_index", "bid", "close", "dayofmonth", "dayofweek", "high", "hl2", "hlc3", "hlcc4", "hour",
    "last_bar_index", "last_bar_time", "low", "minute", "month", "na", "ohlc4", "open", "second", "time", "time_close",
    "time_tradingday", "timenow", "volume", "weekofyear", "year", "true", "false",
}  # fmt: skip
_UNTIL_VERSION_4 = {"accdist", "iii", "nvi", "obv", "pvi", "pvt", "tr", "vwap", "wad", "wvad"}


def mistakes(pine: Pine) -> Mistakes:
    declarations = [call for call in pine.calls(*_DECLARATIONS) if call.path == call.text]
    for call in sorted(declarations, key=lambda call: call.at)[1:]:
        yield call, "The script is declared a second time"
    # Without both, the text may be a part of a script.
    if len(declarations) == 1 and "version" in pine.parsed.directives and (pine.version or 0) >= 4:
        yield from _undeclared(pine)
        yield from _declared_twice(pine)
        yield from _misplaced(pine)
        yield from _calculated_inputs(pine)


def _undeclared(pine: Pine) -> Mistakes:
    declared = {node.text for kind in ("declare", "parameter", "function") for node in pine.nodes[kind]}
    declared |= {
        name.text for loop in pine.nodes["loop"] for start in loop.kids[0].kids for name in start.kids[0].walk()
    }
    declared |= {alias for _, alias in pine.parsed.directives.get("import", ())}
    is_old = pine.version == 4
    for name in pine.nodes["name"]:
        role = name.parent.kind if name.parent.kids[0] is name else ""
        if name.text in declared or name.text.startswith("#"):
            continue
        if role == "member":
            if is_old and name.text in ("ta", "request"):
                yield name, "This namespace came with version 5"
        elif role == "call":
            if is_old and name.text == "indicator":
                yield name, "Version 4 declares an indicator with study"
            elif not is_old and name.text not in _FUNCTIONS:
                yield name, f"This function is neither in the script nor built into version {pine.version}"
        elif name.text not in _VARIABLES and not (is_old and name.text in _UNTIL_VERSION_4):
            yield name, f"This name is neither declared nor built into version {pine.version}"


def _declared_twice(pine: Pine) -> Mistakes:
    seen = set()
    for node in pine.nodes["declare"]:
        if (node.parent, node.text) in seen and node.text not in ("", "_"):
            yield node, "This variable is declared again with =, where a new value needs :="
        seen.add((node.parent, node.text))


def _misplaced(pine: Pine) -> Mistakes:
    for call in pine.calls(*_PLOTS, "alertcondition"):
        if call.path == call.text and any(outer.kind in ("if", "loop", "function") for outer in call.ancestors()):
            yield call, "This call is allowed only outside if statements, loops and functions"
    if pine.declaration and pine.declaration.text in ("indicator", "study"):
        for order in pine.orders:
            if order.scope is pine.root:
                yield order, "An indicator cannot place orders"


def _calculated_inputs(pine: Pine) -> Mistakes:
    for call in pine.nodes["call"]:
        if call.path.partition(".")[0] == "input" and (default := call.argument(0, "defval")):
            options = call.argument(None, "options")
            values = map(pine.resolve, [default, *(options.kids if options and options.kind == "list" else ())])
            parts = [part for value in values if value.kind == "call" for part in (value, *value.positional)]
            if any(pine.is_price(pine.resolve(part)) for part in parts):
                yield call, "An input takes a constant or a built-in price, and this one is given a calculated series"
