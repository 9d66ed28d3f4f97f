"""A program as a graph: each value points at those it is made from, with the bars that lie between them."""

import math
import re
from collections import Counter, defaultdict, deque
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property, lru_cache

from ..tree import COMPARISONS, Node, Parsed
from .constants import Constants

Edge = tuple[Node, float]  # an input, and how many bars earlier it is read
Lags = dict[Node, float]
NEVER = math.inf
UNKNOWN_LAG = 10_000  # an offset that we cannot resolve counts as far in the past, which keeps rules silent
_MAX_REVISITS = 6
_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Za-z][a-z]*")
_LOSS = re.compile(
    r"stop(?! ?(?:time|hour|date|day|month|year|trading))|\bsl\b|loss|trail|drawdown|\bstp|\btsl\b"
    r"|(?:entry|buy|fill|avg|average) ?(?:price|px)"
)


@lru_cache(maxsize=4096)
def words(name: str) -> str:
    """`stopLoss` and `STOP_LOSS` both give `stop loss`."""
    return " ".join(_WORD.findall(name[:100])).lower()


class Program(Constants):
    """Each platform's subclass names its orders and prices, and says which reads move through time."""

    platform = ""
    loss_words: frozenset[str] = frozenset()  # the platform's names for the entry price and the open loss

    def __init__(self, parsed: Parsed) -> None:
        self._inputs: dict[Node, Sequence[Edge]] = {}
        super().__init__(parsed)

    @cached_property
    def orders(self) -> list[Node]:
        return []

    @cached_property
    def entries(self) -> list[Node]:
        return []

    @cached_property
    def outputs(self) -> list[Node]:
        """What the code decides besides orders: alerts, signal columns, an indicator's series."""
        return []

    @property
    def trades(self) -> bool:
        """Whether the code is a strategy, and not only an indicator or a part of one."""
        return bool(self.orders)

    @property
    def title(self) -> str:
        """The name that the code gives itself, if any."""
        classes = sorted(self.nodes["class"], key=lambda node: (not node.kids[0].kids, node.order - node.end))
        return classes[0].text if classes else ""

    def concerns_markets(self, recognised: bool) -> bool:
        """`recognised` says that the text has its platform's signs. A trading platform's code has no other use."""
        return recognised or self.trades or any(map(self.is_price, self.nodes["name"] + self.nodes["call"]))

    def is_price(self, node: Node) -> bool:
        """Whether the node reads something that is final only when its bar closes."""
        return False

    def own_lag(self, node: Node) -> float:
        """How many bars back a node reads by itself, where no edge leads on to the series."""
        return 0

    def order_inputs(self, order: Node) -> list[Node]:
        """What decides an order: by default its conditions and every argument."""
        return [order.guard, *order.kids[1:]]

    def feeding(self, orders: Iterable[Node]) -> Lags:
        return self.reach(root for order in orders if self.live(order) for root in self.order_inputs(order))

    @cached_property
    def order_feed(self) -> Lags:
        return self.feeding(self.orders)

    @cached_property
    def decisions(self) -> Lags:
        """Everything that reaches an order or an output, with the least lag on the way."""
        roots = [root for output in self.outputs if self.live(output) for root in (output, output.guard)]
        return self.reach(roots, dict(self.order_feed)) if roots else self.order_feed

    @cached_property
    def age(self) -> "Distance":
        """How many bars old the newest price in a value is."""
        return Distance(self, self.is_price)

    def inputs(self, node: Node) -> Sequence[Edge]:
        found = self._inputs.get(node)
        if found is None:
            found = self._inputs[node] = self.edges(node)
        return found

    def edges(self, node: Node) -> Sequence[Edge]:
        kind, kids = node.kind, node.kids
        sources: Sequence[Node]
        if kind == "name" or kind == "member":
            found = self.definitions(node)
            sources = [*(found if len(found) < 2 else filter(self.live, found)), *kids]
        elif kind == "assign":
            sources = [kids[1], node.guard] if node.text in ("=", "static", "each") else [*kids, node.guard]
        elif kind == "op":
            sources = () if node.text in ("and", "or") and self.constant(node) is not None else kids
        elif kind == "call":
            function = self.callee.get(node)
            if function:
                sources = [*filter(self.live, self.returns.get(function, ()))]
            else:
                sources = kids[1:] if kids[0].kind == "name" else kids
        elif kind == "guard" or kind == "return":
            # What governs a call does not flow into the value that it returns.
            sources = [*kids, node.guard] if kind == "guard" or node.guard.kind == "guard" else kids
        elif kind == "function":
            sources = [caller.guard for caller in self.callers.get(node, ())]
        elif kind == "parameter":
            sources = self.arguments(node)
        elif kind == "choice" or kind == "if":
            test = self.constant(kids[0])
            sources = kids if test is None else [kids[1 if test else 2]]
        elif kind == "block":  # used as a value
            sources = kids[-1:] if node is not self.root else ()
        else:
            sources = () if kind == "class" else kids
        return [(source, 0) for source in sources if source.kind != "constant"]

    def offset_edges(self, series: Node, offset: Node) -> list[Edge]:
        """The inputs of a read of `series` some bars ago."""
        bars = self.bars_ago(offset)
        return [(series, UNKNOWN_LAG if bars is None else bars), (offset, 0)]

    def bars_ago(self, offset: Node) -> float | None:
        """The least value of an offset that is constant, or that counts through a loop with constant ends."""
        if offset.kind == "constant":
            return self.number(offset)
        index = self.linear(offset)
        if index is None or not index.terms:
            return index.offset if index else None
        span = self.extremes(index, offset)
        return span[0] if span else None

    def reach(
        self, roots: Iterable[Node], lags: Lags | None = None, stop: Callable[[Node], bool] | None = None
    ) -> Lags:
        """Each node that the roots depend on, with the fewest bars by which it is delayed (never below zero)."""
        lags = {} if lags is None else lags
        pending = deque(root for root in roots if lags.get(root) != 0)
        lags.update(dict.fromkeys(pending, 0))
        revisits: Counter[Node] = Counter()
        while pending:
            node = pending.popleft()
            if stop and stop(node):
                continue
            lag = lags[node]
            for source, bars in self.inputs(node):
                total, known = max(lag + bars, 0) if bars else lag, lags.get(source)
                if known is not None:
                    if total >= known or (total and revisits[source] > _MAX_REVISITS):
                        continue
                    revisits[source] += 1
                lags[source] = total
                if bars:
                    pending.append(source)
                else:
                    pending.appendleft(source)
        self.spend(len(lags))
        return lags

    def peeks(self, node: Node, series: Node, bars: float | None, lags: Lags | None = None) -> bool:
        """Whether a read at a negative offset is still in the future once every lag around it is counted."""
        if bars is None or bars >= 0:
            return False
        lag = (self.decisions if lags is None else lags).get(node)
        if lag is None:
            return False
        age = self.age(series)
        return lag + bars + (0 if age == NEVER else max(age, 0)) < 0

    def is_builtin(self, node: Node, names: frozenset[str]) -> bool:
        return node.kind == "name" and node.text in names and not self.definitions(node)

    def watches_the_loss(self, exits: Sequence[Node]) -> bool:
        """Whether an exit compares against the entry price, the open loss or a level fixed at the entry."""
        at_entry = {entry.guard for entry in self.entries}
        fed = self.reach(root for order in exits for root in self.order_inputs(order))
        compared = self.reach(node for node in fed if node.kind == "op" and node.text in COMPARISONS)
        for node in fed:
            if node.kind in ("name", "member", "call") and (
                node.text in self.loss_words or _LOSS.search(words(node.text))
            ):
                return True
            if (
                node.kind == "assign"
                and node.guard in at_entry
                and node.guard.kind == "guard"
                and node in compared
                and any(self.age(part) != NEVER for part in node.kids[1:])
            ):
                return True
        return False

    @cached_property
    def skipped_a_stop(self) -> bool:
        """Whether a line that could not be read might hold the stop."""
        skipped = "\n".join(self.parsed.lines[line - 1] for line in self.parsed.skipped)
        return bool(re.search(r"stop|loss|sl\b|exit|modify|trail", skipped, re.IGNORECASE))


