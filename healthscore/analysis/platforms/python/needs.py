"""Which bar's close a loop's condition, or a selection of rows, needs."""

import re
from collections.abc import Iterator
from itertools import islice

from ...flow.program import NEVER, Lags, words
from ...tree import Node
from .profits import MONEY
from .signals import Python

_KEEPS_ROWS = (
    "iterrows",
    "itertuples",
    "items",
    "enumerate",
    "copy",
    "tolist",
    "list",
    "to_numpy",
    "array",
    "reset_index",
)
_NEVER_NEGATIVE = re.compile(r"atr|risk|vol|std|dist|range")


class Needs:
    def __init__(self, python: Python) -> None:
        self.python = python

    def _is_sanity(self, test: Node) -> bool:
        """Matches `price > 0`, which only keeps bad data out."""
        if test.kind != "op" or len(test.kids) != 2 or self.python.number(test.kids[1]) != 0:
            return False
        names = (self.python.column(part) or part.text for part in test.kids[0].walk())
        is_a_price = self.python.field_of(self.python.without_costs(test.kids[0]))
        return bool(is_a_price) or any(_NEVER_NEGATIVE.search(words(name)) for name in names)

    def _last_close_needed(self, loop: Node, tests: list[Node]) -> float:
        """Its row after the loop's own. A loop over chosen rows, as in `frame[signal].iterrows()`, is a test too."""
        is_chosen = loop.text == "each" and self._chosen_by_its_close(loop.kids[0].kids[0].kids[1])
        return max(self._last_close_in(tests, loop), 0 if is_chosen else -NEVER)

    def _chosen_by_its_close(self, rows: Node) -> Node | None:
        """The selection behind a value, if each row's own close decides whether it is in it."""
        python = self.python
        for _ in range(8):
            rows = python.resolve(rows) if rows.kind == "name" else rows
            if self._lists_its_own_rows(rows):
                return rows
            if len(rows.kids) > 1 and (rows.kind == "index" or rows.text in ("where", "flatnonzero", "nonzero")):
                mask = rows.kids[1]
                is_a_signal = python.is_discrete(mask) and not self._is_sanity(python.resolve(mask))
                if (is_a_signal and python.closing(mask) == 0) or self._lists_its_own_rows(python.resolve(mask)):
                    return rows
            if rows.kind in ("index", "member"):
                rows = rows.kids[0]
            elif rows.kind == "call" and rows.text in _KEEPS_ROWS and (subject := python.subject(rows)):
                rows = subject
            else:
                break
        return None

    def _lists_its_own_rows(self, rows: Node) -> bool:
        """Whether a loop lists the rows whose close passes its test."""
        python = self.python
        if rows.kind == "loop":
            *tests, item = rows.kids[3].kids[0].kids
            listed = [(rows, item, tests)]
        else:
            steps = [step for step in python.definitions(rows) if step.text == "append"]
            listed = [
                (loop, step.kids[1], [test for test, passed in python.conditions(step) if passed])
                for step in steps
                for loop in islice(python.loops(step), 1)
            ]
        return any(
            self._names_the_loops_row(item) and self._last_close_in(tests, loop) == 0 for loop, item, tests in listed
        )

    def _names_the_loops_row(self, item: Node) -> bool:
        """Matches `i`, `frame.index[i]` and `frame.iloc[i].name`."""
        python = self.python
        if item.kind == "member" and item.text == "name":
            return python.row_of(item.kids[0]) == 0
        if item.kind == "index" and item.kids[0].text == "index":
            return python.row_of(item) == 0
        return python.key(item) in python.counters

    def _last_close_in(self, tests: list[Node], loop: Node) -> float:
        """Tests of the size, and of columns that hold the future, do not count."""
        python = self.python
        ages = [NEVER]
        for test in (part for whole in tests for part in self._alternatives(whole)):
            reached = python.reach([test], stop=lambda node: self._ends_the_search(node, loop))
            if not any(node.kind in ("name", "member") and MONEY.search(words(node.text)) for node in reached):
                ages += [reached[step] + age for step, age in self._brought_up_to_date(reached, loop)]
                reads = [node for node in reached if self._is_a_read(node, loop)]
                known = [node for node in reads if python.closing(node) >= min(python.own_lag(node), 0)]
                ages += [reached[node] + python.closing(node) for node in known]
        return -min(ages)

    def _brought_up_to_date(self, reached: Lags, loop: Node) -> Iterator[tuple[Node, float]]:
        """Each model and list that this round has already given a close, and how many bars old that close is."""
        python = self.python
        for use in (node for node in reached if node.kind == "name" or node.text.startswith("predict")):
            fits = [
                fit for fit in python.calls("fit")[:24] if use.receiver and fit.receiver
                and python.key(fit.receiver) == python.key(use.receiver) is not None
            ]  # fmt: skip
            added = (
                [step for step in python.definitions(use) if step.text == "append"] if self._is_read_whole(use) else []
            )
            for step in fits + added:
                if loop.holds(step) and step.end < use.order and step.guard in self._guards_of(use):
                    given = python.reach(step.kids[1:], stop=lambda node: self._ends_the_search(node, loop))
                    reads = [node for node in given if self._is_a_read(node, loop) and python.closing(node) >= 0]
                    yield from ((use, given[read] + python.closing(read)) for read in reads)

    def _is_read_whole(self, items: Node) -> bool:
        """Whether a list's last item is among those read. Other indexes that are constant carry their own lag."""
        outer = items.parent
        if items.kind != "name" or outer.kind != "index":
            return items.kind == "name" and outer.kind == "call" and outer.text in ("mean", "sum", "max", "min")
        position = outer.kids[1]
        return self.python.number(position) == -1 or (position.kind == "slice" and position.kids[1].kind == "other")

    def _guards_of(self, node: Node) -> Iterator[Node]:
        yield (guard := node.guard)
        while guard.kind == "guard":
            yield (guard := guard.guard)

    def _alternatives(self, test: Node) -> list[Node]:
        if test in self.python.callee and (returned := self.python.one_step_behind(test)) and returned.text == "and":
            return [kid for kid in returned.kids if not self._is_sanity(kid)]
        if test.kind == "op" and test.text in ("and", "or"):
            return [part for kid in test.kids for part in self._alternatives(kid) if not self._is_sanity(part)]
        return [test]

    def _is_a_read(self, node: Node, loop: Node) -> bool:
        python = self.python
        if node.kind == "name" and len(python.definitions(node)) != 1:
            return False
        behind = python.one_step_behind(node) if node.kind == "name" else None
        is_unlabelled = behind is not None and behind.kind == "index" and (python.number(behind.kids[1]) or 0) > 0
        is_alias = behind is not None and not is_unlabelled  # in `close = candle[4]` only the name tells
        bar = (
            python.bar_of(node)
            if (node.kind in ("index", "member", "name") or node.text == "get") and not is_alias
            else None
        )
        return bar is not None and bar.loop is loop

    def _ends_the_search(self, node: Node, loop: Node) -> bool:
        """At a read of the bar, at what is carried from earlier bars, and at what was set before the loop."""
        python = self.python
        is_outside = node.kind == "assign" and not python.runs_in(loop, node)
        is_carried = python.is_state(node, loop) and not self._is_a_running_average(node, loop)
        return is_outside or self._is_a_read(node, loop) or (is_carried and not self._is_a_streak(node, loop))

    def _is_a_streak(self, node: Node, loop: Node) -> bool:
        """Whether one `if` has just raised a count or reset it, so that the count tells how this bar closed."""
        steps = [step for step in self.python.definitions(node) if loop.holds(step)]
        branches = {step.parent.parent for step in steps}
        is_counted = {step.text for step in steps} == {"=", "+="} and all(step.end < node.order for step in steps)
        return is_counted and len(branches) == 1 and branches.pop().kind == "if"

    def _is_a_running_average(self, node: Node, loop: Node) -> bool:
        """Whether the loop has brought a carried figure up to this bar, as `ema += (close - ema) * k` does."""
        steps = [step for step in self.python.definitions(node) if loop.holds(step)]
        is_smoothed = any(part.text == "*" for step in steps for part in step.walk())
        return is_smoothed and all(
            step.order < node.order and self.python.constant(step.kids[1]) is None and self._runs_on_every_bar(step)
            for step in steps
        )

    def _runs_on_every_bar(self, step: Node) -> bool:
        """A test of the figure itself only starts it off."""
        tests = self.python.conditions(step)
        return all(self.python.key(test.kids[0]) == self.python.key(step.kids[0]) for test, _ in tests if test.kids)
