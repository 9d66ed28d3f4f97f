"""Estimated costs, for fills whose file carries none."""

from collections.abc import Iterable
from decimal import Decimal
from typing import NamedTuple

from msgspec.structs import replace

from .activity import FILL, Activity, chronological
from .instruments import Asset
from .money import GRAIN


class Schedule(NamedTuple):
    per_order: Decimal
    per_share: Decimal
    per_option: Decimal
    per_future: Decimal
    percent: Decimal  # of the value of shares, crypto, forex and CFDs

    def of(self, fill: Activity) -> Decimal:
        """Without the charge per order."""
        if fill.instrument.is_option:
            return self.per_option * fill.quantity
        if fill.instrument.asset is Asset.FUTURE:
            return self.per_future * fill.quantity
        per_unit = self.per_share if fill.instrument.asset is Asset.SHARE else 0
        return per_unit * fill.quantity + abs(fill.value) * self.percent / 100


def estimates(activities: Iterable[Activity], schedule: Schedule) -> dict[Activity, Activity]:
    """Each fill that lacks costs, with a copy that has them. An order's first fill pays for the order."""
    if not any(schedule):
        return {}
    priced, orders = {}, set()
    for fill in sorted((row for row in activities if row.lacks_costs and row.kind is FILL), key=chronological):
        cost = schedule.of(fill) + (0 if fill.order in orders else schedule.per_order)
        orders.add(fill.order)
        if not fill.cost:
            priced[fill] = replace(fill, commission=cost.quantize(GRAIN))
    return priced
