"""What backtesting.py's `init` keeps without `self.I`. Only indicators are cut at the current bar for `next`."""

from collections.abc import Iterator

from ...tree import COMPARISONS, Node
from .names import ROW_ACCESS
from .signals import Python

_CUT_AT_THE_BAR = ("I", "resample_apply")


def reads_of_the_last_bar(python: Python) -> Iterator[Node]:
    """Matches `self.close[-1]`, and `self.close > level`, which tests the array's last value."""
    for node in python.decisions if python.framework == "backtesting" else ():
        if node.kind not in ("index", "op", "call") or "next" not in python.handlers(node):
            continue
        if python.is_last_row(node):
            series = python.frame_of(node) if node.kids[0].text in ROW_ACCESS else node.kids[0]
            if any(_kept_whole(python, series)):
                yield node
        elif node.text in ("crossover", "cross") and node.kind == "call":
            if any(kept for given in node.positional for kept in _kept_whole(python, given)):
                yield node
        elif node.text in COMPARISONS:
            kept = (value for kid in node.kids for value in _kept_whole(python, kid))
            if any(value.kind == "member" and value.kids[0].path == "self.data" for value in kept):
                yield node


def _kept_whole(python: Python, use: Node, depth: int = 0) -> Iterator[Node]:
    """The values from `init` behind a series in `next`, if they hold the prices of the whole test."""
    if depth > 4 or (use.path.startswith("self.data.") and use.scope.text != "init"):
        return
    if use.scope.text == "init":
        behind = python.values_behind([use])
        is_cut = any(node.kind == "call" and _may_be_an_indicator(node) for node in behind)
        is_data = any(node.kind == "member" and node.kids[0].path == "self.data" for node in behind)
        if is_data and not is_cut and python.is_whole(use) and python.resolve(use).path != "self.data":
            yield use
    elif use.kind == "op" and use.text in ("+", "-", "*", "/"):
        yield from (value for kid in use.kids for value in _kept_whole(python, kid, depth + 1))
    elif use.kind in ("name", "member") and len(found := python.definitions(use)) == 1 and found[0].text == "=":
        yield from _kept_whole(python, found[0].kids[1], depth + 1)


def _may_be_an_indicator(call: Node) -> bool:
    """A call that is handed the strategy could use its `I`."""
    if call.text in _CUT_AT_THE_BAR or call.argument(None, "I"):
        return True
    return any(given is not None and given.path == "self" for given in (call.receiver, *call.positional))