class Distance:
    """The fewest bars from a value back to any node of some kind; `NEVER` if it depends on none."""

    def __init__(self, program: Program, matches: Callable[[Node], bool], *, conditions: bool = True) -> None:
        self.program, self.matches, self.conditions = program, matches, conditions
        self.known: Lags = {}

    def __call__(self, node: Node) -> float:
        if node not in self.known:
            self._explore(node)
        return self.known[node]

    def found(self, *nodes: Node) -> bool:
        return any(self(node) != NEVER for node in nodes)

    def _explore(self, start: Node) -> None:
        known = self.known
        users: defaultdict[Node, list[Edge]] = defaultdict(list)
        unvisited, settled = [start], deque[Node]()
        known[start] = NEVER
        while unvisited:
            node = unvisited.pop()
            if self.matches(node):
                known[node] = self.program.own_lag(node)
                settled.append(node)
            elif self.conditions or node.kind not in ("guard", "function"):
                for source, bars in self.program.inputs(node):
                    users[source].append((node, bars))
                    if source not in known:
                        known[source] = NEVER
                        unvisited.append(source)
                    elif known[source] != NEVER and len(users[source]) == 1:
                        settled.append(source)
        self.program.spend(len(users))
        revisits: dict[Node, int] = {}
        while settled:
            source = settled.popleft()
            for user, bars in users.get(source, ()):
                total = known[source] + bars
                if total < known[user] and (count := revisits.get(user, 0)) < _MAX_REVISITS:
                    known[user], revisits[user] = total, count + 1
                    settled.append(user)
