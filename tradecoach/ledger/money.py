"""Decimal helpers. Figures are rounded only here, when they are shown."""

from collections.abc import Collection, Iterable, Mapping
from decimal import ROUND_HALF_UP, Context, Decimal
from typing import TypeVar

K = TypeVar("K")

ZERO = Decimal(0)
ONE = Decimal(1)
CENT = Decimal("0.01")

# Pro-rata shares are kept to twelve places, so that sums of them are exact in a 28-digit context.
GRAIN = Decimal("1e-12")
# A third plus a sixth of a cent must round as half a cent does, so the grain's noise goes first.
_NOISE = Decimal("1e-9")
_WIDE = Context(prec=60)


def total(amounts: Iterable[Decimal]) -> Decimal:
    return sum(amounts, ZERO)


def pro_rata(amount: Decimal, part: Decimal, whole: Decimal) -> Decimal:
    return _WIDE.quantize(amount * part / whole, GRAIN) if amount else ZERO


def to_grains(amount: Decimal) -> int:
    """Whole numbers add up several times as fast as Decimals, and as exactly."""
    return round(amount.scaleb(12, _WIDE))


def from_grains(grains: int) -> Decimal:
    return Decimal(grains).scaleb(-12, _WIDE)


def rounded(value: Decimal, step: Decimal) -> Decimal:
    """Round half up to a multiple of `step`, never giving a negative zero."""
    result = value.quantize(_NOISE, None, _WIDE).quantize(step, ROUND_HALF_UP, _WIDE)
    return result if result else abs(result)


def cents(amount: Decimal) -> Decimal:
    return rounded(amount, CENT)


def shown_ratio(ratio: Decimal) -> Decimal:
    return rounded(ratio, Decimal("0.0001"))


def shown_score(score: Decimal) -> Decimal:
    return rounded(score, Decimal("0.1"))


def plain(number: Decimal) -> str:
    """The number with no exponent and no trailing zeros."""
    if not number:
        return "0"
    if "E" in (text := str(number)):
        return f"{number.normalize(_WIDE):f}"
    return text.rstrip("0").rstrip(".") if "." in text else text


def settle(parts: Mapping[K, Decimal]) -> dict[K, Decimal]:
    """Round parts to cents so that they add up to their rounded total, by largest remainder."""
    return {key: count * CENT for key, count in zip(parts, whole_cents(parts.values()), strict=True)}


def whole_cents(parts: Collection[Decimal]) -> list[int]:
    """As `settle`, in numbers of cents."""
    scale, per_cent = 1 / _NOISE, int(CENT / _NOISE)
    fine = [round(part * scale) for part in parts]
    shown, left = [part // per_cent for part in fine], [part % per_cent for part in fine]
    spare = int(cents(total(parts)) / CENT) - sum(shown)
    for at in sorted(range(len(left)), key=left.__getitem__, reverse=True)[:spare]:
        shown[at] += 1
    return shown
