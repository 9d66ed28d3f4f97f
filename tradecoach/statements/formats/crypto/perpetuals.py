"""Futures that settle in their quote, in a history that states the profit which each fill realized."""

from collections import defaultdict, deque
from collections.abc import Iterable
from dataclasses import dataclass, field
from decimal import Decimal
from itertools import islice

from tradecoach.ledger.activity import CLOSE, PERPETUAL, Activity
from tradecoach.ledger.money import CENT, ZERO

from ...claims import Realized
from ...collector import Collector

_MAX_LOOKAHEAD = 200  # fills


@dataclass
class _Held:
    side: int = 0
    quantity: Decimal = ZERO
    price: Decimal = ZERO  # the average, on which the exchange reckons the profit
    closes: list[Activity] = field(default_factory=list)
    stated: Decimal = ZERO
    whole: bool = True  # no part of the position is older than the file


def follow(profits: dict[Activity, Decimal], collector: Collector) -> None:
    """`profits` has the fills in the order they happened.

    A profit that the file's own entries cannot explain is that of an older position, so its fill opens nothing.
    """
    positions: dict[str, _Held] = {}
    hedged: dict[str, dict[int, Decimal]] = {}  # each side's quantity, while both may be held
    coming: dict[str, deque[Activity]] = defaultdict(deque)
    for fill in profits:
        coming[fill.instrument.key].append(fill)
    for fill, profit in profits.items():
        key = fill.instrument.key
        coming[key].popleft()
        held = positions.setdefault(key, _Held())
        fill.position_id, left = PERPETUAL, fill.quantity
        if key in hedged:
            _net(fill, profit, hedged[key])
            if not any(hedged[key].values()):
                del hedged[key]
            continue
        if held.quantity and held.side != fill.side:
            closed = min(left, held.quantity)
            made = held.side * (fill.price - held.price) * closed
            explained = abs(made - profit) <= CENT + abs(fill.price) * closed / 10**6
            # With no profit where one was due, it closed nothing, so it opened the other side.
            if not profit and (not explained or _is_hedge_at_entry(fill, held, coming[key], profits)):
                hedged[key] = {held.side: held.quantity, fill.side: fill.quantity}
                del positions[key]
                collector.notice("A long and a short that were held at once were netted.")
                continue
            held.quantity, left = held.quantity - closed, left - closed if explained else ZERO
            held.closes.append(fill)
            held.stated, held.whole = held.stated + profit, held.whole and explained
            fill.effect = "" if left else CLOSE
            if not explained:
                collector.notice(_UNEXPLAINED)
            if not held.quantity:
                if held.whole:
                    collector.statement.claims.realized.append(Realized(fill.line, held.stated, held.closes, net=False))
                held = positions[key] = _Held()
        elif profit:
            fill.effect, left = CLOSE, ZERO
            if held.quantity:  # it must not add to what is held, nor close it
                fill.position_id = f"earlier {PERPETUAL}"
        if left:
            held.price = (held.price * held.quantity + fill.price * left) / (held.quantity + left)
            held.side, held.quantity = fill.side, held.quantity + left


def _is_hedge_at_entry(
    fill: Activity, held: _Held, later: Iterable[Activity], profits: dict[Activity, Decimal]
) -> bool:
    """At the entry price, a close and a hedge both make nothing. A hedge shows in what is closed afterwards.

    That is more than a close would have left on one side, and no more than the two sides of a hedge hold.
    """
    net = held.side * held.quantity + fill.side * fill.quantity
    sides = {held.side: held.quantity, fill.side: fill.quantity}
    for row in islice(later, _MAX_LOOKAHEAD):
        if not profits[row]:
            sides[row.side] += row.quantity
        elif row.quantity > sides[-row.side]:
            return False
        elif row.quantity > -row.side * net:
            gain = -row.side * (row.price - fill.price) * row.quantity
            return net * row.side >= 0 or abs(gain - profits[row]) <= CENT + abs(row.price) * row.quantity / 10**6
        else:
            sides[-row.side] -= row.quantity
        net += row.side * row.quantity
    return False


def _net(fill: Activity, profit: Decimal, sides: dict[int, Decimal]) -> None:
    """Netting changes which fill makes a profit, but not their sum once both sides are closed."""
    if not profit:
        sides[fill.side] += fill.quantity
    elif sides[-fill.side]:
        sides[-fill.side] = max(sides[-fill.side] - fill.quantity, ZERO)
    else:
        fill.effect, fill.position_id = CLOSE, f"earlier {PERPETUAL}"


_UNEXPLAINED = (
    "Some stated profits do not follow from the file's entries. A position is older than the file, "
    "or the account held a long and a short at once."
)
