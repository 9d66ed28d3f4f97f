"""The middle of many values, without sorting them all."""

from collections.abc import Sequence
from datetime import timedelta
from decimal import Decimal
from typing import TypeVar

T = TypeVar("T", Decimal, timedelta)

_SAMPLE, _MARGIN = 1000, 60  # the middle lies this near the sample's all but always


def middle(values: Sequence[T]) -> tuple[T, T]:
    """The two middle values in order, which of an odd number are one and the same."""
    lower, upper = (len(values) - 1) // 2, len(values) // 2
    if len(values) > 4 * _SAMPLE:
        sample = sorted(values[:: len(values) // _SAMPLE])
        least, most = sample[len(sample) // 2 - _MARGIN], sample[len(sample) // 2 + _MARGIN]
        above = [value for value in values if value >= least]
        near, below = sorted([value for value in above if value <= most]), len(values) - len(above)
        if below <= lower and upper < below + len(near):
            return near[lower - below], near[upper - below]
    ordered = sorted(values)
    return ordered[lower], ordered[upper]


def median(amounts: Sequence[Decimal]) -> Decimal:
    lower, upper = middle(amounts)
    return lower if len(amounts) % 2 else (lower + upper) / 2
