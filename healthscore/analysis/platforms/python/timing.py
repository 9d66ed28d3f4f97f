"""Whether a hand-written loop's fill comes after the close that its condition needs."""

import re
from collections.abc import Iterator
from itertools import islice, takewhile

from ...flow.program import NEVER, words
from ...tree import Node
from .fills import ENTRY, MONEY, Fill
from .returns import POSITION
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
_DECIDES = re.compile(r"signal|strat|decide|decision")
_NEVER_NEGATIVE = re.compile(r"atr|risk|vol|std|dist|range")


class Timing:
    def __init__(self, python: Python) -> None:
        self.python = python

    def stale(self) -> Iterator[Fill]:
        """Fills at an open or an earlier close, under a condition on a later close."""
        for fill in self.python.fills:
            if fill.field in ("open", "close") and not self._is_a_gap(fill):
                needed = self._last_close_needed(fill.bar.loop, [test for test, is_met in self._tests(fill) if is_met])
                is_late = needed > fill.bar.row or (needed == fill.bar.row and fill.field == "open")
                if is_late and not (fill.opens and needed > 0):  # that is an index into the future
                    yield fill

    def at_the_close(self) -> Iterator[Fill]:
        """Entries at the close that their condition needs. Beside an order or a later entry, it only sizes them."""
        python = self.python
        entries = [fill for fill in python.fills if fill.opens]
        waiting = {fill.bar.loop for fill in entries if fill.field == "open" or fill.bar.row > 0}
        waiting |= {
            loop for order in python.orders if order.text != "close" for loop in python.loops_through_callers(order)
        }
        for fill in entries:
            if fill.field == "close" and fill.bar.loop not in waiting:
                # A test that failed counts where it skips the bar with `continue`.
                tests = [test for test, is_met in self._tests(fill) if is_met or self._skips(test, fill)]
                tests += self._signals_in_the_size(fill)
                needed = max(self._last_close_needed(fill.bar.loop, tests), self._last_row_shown(tests, fill))
                if needed == fill.bar.row:
                    yield fill

    def _signals_in_the_size(self, fill: Fill) -> list[Node]:
        """Matches `signal[i]` in `cash -= (signal[i] - held) * price`."""
        python, loop = self.python, fill.bar.loop
        if fill.statement.text != "-=":
            return []
        reached = python.reach(
            [fill.statement.kids[1]], stop=lambda node: node.kind == "guard" or self._ends_the_search(node, loop)
        )
        reads = [node for node, lag in reached.items() if lag == 0 and node.kids and self._is_a_read(node, loop)]
        return [read for read in reads if python.is_named(read, POSITION)]

    def _last_row_shown(self, tests: list[Node], fill: Fill) -> float:
        """The last row of the history that a strategy from elsewhere is shown, as in `decide(frame.iloc[: i + 1])`."""
        python, loop = self.python, fill.bar.loop
        reached = python.reach(tests, stop=lambda node: self._ends_the_search(node, loop))
        calls = [node for node, lag in reached.items() if lag == 0 and node.kind == "call"]
        rows = [-NEVER]
        for given in (given for call in calls if _DECIDES.search(call.path.lower()) for given in call.positional):
            history = python.resolve(given)
            history = (history.receiver or history) if history.text == "copy" else history
            if given.parent not in python.callee and history.kind == "index" and history.kids[1].kind == "slice":
                bar = python.bar_of(history)
                rows += [bar.row] if bar and bar.loop is loop else []
        return max(rows)

    def on_an_unknown_signal(self) -> Iterator[Fill]:
        """Entries at a close under a condition that cannot be traced to any price."""
        for fill in self.python.fills:
            tests = [test for test, _ in self._tests(fill)]
            if (
                fill.opens
                and fill.field == "close"
                and tests
                and max(self._last_close_needed(fill.bar.loop, tests), self._last_row_shown(tests, fill)) == -NEVER
            ):
                yield fill

    def chosen_afterwards(self) -> Iterator[Node]:
        """Matches `returns.loc[day, winners]`, where that day's close picks the winners."""
        python = self.python
        for node in python.nodes["index"]:
            chosen = node.kids[-1]
            if chosen.kind != "name" or not any(python.loops(node)) or node in python.decisions:
                continue
            row = node if len(node.kids) == 3 else node.kids[0]
            if row.kind == "index" and (bar := python.bar_of(row)) and not python.is_item(chosen):
                lag = python.return_lag(python.frame_of(row))
                if lag is not None and self._last_close_in([chosen], bar.loop) >= bar.row - lag:
                    yield node

    def _tests(self, fill: Fill) -> list[tuple[Node, bool]]:
        """Each test on the way to a fill, and whether it is the fill's own and not that of an earlier branch."""
        tests = self.python.conditions(fill.statement)
        inner = takewhile(lambda loop: loop is not fill.bar.loop, self.python.loops(fill.statement))
        tests += [(loop.kids[0].kids[0].kids[1], True) for loop in inner if loop.text == "each"]  # the symbols chosen
        return [
            (test, passed or test.parent.text == "not")
            for test, passed in tests
            if not self._is_sanity(test) and not self._is_of_the_size(test, fill)
        ]

    def _skips(self, test: Node, fill: Fill) -> bool:
        branch = next((outer for outer in test.ancestors() if outer.kind == "if"), None)
        return branch is not None and not branch.holds(fill.statement)

    def _is_sanity(self, test: Node) -> bool:
        """Matches `price > 0`, which only keeps bad data out."""
        if test.kind != "op" or len(test.kids) != 2 or self.python.number(test.kids[1]) != 0:
            return False
        names = (self.python.column(part) or part.text for part in test.kids[0].walk())
        return bool(self.python.field_of(test.kids[0])) or any(_NEVER_NEGATIVE.search(words(name)) for name in names)

    def _is_of_the_size(self, test: Node, fill: Fill) -> bool:
        """Matches `n >= 1`, where `n` is an amount divided by the fill's price."""
        python = self.python
        size = python.resolve(test.kids[0]) if test.kind == "op" and test.kids[0].kind == "name" else test
        quotients = [
            part for part in size.walk() if size is not test and part.kind == "op" and part.text in ("/", "//")
        ]
        return any(
            python.field_of(part.kids[-1]) == fill.field and not python.age.found(part.kids[0]) for part in quotients
        )

    def _is_a_gap(self, fill: Fill) -> bool:
        """Whether the condition tests the open that it fills at, as it does where a bar opens beyond a stop."""
        operands = [kid for test, _ in self._tests(fill) for kid in test.kids if test.kind == "op"]
        return not fill.opens and fill.field == "open" and any(self.python.field_of(kid) == "open" for kid in operands)

    def _last_close_needed(self, loop: Node, tests: list[Node]) -> float:
        """Its row after the loop's own. A loop over chosen rows, as in `frame[signal].iterrows()`, is a test too."""
        is_chosen = loop.text == "each" and self._chosen_by_its_close(loop.kids[0].kids[0].kids[1])
        return max(self._last_close_in(tests, loop), 0 if is_chosen else -NEVER)

    def at_chosen_rows(self) -> Iterator[Node]:
        """Matches `buys` in `sells - buys`, where each holds the prices of the rows that a signal chose."""
        python = self.python
        pairs = [node for node in python.nodes["op"] if node.text in ("-", "/") and len(node.kids) > 1]
        for profit in pairs if python.framework == "pandas" else ():
            later, earlier = (self._chosen_by_its_close(kid) for kid in profit.kids[:2])
            if not (later and earlier and later.kids and earlier.kids):
                continue
            is_a_price = python.field_of(profit.kids[1]) in ("open", "close") and python.field_of(profit.kids[0])
            if repr(later.kids[1]) != repr(earlier.kids[1]) and is_a_price and profit not in python.compared:
                yield profit.kids[1]

    def noted_on_the_signals_rows(self) -> Iterator[Node]:
        """Matches `frame["entry"] = np.where(signal, close, np.nan)`, where a profit is measured from that column."""
        python = self.python
        for node in python.nodes["assign"] if python.framework == "pandas" else ():
            target, value = node.kids
            if not python.column(target) or not ENTRY.search(words(python.name_of(target))) or any(python.loops(node)):
                continue
            if value.text == "where" and len(value.kids) > 1:
                mask, price = value.kids[1], value.argument(1) if python.is_module(value.receiver) else value.receiver
            else:
                mask, price = target.kids[1] if len(target.kids) == 3 else None, value
            if not (mask and price and python.is_discrete(mask) and python.closing(mask) == 0):
                continue
            if python.field_of(price) in ("open", "close") and node in python.in_profits:
                yield node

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
                reads = [node for node in reached if self._is_a_read(node, loop)]
                known = [node for node in reads if python.closing(node) >= min(python.own_lag(node), 0)]
                ages += [reached[node] + python.closing(node) for node in known]
        return -min(ages)

    def _alternatives(self, test: Node) -> list[Node]:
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
        return is_outside or self._is_a_read(node, loop) or is_carried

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
