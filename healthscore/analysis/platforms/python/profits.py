"""Where a hand-written backtest measures a profit, and which values it is measured from."""

import re
from collections.abc import Iterable
from functools import cached_property
from itertools import islice

from ...flow.program import Distance, Lags, words
from ...flow.variables import Key
from ...tree import COMPARISONS, Node
from .returns import Returns

MONEY = re.compile(
    r"\b(?:cash|capital|balance|money|funds?|budget|usdt?|amount|shares|units|qty|quantity|coins|lots|size|cost)\b"
)
_GAIN = re.compile(r"profit|pnl|\bp ?l\b|\btrades?\b|equity|wallet|earn")


class Profits(Returns):
    def name_of(self, target: Node) -> str:
        key = next((key for key, _ in self.targets(target)), (None, ""))
        return key[1].removeprefix("self.")

    def values_behind(self, roots: Iterable[Node]) -> Lags:
        """What the roots are computed from, without the conditions on the way."""
        return self.reach(roots, stop=lambda node: node.kind in ("guard", "function") or node.text in COMPARISONS)

    @cached_property
    def _tested(self) -> Lags:
        return self.values_behind(kid for node in self.nodes["op"] if node.text in COMPARISONS for kid in node.kids)

    @cached_property
    def _booked(self) -> Lags:
        """What is added up, listed or written to a table."""
        kept = [node for node in self.nodes["assign"] if node.text not in ("=", "each") or node.kids[0].kind == "index"]
        fields = [node for node in self.nodes["keyword"] if node.parent.text == "dict"]
        return self.values_behind(node.kids[-1] for node in kept + fields + self.nodes["return"] if node.kids)

    @cached_property
    def _only_tested(self) -> set[Node]:
        return self._tested.keys() - self._booked.keys()

    @cached_property
    def profits(self) -> list[Node]:
        """The differences and ratios of two prices that are more than a test, and are not taken on every bar."""
        priced = Distance(self, self.is_any_price, conditions=False)
        return [
            node
            for node in self.nodes["op"]
            if node.text in ("-", "/")
            and len(node.kids) > 1
            and (node.guard.kind == "guard" or all(loop.parent.kind != "block" for loop in islice(self.loops(node), 1)))
            and node not in self._only_tested
            and all(map(priced.found, node.kids[:2]))
        ]

    @cached_property
    def in_profits(self) -> Lags:
        return self.values_behind(self.profits)

    @cached_property
    def _gains(self) -> list[Node]:
        """The profits that a branch books under the name of a gain or of money."""
        found = []
        for profit in self.profits:
            statement = next((outer for outer in profit.ancestors() if outer.kind in ("assign", "keyword")), None)
            if statement and profit.guard.kind == "guard" and self.live(profit):
                name = words(self.name_of(statement.kids[0]) if statement.kind == "assign" else statement.text)
                found += [profit] if _GAIN.search(name) or MONEY.search(name) else []
        return found

    @cached_property
    def _in_gains(self) -> dict[Key | None, list[Node]]:
        """The variables and lists that give one side of a gain."""
        found: dict[Key | None, list[Node]] = {}
        for side in (side for profit in self._gains for side in profit.kids[:2]):
            source = self.resolve(side)
            held = source.receiver if source.text in ("pop", "popleft") and source.receiver else side
            found.setdefault(self.key(held), []).append(held)
        return found

    @cached_property
    def _near_a_profit(self) -> set[Node]:
        """The statements of the branches that take a profit, and so end a trade."""
        branches = {next(outer for outer in profit.ancestors() if outer.kind == "block") for profit in self.profits}
        return {statement for branch in branches for statement in branch.kids}
