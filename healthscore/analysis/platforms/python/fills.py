"""Where a hand-written backtest loop books a trade, and at which price."""

import re
from collections.abc import Iterator
from functools import cached_property
from itertools import chain, islice
from typing import NamedTuple

from ...flow.program import words
from ...tree import Node
from .bars import Bar
from .profits import MONEY, Profits

ENTRY = re.compile(r"(?:entry|buy) (?:price|px)$|^entry$")
_ACCOUNT = re.compile(r"^(?:equity|portfolio|wallet|total|(?:total |net )?(?:profit|pnl))$")
_EXIT = re.compile(r"\b(?:exit|sell|sold|cover|sp)")
_LEVEL = re.compile(
    r"stop|\b[st][lp]\b|target|level|limit|trigger|trail|peak|trough|best|high|low|max|min|prev|ref|signal|setup"
)
_RECORDS = re.compile(r"\b(?:trades(?: df)?|trade log|orders|fills|levels)$")
_AN_OPEN_TRADE = re.compile(r"^(?:(?:open|active|current|long|short) (?:trade|position)s?|positions?|buys|entries)$")
_SIMULATED = re.compile(r"portfolio|account|backtest|wallet")
_MAX_FILLS = 100  # which keeps the work linear
_RECORDS_AN_EXIT = re.compile("exit|pnl|profit|return")


class Fill(NamedTuple):
    statement: Node
    price: Node
    field: str
    bar: Bar
    opens: bool


def says_buy(record: Node) -> bool:
    return any(str(part.value).lower() in ("buy", "long") for part in record.walk())


def _is_over_records(loop: Node) -> bool:
    """Whether a loop runs over finished trades or over price levels, which are no bars."""
    values = loop.kids[0].kids[0].kids[1].walk() if loop.text == "each" else ()
    return any(_RECORDS.search(words(part.text)) for part in values if part.kind in ("name", "member"))


