"""Futures that settle in their quote, in a history that states the profit which each fill realized."""

from dataclasses import dataclass, field
from decimal import Decimal

from tradecoach.ledger.activity import CLOSE, Activity
from tradecoach.ledger.money import CENT, ZERO

from ...claims import Realized
from ...collector import Collector

POSITION = "perpetual"  # keeps them apart from the coins owned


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
    for fill, profit in profits.items():
        key = fill.instrument.key
        held = positions.setdefault(key, _Held())
        fill.position_id, left = POSITION, fill.quantity
        if key in hedged:
            _net(fill, profit, hedged[key])
            if not any(hedged[key].values()):
                del hedged[key]
            continue
        if held.quantity and held.side != fill.side:
            closed = min(left, held.quantity)
            made = held.side * (fill.price - held.price) * closed
            explained = abs(made - profit) <= CENT + abs(fill.price) * closed / 10**6
            if not (explained or profit):  # it closed nothing, so it opened the other side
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
                fill.position_id = f"earlier {POSITION}"
        if left:
            held.price = (held.price * held.quantity + fill.price * left) / (held.quantity + left)
            held.side, held.quantity = fill.side, held.quantity + left


def _net(fill: Activity, profit: Decimal, sides: dict[int, Decimal]) -> None:
    """Netting changes which fill makes a profit, but not their sum once both sides are closed."""
    if not profit:
        sides[fill.side] += fill.quantity
    elif sides[-fill.side]:
        sides[-fill.side] = max(sides[-fill.side] - fill.quantity, ZERO)
    else:
        fill.effect, fill.position_id = CLOSE, f"earlier {POSITION}"


_UNEXPLAINED = (
    "Some stated profits do not follow from the file's entries. A position is older than the file, "
    "or the account held a long and a short at once."
)
