"""Naming an option order by the shape of its legs."""

from collections.abc import Iterable

from .instruments import CALL, Asset
from .money import ZERO
from .round_trips import Leg

OTHER = "other spread"


def classify(order: Iterable[Leg]) -> str:
    """The order's option strategy, or an empty string if it has no option."""
    options: list[Leg] = []
    others: list[Leg] = []
    for leg in order:
        if leg.quantity:
            (options if leg.instrument.right else others).append(leg)
    if not options:
        return ""
    if others:
        return "covered call" if len(options) == len(others) == 1 and _is_covered_call(*options, *others) else OTHER
    if len(options) == 1:
        direction = "long" if options[0].quantity > 0 else "short"
        return f"{direction} {'call' if options[0].instrument.right == CALL else 'put'}"
    for leg in options:
        if leg.instrument.underlying != options[0].instrument.underlying:
            return OTHER
    options.sort(key=lambda leg: leg.instrument.strike or ZERO)
    if len(options) == 2:
        return _two_legs(*options)
    if len({leg.instrument.term for leg in options}) > 1:
        return OTHER
    return _wings(options)


def _is_covered_call(call: Leg, cover: Leg) -> bool:
    is_short_call = call.instrument.right == CALL and call.quantity < 0
    return is_short_call and cover.instrument.asset is Asset.SHARE and cover.quantity > 0


def _two_legs(low: Leg, high: Leg) -> str:
    same_term = low.instrument.term == high.instrument.term
    same_strike = low.instrument.strike == high.instrument.strike
    if low.instrument.right != high.instrument.right:
        if same_term and low.quantity == high.quantity:
            return "straddle" if same_strike else "strangle"
        return OTHER
    if low.quantity * high.quantity > 0:
        return OTHER
    if low.quantity != -high.quantity:
        return "ratio"
    return "vertical" if same_term else "calendar" if same_strike else "diagonal"


def _wings(options: list[Leg]) -> str:
    calls = [leg for leg in options if leg.instrument.right == CALL]
    puts = [leg for leg in options if leg.instrument.right != CALL]
    shape = [leg.quantity / (puts + calls)[0].quantity for leg in puts + calls]
    if not (calls and puts):
        return "butterfly" if shape == [1, -2, 1] else "condor" if shape == [1, -1, -1, 1] else OTHER
    if len(puts) == 2 and shape == [1, -1, -1, 1]:
        return "iron butterfly" if puts[1].instrument.strike == calls[0].instrument.strike else "iron condor"
    return OTHER