class Fills(Profits):
    @cached_property
    def fills(self) -> list[Fill]:
        found: list[Fill] = []
        for node in self.nodes["assign"] + self.nodes["keyword"] if self.framework == "pandas" else ():
            if len(found) < _MAX_FILLS and node.text != "each" and self.loops_through_callers(node) and self.live(node):
                found += self._in_a_record(node) if node.kind == "keyword" else [*self._noted(node), *self._paid(node)]
        if self.framework == "pandas":
            found += islice(chain(self._held_for_some_bars(), self._handed_to_an_account()), _MAX_FILLS)
        return found

    def _held_for_some_bars(self) -> Iterator[Fill]:
        """The earlier price in `profit += close[i + 5] - close[i]`, where a branch holds a trade for several bars."""
        for profit in self._gains:
            later, earlier = (self._fill(profit, side, opens=True) for side in profit.kids[:2])
            if later and earlier and later.bar.loop is earlier.bar.loop and later.bar.row > 1 and earlier.bar.row == 0:
                yield earlier

    def _handed_to_an_account(self) -> Iterator[Fill]:
        """The price in `portfolio.buy(symbol, size, close)`, where another file defines the portfolio."""
        for call in self.calls("buy", "open_position", "open_long", "enter_long"):
            is_simulated = _SIMULATED.search(words(call.path)) and not re.search("(?i)limit|stop", repr(call.kids[1:]))
            if is_simulated and call not in self.callee and any(self.loops(call)) and self.live(call):
                given = [*call.positional, call.argument(None, "price")]
                yield from (fill for price in given if price and (fill := self._fill(call, price, opens=True)))

    @cached_property
    def trade_conditions(self) -> list[Node]:
        """What decides a loop's entries and payments, whether or not their price can be followed."""
        found = [fill.statement for fill in self.fills if fill.opens]
        for node in self.nodes["assign"] if self.framework == "pandas" else ():
            if node.guard.kind == "guard" and any(self.loops(node)):
                name, value = words(self.name_of(node.kids[0])), node.kids[1]
                is_set = ENTRY.search(name) and self.constant(value) is None and value.text not in ("None", "nan")
                if is_set or (node.text in ("+=", "-=") and name in ("cash", "money")):
                    found.append(node)
        return [node.guard for node in found]

    def _fill(self, statement: Node, price: Node, *, opens: bool) -> Fill | None:
        price = self.without_costs(price)
        bar = self.bar_of(price)
        field = self.field_of(price) if bar and not _is_over_records(bar.loop) else None
        return Fill(statement, price, field, bar, opens) if bar and field else None

    def _in_a_record(self, field: Node) -> Iterator[Fill]:
        """The price in `Trade(entry_price=close)`, `{"side": "buy", "price": close}` or `held = {"price": close}`."""
        record, is_named = field.parent, bool(ENTRY.search(words(field.text)))
        if not is_named and not (field.text.lower() == "price" and (says_buy(record) or record.parent.text == "=")):
            return
        fill = self._fill(field, field.kids[0], opens=True)
        is_an_exit = any(_RECORDS_AN_EXIT.search(words(other.text)) for other in record.kids)  # it repeats the entry
        if fill and not is_an_exit and (is_named or self._opens_a_trade(field, fill.bar.loop)):
            yield fill

    def _noted(self, node: Node) -> Iterator[Fill]:
        """A bar's price that is kept, and that a profit is later measured from."""
        name, value = words(self.name_of(node.kids[0])), node.kids[1]
        is_named = bool(ENTRY.search(name))
        if node.text not in ("=", "append") or (_LEVEL.search(name) and not is_named):
            return
        if value.kind == "list" and says_buy(value):  # trades.append((day, "buy", close))
            fills = (self._fill(node, item, opens=True) for item in value.kids)
            yield from (fill for fill in fills if fill and self._opens_a_trade(node, fill.bar.loop))
        elif _AN_OPEN_TRADE.search(name) and (value.kind == "list" or value.text in ("Position", "Trade")):
            yield from (fill for item in value.kids if (fill := self._fill(node, item, opens=True)))
        elif (fill := self._fill(node, value, opens=True)) is None:
            return
        elif node not in self.in_profits:
            if is_named and node.text == "=" and not self._serves_a_signal(node):
                yield fill
        elif is_named or (not _EXIT.search(name) and self._is_a_cost_basis(node, fill.bar.loop)):
            yield fill
        elif _EXIT.search(name):
            yield fill._replace(opens=False)
        elif "buy" in name or self._flag_set_with(node, fill.bar.loop):
            yield fill._replace(opens="buy" in name or self._leaves_flat(node, fill.bar.loop))

    def _is_a_cost_basis(self, note: Node, loop: Node) -> bool:
        """Whether a branch keeps a price for later bars, where another branch takes a gain from it."""
        return note.guard.kind == "guard" and any(
            self.is_state(use, loop) or self._is_of_an_earlier_round(note, use)
            for use in self._in_gains.get(self.key(note.kids[0]), ())[:24]
            if note in self.definitions(use) and not note.parent.holds(use)
        )

    def _opens_a_trade(self, record: Node, loop: Node) -> bool:
        """Whether a record of a purchase changes the position, or joins a list of trades."""
        statement = next((outer for outer in (record, *record.ancestors()) if outer.kind == "assign"), None)
        if self._leaves_flat(record, loop):
            return True
        if statement is None or statement.text != "append" or statement in self._near_a_profit:
            return False
        return says_buy(statement.kids[1]) and "trade" in words(self.name_of(statement.kids[0]))

    def _leaves_flat(self, node: Node, loop: Node) -> bool:
        flag = self._flag_set_with(node, loop)
        return flag is not None and self.constant(flag) not in (0, "flat") and flag.text != "None"

    def _serves_a_signal(self, note: Node) -> bool:
        """Whether a price only places a stop, or its branch writes a signal that other code fills."""
        targets = [other.kids[0] for other in note.parent.kids[:40] if other.kind == "assign" and other is not note]
        return note in self._tested or any(self.row_of(target) is not None for target in targets)

    def _paid(self, node: Node) -> Iterator[Fill]:
        """`shares = cash / price` and `cash -= shares * price` open a trade, and `cash += shares * price` ends it."""
        if node.kind != "assign" or node.text not in ("=", "+=", "-=", "append"):
            return
        value, name = self.resolve(node.kids[1]), words(self.name_of(node.kids[0]))
        is_less = value.text == "-" and self.key(value.kids[0]) == self.key(node.kids[0])
        is_spent = node.text == "-=" or is_less
        yield from (fill for leg in self.legs_paid(node)[:1] if (fill := self._fill(node, leg, opens=True)))
        is_money = MONEY.search(name) or (is_spent and _ACCOUNT.search(name))
        if is_spent and is_money:  # one unit
            units = value.kids[:2] if value.text in ("+", "-") else [node.kids[1]]
            yield from (fill for unit in units if (fill := self._fill(node, unit, opens=True)))
        for part in (inner for outer in value.walk() if outer.kids or is_spent for inner in self._arithmetic(outer)):
            is_division = part.text != "*"
            for price in part.kids[-1:] if is_division else part.kids:
                amounts = [kid for kid in part.kids if kid is not price]
                fill = self._fill(node, price, opens=is_division or is_spent or "buy" in name.split())
                if fill is None or any(self.bar_of(kid) and not self._is_money(kid) for kid in amounts):
                    continue
                if is_division:
                    is_return = any(self.bar_of(kid) and self.field_of(kid) for kid in amounts[0].walk())
                    is_spendable = any(self._is_kept_up(kid, fill.bar.loop) for kid in amounts[0].walk())
                    is_trade = self._is_money(amounts[0]) and not is_return and node not in self._only_tested
                    is_trade &= is_spendable or self._is_carried(node, fill.bar.loop)
                else:
                    is_kept_up = is_less and self.own_lag(value.kids[0]) == 1
                    is_trade = bool(is_money) and (is_kept_up or self._is_carried(node, fill.bar.loop))
                if is_trade or (self._moves_state(node, amounts, fill.bar.loop)):
                    yield fill

    def _arithmetic(self, node: Node) -> list[Node]:
        """A product or a quotient, with the alias for one looked up."""
        node = self.resolve(node) if node.kind == "name" else node
        return [node] if node.kind == "op" and node.text in ("*", "/", "//") else []

    def _is_money(self, amount: Node) -> bool:
        return any(MONEY.search(words(self.column(part) or part.text)) for part in amount.walk())

    def _is_kept_up(self, amount: Node, loop: Node) -> bool:
        """Whether the loop carries an amount from bar to bar, in a variable or in a column."""
        is_a_column = self.column(amount) is not None and self.own_lag(amount) == 1
        return self.is_state(amount, loop) or (is_a_column and any(map(loop.holds, self.definitions(amount))))

    def _is_carried(self, node: Node, loop: Node) -> bool:
        return node.text != "=" or bool(self._flag_set_with(node, loop)) or self.is_state(node.kids[0], loop)

    def _moves_state(self, node: Node, amounts: list[Node], loop: Node) -> bool:
        """Whether one carried amount is exchanged for another, as in `a = b / price` followed by `b = 0`."""
        emptied = {
            self.key(other.kids[0])
            for other in node.parent.kids[:40]
            if other.kind == "assign" and other.text == "=" and other.kids[1].value == 0
        }
        return any(self.key(part) in emptied and self.is_state(part, loop) for kid in amounts for part in kid.walk())

    def _flag_set_with(self, node: Node, loop: Node) -> Node | None:
        """The new value of the state that let the branch run, as in `position = 1` under `if position == 0`."""
        branch = next(outer for outer in node.ancestors() if outer.kind == "block")
        changed = {self.key(other.kids[0]): other.kids[1] for other in branch.kids[:40] if other.kind == "assign"}
        tests = [test for test, _ in self.conditions(node)]
        flags = [
            test.kids[0] if test.kind == "op" and test.kids[-1].kind in ("constant", "name") else test for test in tests
        ]
        return next(
            (changed[key] for flag in flags if (key := self.key(flag)) in changed and self.is_state(flag, loop)), None
        )
