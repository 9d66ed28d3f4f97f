"""The columns of an account's trades and round-trips, as they are stored."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from datetime import date
from decimal import Decimal
from operator import attrgetter
from typing import Any

from tradecoach.ledger import round_trips, trades
from tradecoach.ledger.activity import DAY, FILL, Activity
from tradecoach.ledger.facts import TradeFacts, TripFacts
from tradecoach.ledger.money import to_grains
from tradecoach.prices.bars import symbol_key

from . import bands, labels, outlines, paths, steps
from .inserts import Columns, columns_of
from .models import Account, Trade
from .rows import note_to_json

_OPEN, _CLOSED, _TRANSFERRED = Trade.Status.OPEN.value, Trade.Status.CLOSED.value, Trade.Status.TRANSFERRED.value
_TRADE_FACTS = [name for name in TradeFacts.__struct_fields__ if name != "note"]
_KEY = attrgetter("key")
_MOST_LEGS = 6  # named in a list of trades


class Outcomes:
    def __init__(
        self, account: Account, names: steps.Names, places: steps.Places, duplicates: Mapping[Activity, Activity]
    ) -> None:
        self._account, self._zone, self._names, self._places = account, account.zone, names, places
        self._aliases: dict[Activity, set[str]] = defaultdict(set)
        for duplicate, winner in duplicates.items():
            self._aliases[winner].add(duplicate.key)

    def of_trips(self, trips: Sequence[round_trips.RoundTrip], facts: Sequence[TripFacts]) -> Columns:
        entries, found = [trip.entry for trip in trips], [trip.path() for trip in trips]
        return columns_of(facts, TripFacts.__struct_fields__) | {
            "underlying": [entry.instrument.underlying for entry in entries],
            "title": [self._title(trip) for trip in trips],
            "opened_on": self._days(entries),
            "size_class": [str(one.size_class) for one in facts],
            "symbol": [symbol_key(path.symbol) if path else "" for path in found],
            "path": [paths.to_text(path) if path else "" for path in found],
        }

    def of_trades(
        self, by_key: Mapping[str, trades.Trade], facts: Sequence[TradeFacts], notionals: Mapping[str, Decimal]
    ) -> Columns:
        """`notionals` has, by a trade's key, the sum over its closed round-trips."""
        some, zone = list(by_key.values()), self._account.timezone
        statuses = [_OPEN if trade.is_open else _CLOSED if trade.matches else _TRANSFERRED for trade in some]
        written = [labels.columns(one.option_strategy, one.note) for one in facts]
        pnls = [to_grains(one.pnl) for one in facts]
        columns: Columns = {
            "key": list(by_key),
            **columns_of(facts, _TRADE_FACTS),
            **self._times(some, statuses),
            **{name: [one[name] for one in written] for name in labels.COLUMNS},
            "title": [self._title(t.round_trips[0]) if t.round_trips else t.underlying for t in some],
            "status": statuses,
            "asset": [str(trade.steps[0].activity.instrument.asset) for trade in some],
            "side": [trade.positions[0].side for trade in some],
            "legs": [self._legs(trade) if len(trade.positions) > 1 else "" for trade in some],
            "fill_count": [len([step for step in trade.steps if step.activity.kind is FILL]) for trade in some],
            "hold_band": [bands.of_hold(one.hold, one.date_only) for one in facts],
            "size_band": [
                bands.of_size(notionals[key]) if status is _CLOSED else None
                for key, status in zip(by_key, statuses, strict=True)
            ],
            "pnl_rank": [float(one.pnl) for one in facts],
            "pnl_grains": list(map(str, pnls)),
            "imported_note": [one.note and note_to_json(one.note) for one in facts],
            "step_text": [steps.to_text(trade.steps, zone, self._names, self._places) for trade in some],
            "row_keys": [self._row_keys(key, trade) for key, trade in by_key.items()],
        }
        return columns | {"outline": outlines.pack(columns, pnls, [to_grains(one.gross) for one in facts])}

    def _times(self, some: Sequence[trades.Trade], statuses: Sequence[str]) -> Columns:
        entries, exits = [trade.steps[0].activity for trade in some], [trade.steps[-1].activity for trade in some]

        def unless_open(closing: Iterable[date], otherwise: Iterable[date | None]) -> list[Any]:
            return [b if status is _OPEN else a for status, a, b in zip(statuses, closing, otherwise, strict=True)]

        first, last = opened_on, closed_on = self._days(entries), self._days(exits)
        if self._account.futures_day:
            first, last = list(map(bands.futures_day, entries)), list(map(bands.futures_day, exits))
        return {
            "opened_at": [entry.time for entry in entries],
            "closed_at": [exit_.time for exit_ in exits],
            "opened_on": opened_on,
            "closed_on": unless_open(closed_on, [None] * len(some)),
            "opened_day": first,
            "day": unless_open(last, first),
            "sequence": [entry.sequence for entry in entries],
            "weekday": list(map(date.weekday, first)),
            "hour": [bands.NO_HOUR if e.precision is DAY else e.time.astimezone(self._zone).hour for e in entries],
        }

    def _days(self, rows: Sequence[Activity]) -> list[date]:
        zone = self._zone
        return [row.local_day(zone) for row in rows]

    def _row_keys(self, key: str, trade: trades.Trade) -> str:
        keys = {key, *map(_KEY, trade.activities)}
        if self._aliases:
            keys.update(*(self._aliases.get(row, ()) for row in trade.activities))
        return " ".join(sorted(keys))

    def _title(self, trip: round_trips.RoundTrip) -> str:
        first, *others = trip.legs.values()
        _, label = self._names[first.instrument]
        return f"{label} + {len(others)} more" if others else label

    def _legs(self, trade: trades.Trade) -> str:
        """Blank for one instrument, which a split makes two positions of."""
        named = (f"{'Long' if p.side > 0 else 'Short'} {self._names[p.instrument][1]}" for p in trade.positions)
        names = list(dict.fromkeys(named))
        others = len(names) - _MOST_LEGS
        return "\n".join(names[:_MOST_LEGS] + [f"and {others} more"] * (others > 0)) if len(names) > 1 else ""
