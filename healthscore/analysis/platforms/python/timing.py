"""Whether a hand-written loop's fill comes after the close that its condition needs."""

import re
from collections.abc import Iterator
from itertools import takewhile

from ...flow.program import NEVER, words
from ...tree import Node
from .bars import COSTS
from .fills import ENTRY, Fill
from .needs import Needs
from .returns import POSITION

_IN_THE_MARKET = re.compile(r"pos|position|in (?:position|trade|market)")
_DECIDES = re.compile(r"signal|strat|decide|decision")


class Timing(Needs):
    def stale(self) -> Iterator[Fill]:
        """Fills at an open or an earlier close, under a condition on a later close."""
        for fill in self.python.fills:
            if fill.field in ("open", "close") and not self._is_a_gap(fill):
                needed = self._last_close_needed(fill.bar.loop, [test for test, is_met in self._tests(fill) if is_met])
                is_late = needed > fill.bar.row or (needed == fill.bar.row and fill.field == "open")
                if is_late and not (fill.opens and needed > 0):  # that is an index into the future
                    yield fill

    def before_the_bar_moved(self) -> Iterator[Fill]:
        """Entries at a bar's open, under a test of the high or the low that it went on to make."""
        python = self.python
        for fill in (fill for fill in python.fills if fill.opens and fill.field == "open"):
            tests = [test for test, is_met in self._tests(fill) if is_met]
            compared = [
                {python.field_of(kid) for kid in test.kids if python.bar_of(kid) == fill.bar}
                for whole in tests
                for test in self._alternatives(whole)
                if test.text in ("<", "<=", ">", ">=")
            ]
            is_a_gap = any("open" in fields for fields in compared)
            is_a_breakout = any(fields in ({"high"}, {"low"}) for fields in compared)
            if is_a_breakout and not is_a_gap and len(python.options(fill.price)) == 1:
                yield fill

    def at_a_level_passed(self) -> Iterator[Fill]:
        """Matches `if close > high[i - 1]: position, entry = 1, high[i - 1]`. A pending order opens no position."""
        python = self.python
        for fill in python.fills:
            if not (fill.opens and fill.field in ("high", "low") and fill.statement in python.in_profits):
                continue
            beside = [other for other in fill.statement.parent.kids[:40] if other.kind == "assign"]
            is_opened = any(
                _IN_THE_MARKET.fullmatch(words(python.name_of(other.kids[0]))) and python.constant(other.kids[1])
                for other in beside
            )
            tests = [test for test, is_met in self._tests(fill) if is_met and self._has_a_close(test, fill.bar.loop)]
            if is_opened and fill.bar.row <= 0 and tests:
                yield fill

    def _has_a_close(self, test: Node, loop: Node) -> bool:
        return any(self.python.field_of(kid) == "close" and self.python.bar_of(kid) == (loop, 0) for kid in test.kids)

    def at_the_close(self) -> Iterator[Fill]:
        """Entries at the close that their condition needs. Beside an order or a later entry, it only sizes them."""
        python = self.python
        entries = [fill for fill in python.fills if fill.opens]
        waiting = {fill.bar.loop for fill in entries if fill.field == "open" or fill.bar.row > 0}
        sent = [order for order in python.orders if order.text != "close"]
        priced = {fill.bar.loop for fill in entries if fill.statement.kind == "call"}
        waiting |= {loop for order in sent for loop in python.loops_through_callers(order)} - priced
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
        choices = [node for node, lag in reached.items() if lag == 0 and node.kind == "choice" and loop.holds(node)]
        all_or_nothing = [choice.kids[0] for choice in choices if python.number(choice.kids[2]) == 0]
        tests = [test for test in all_or_nothing if not self._is_sanity(test)]
        return tests + [read for read in reads if python.is_named(read, POSITION)]

    def _last_row_shown(self, tests: list[Node], fill: Fill) -> float:
        """The last row of the history that a strategy from elsewhere is shown, as in `decide(frame.iloc[: i + 1])`."""
        python, loop = self.python, fill.bar.loop
        reached = python.reach(tests, stop=lambda node: self._ends_the_search(node, loop))
        calls = [node for node, lag in reached.items() if lag == 0 and node.kind == "call"]
        rows = [-NEVER]
        for given in (given for call in calls if _DECIDES.search(call.path.lower()) for given in call.positional):
            history = python.resolve(given)
            history = (history.receiver or history) if history.text == "copy" else history
            is_a_window = history.kind == "index" and history.kids[1].kind == "slice"
            if given.parent not in python.callee and (is_a_window or self._is_the_fills_row(history, fill)):
                bar = python.bar_of(history)
                rows += [bar.row] if bar and bar.loop is loop else []
        return max(rows)

    def _is_the_fills_row(self, row: Node, fill: Fill) -> bool:
        """Matches `row` in `decide(row)`, where the fill is at `row["close"]`."""
        price = self.python.resolve(fill.price)
        return price.kind in ("index", "member") and repr(self.python.resolve(price.kids[0])) == repr(row)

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

    def paid_on_the_signals_rows(self) -> Iterator[Node]:
        """Matches `positions.diff() * close`, the cash that each change of position pays at its own row's close."""
        python = self.python
        products = [(node, node.kids) for node in python.nodes["op"] if node.text == "*"]
        products += [
            (call, [call.receiver, *call.kids[1:2]]) for call in python.calls("mul", "multiply") if call.receiver
        ]
        for product, factors in products if python.framework == "pandas" else ():
            changes = [change for change in map(python.resolve, factors) if change.text == "diff" and change.receiver]
            is_priced = any(python.field_of(kid) in ("open", "close") for kid in factors)
            is_cash = {"cumsum", "-"} <= (steps := {outer.text for outer in product.ancestors()}) and "abs" not in steps
            is_a_cost = any(python.is_named(kid, COSTS) for kid in factors)
            is_paid = changes and is_priced and is_cash and not is_a_cost and python.live(product)
            if is_paid and python.is_named(changes[0], POSITION) and self._needs_its_close(changes[0]):
                yield product

    def _needs_its_close(self, change: Node) -> bool:
        """A table of positions that starts empty is judged by the columns that are written to it."""
        python, table = self.python, change.kids[0].kids[0]
        if python.closing.found(change) or table.kind != "name" or len(python.definitions(table)) != 1:
            return python.closing(change) == 0
        writes = [step for step in python.nodes["assign"] if step.kids[0].kind == "index" and step.end < table.order]
        columns = [step for step in writes if python.key(step.kids[0].kids[0]) == python.key(table)]
        return bool(columns) and all(python.closing(step) == 0 for step in columns)

    def noted_on_the_signals_rows(self) -> Iterator[Node]:
        """Matches `frame["entry"] = np.where(signal, close, np.nan)`, where a profit is measured from that column."""
        python = self.python
        for node in python.nodes["assign"] if python.framework == "pandas" else ():
            target, value = node.kids
            if not python.column(target) or not ENTRY.search(words(python.name_of(target))) or any(python.loops(node)):
                continue
            mask = target.kids[1] if len(target.kids) == 3 else None
            price: Node | None = value
            if value.text == "where" and len(value.kids) > 1:
                mask, price = value.kids[1], value.argument(1) if python.is_module(value.receiver) else value.receiver
            if not (mask and price and python.is_discrete(mask) and python.closing(mask) == 0):
                continue
            if python.field_of(price) in ("open", "close") and node in python.in_profits:
                yield node
