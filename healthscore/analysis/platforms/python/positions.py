"""Where a position earns a return: by a product, by a selection of rows, or under a loop's condition."""

import re
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from ...flow.program import Lags, words
from ...tree import COMPARISONS, Node
from .fills import Fills
from .returns import POSITION

_RESULT = re.compile(r"strat|pnl|\bret|equity|profit|perf|portfolio")
_ACCOUNT = re.compile(r"strat|pnl|profit|equity|portfolio|capital|balance|cash|wealth|\bnav\b")
_ONE_SIDE = re.compile(r"\b(?:up|down|pos|neg|positive|negative|gain|loss|win)")
_INDICATOR = re.compile(r"\b(?:strength|score|confidence|feature)$")
_TOTALS = ("cumsum", "cumprod", "prod")
_STOP = re.compile(r"stop|\b[st][lp]\b|target|trail")


class Product(NamedTuple):
    """A position times the return that it earns."""

    node: Node
    position: Node
    lag: float  # of the return: 0 for the one that ends at this bar's close, -1 for the next


class Positions(Fills):
    @cached_property
    def products(self) -> list[Product]:
        found = []
        for node, factors in self._pairings():
            if node.parent.text in COMPARISONS:  # a count of hits
                continue
            lags = [self.return_lag(factor, by_ends=self._are_sliced(factors, factor)) for factor in factors]
            earned = [(factor, lag) for factor, lag in zip(factors, lags, strict=True) if lag is not None]
            if len(earned) == 1:
                others = [factor for factor, lag in zip(factors, lags, strict=True) if lag is None]
                held = [other for other in others if self._is_position(other, earned[0][0], node)]
                found += [Product(node, position, earned[0][1]) for position in held + self._tests_for_a_long(node)]
        return found + list(self._earned_under_a_condition())

    def is_merged(self, position: Node) -> bool:
        return any(call.text == "merge" for call in self.frame_calls(list(position.walk())))

    def _are_sliced(self, factors: Sequence[Node], earned: Node) -> bool:
        others = (self.resolve(factor) for factor in factors[:8] if factor is not earned)
        return any(self.drops_first_rows(part) for other in others for part in other.walk())

    def _pairings(self) -> Iterator[tuple[Node, Sequence[Node]]]:
        """Each expression that could pair a position with a return, and its operands."""
        yield from ((node, node.kids) for node in self.nodes["op"] if node.text == "*")
        for call in self.calls("mul", "multiply", "where", "mask"):
            if call.receiver and not self.is_module(call.receiver):
                yield call, [call.receiver, *call.kids[1:2]]
            elif len(call.kids) > 2 and not self._earns_either_way(call):
                yield call, call.kids[1:3]
        for call in self.calls("select"):
            if len(call.kids) > 2 and len(call.kids[1].kids) == len(call.kids[2].kids) > 0:
                yield call, [call.kids[1].kids[0], call.kids[2].kids[0]]
        for call in self.calls("mean", "sum"):  # returns[is_chosen].mean(axis=1)
            chosen = call.receiver
            is_by_row = self.number(call.argument(0, "axis")) == 1
            if is_by_row and chosen and chosen.kind == "index" and self.is_discrete(chosen.kids[1]):
                yield chosen, chosen.kids[:2]
        for node in self.nodes["assign"]:  # frame.loc[signal == 1, "strategy"] = returns
            if node.kids[0].kind == "index" and len(node.kids[0].kids) == 3:
                yield node, [node.kids[0].kids[1], node.kids[1]]
        yield from ((node, node.kids[:2]) for node in self.nodes["choice"] if self.number(node.kids[2]) == 0)
        for node in self.nodes["index"] if self.calls(*_TOTALS) else ():  # returns[signal == 1].cumsum()
            if node in self._summed and self.column(node.kids[1]) is None and self.is_discrete(node.kids[1]):
                yield node, [node.kids[1], node if self.column(node) else node.kids[0]]

    def _earns_either_way(self, choice: Node) -> bool:
        """Matches `np.where(traded, returns - fee, returns)`, but not a short's `-returns`."""
        branches = choice.kids[2:4]
        is_negated = any(part.text == "-" and len(part.kids) == 1 for kid in branches for part in kid.walk())
        return len(branches) == 2 and not is_negated and all(self.return_lag(kid) is not None for kid in branches)

    def _tests_for_a_long(self, node: Node) -> list[Node]:
        """The tests such as `if position[i] == 1:` around the node, in a loop over bars."""
        tests = [test for test, passed in self.conditions(node) if passed and test.text in ("==", ">")]
        return [
            test
            for test in tests
            if self.number(test.kids[-1]) == (test.text == "==")
            and self.row_of(test.kids[0]) is not None
            and self.is_named(test.kids[0], POSITION)
        ]

    def _earned_under_a_condition(self) -> Iterator[Product]:
        """`equity *= 1 + change` in a loop earns the return only on the bars that its condition lets through."""
        for node in self.nodes["assign"]:
            target, value = node.kids
            if node.guard.kind != "guard" or not _ACCOUNT.search(words(self.name_of(target))):
                continue
            factors = value.kids if value.kind == "op" and value.text == "*" else [value]
            lags = [lag for factor in factors if (lag := self.return_lag(factor)) is not None]
            loop = next(self.loops(node), None)
            if len(lags) != 1 or loop is None:
                continue
            tests = [test for test, passed in self.conditions(node) if passed and loop.holds(test)]
            yield from (Product(node, cause, lags[0]) for cause in self._causes(tests, loop))

    def _causes(self, tests: list[Node], loop: Node) -> list[Node]:
        """The entries earlier in this round that set a flag which is tested, or else the tests of the bar itself."""
        if flags := [part for test in tests for part in test.walk() if self.is_state(part, loop)]:
            steps = [step for flag in flags for step, lag in self.inputs(flag) if lag == 0 and step.kind == "assign"]
            return [step for step in steps if loop.holds(step) and self.constant(step.kids[1])]
        return [
            test
            for test in tests
            if self.closing.found(test) and not self._is_of_the_return(test) and not self.is_named(test, _STOP)
        ]

    def _is_of_the_return(self, test: Node) -> bool:
        """Whether a test only tells gains from losses."""
        return test.text in (*COMPARISONS, "sign") and any(
            self.return_lag(self.subject(kid) or kid if kid.text == "abs" else kid) is not None for kid in test.kids
        )

    def is_named(self, value: Node, pattern: re.Pattern[str]) -> bool:
        return any(pattern.search(words(self.column(part) or part.text)) for part in value.walk())

    def _is_position(self, factor: Node, earned: Node, product: Node) -> bool:
        """By its name, or else by its values and by what becomes of the product."""
        statement = next((outer for outer in (product, *product.ancestors()) if outer.kind == "assign"), None)
        name = words(self.name_of(statement.kids[0])) if statement else ""
        if self.is_named(factor, POSITION) or self.is_named(self.series_of_item(factor), POSITION):
            return not _INDICATOR.search(name)
        if _ONE_SIDE.search(name) or not (_RESULT.search(name) or product in self._summed):
            return False
        if product.parent.text == "sum" and self.number(product.parent.parent.argument(0, "axis")) == 1:
            return bool(_ACCOUNT.search(name)) or product in self._summed  # a weight for each symbol
        test = self.resolve(factor)
        if len(test.kids) == 2 and test.text in COMPARISONS and self.field_of(test.kids[0]) and test.kids[1].value == 0:
            return False  # it keeps bad prices out
        if self._is_of_the_return(test) and not (
            _ACCOUNT.search(name) or (self.definitions(factor) and product.text == "*")
        ):
            return False
        is_product = product.text in ("*", "mul", "multiply")
        is_result = _ACCOUNT.search(name) or (is_product and _RESULT.search(name))
        is_a_side = self.is_discrete(factor) or (is_product and test.text == "predict")
        return bool(is_result or (product in self._summed and self.closing.found(factor))) and is_a_side

    @cached_property
    def _summed(self) -> Lags:
        """What goes into an equity curve: a running total that nothing is compared with."""
        totals = self.calls(*_TOTALS)
        tested = self.reach(node for node in self.nodes["op"] if totals and node.text in COMPARISONS)
        return self.values_behind(call for call in totals if call not in tested)

    def is_discrete(self, factor: Node) -> bool:
        """Whether the value is a yes or no, or a side."""
        for _ in range(8):
            factor = self.resolve(factor)
            if factor.text in COMPARISONS or factor.text in ("where", "sign", "select", "&", "|"):
                return True
            if factor.kind == "choice":
                return self._is_a_side(factor.kids[1])
            if factor.kind == "loop":  # a comprehension
                factor = factor.kids[3].kids[0].kids[-1]
            elif factor.text in ("apply", "map") and len(factor.kids) > 1 and factor.kids[1].text == "lambda":
                factor = factor.kids[1].kids[0]
            elif factor.receiver is not None:
                factor = factor.receiver
            else:
                steps = [step.kids[1] for step in self.definitions(factor) if step.kind == "assign"]
                if len(steps) > 1 and any(self._is_a_side(step) and self.number(step) for step in steps):
                    return all(self._is_a_side(step) or step.kind in ("call", "member") for step in steps)
                break
        return False

    def _is_a_side(self, value: Node) -> bool:
        return self.number(value) in (-1, 0, 1)
