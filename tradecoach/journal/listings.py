"""The fills of many trades as one sequence, of which only the page asked for is read."""

from bisect import bisect_right
from decimal import Decimal
from itertools import accumulate
from typing import Any

from django.db.models import QuerySet

from tradecoach.ledger.money import plain

from . import bulk
from .models import Instrument, Trade


class Fills:
    def __init__(self, trades: QuerySet[Trade]) -> None:
        counts = bulk.select(trades, "id", "fill_count")
        self._ids = [pk for pk, _ in counts]
        self._starts: list[int] = [0, *accumulate(count for _, count in counts)]

    def __len__(self) -> int:
        return self._starts[-1]

    def __getitem__(self, part: slice) -> list[dict[str, Any]]:
        first = bisect_right(self._starts, part.start) - 1
        ids = self._ids[first : bisect_right(self._starts, part.stop - 1)]
        trades = Trade.objects.only("key", "account", "step_text").in_bulk(ids)
        steps = [(trades[pk], step) for pk in ids if pk in trades for step in trades[pk].steps if step["fill"]]
        steps = steps[part.start - self._starts[first] : part.stop - self._starts[first]]
        instruments = Instrument.objects.in_bulk({step["fill"][0] for _, step in steps})
        return [_fill(trade, step, instruments[step["fill"][0]]) for trade, step in steps]


def _fill(trade: Trade, step: dict[str, Any], instrument: Instrument) -> dict[str, Any]:
    change = Decimal(step["change"])
    return {
        **{name: getattr(instrument, name) for name in ("symbol", "underlying", "asset", "currency")},
        "id": step["row"],
        "trade": trade.key,
        "account": trade.account_id,
        "time": step["when"],
        "side": "buy" if change > 0 else "sell",
        "quantity": plain(abs(change)),
        "price": step["price"],
        "multiplier": plain(instrument.multiplier),
        "costs": step["cost"],
        "realized": step["pnl"],
    }
