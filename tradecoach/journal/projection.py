"""A ledger as the rows of the derived tables."""

from collections import defaultdict
from collections.abc import Callable
from datetime import date
from decimal import Decimal
from functools import cache
from operator import attrgetter
from typing import NamedTuple

from msgspec.structs import replace

from tradecoach.ledger import round_trips, trades
from tradecoach.ledger.activity import FILL, Activity
from tradecoach.ledger.duplicates import Merged
from tradecoach.ledger.facts import TradeFacts, TripFacts
from tradecoach.ledger.fifo import Ledger
from tradecoach.ledger.instruments import Instrument
from tradecoach.ledger.money import ZERO, to_grains, total
from tradecoach.prices.bars import symbol_key

from . import bands, labels, outlines, paths, steps
from .models import Account, Gap, OpenPosition, Realized, RoundTrip, SuspectedSplit, Trade
from .rows import fingerprint, instrument_ids, note_to_json
from .tables import Row, Table

_KEY = attrgetter("key")
_OPEN, _CLOSED, _TRANSFERRED = Trade.Status.OPEN.value, Trade.Status.CLOSED.value, Trade.Status.TRANSFERRED.value
_MOST_LEGS = 6  # named in a list of trades


class Facts(NamedTuple):
    """What the scores read of derived rows, by their digests. A trade's come with its key."""

    trades: dict[str, tuple[str, TradeFacts]]
    trips: dict[str, TripFacts]


class Projection:
    def __init__(self, account: Account, ledger: Ledger, merged: Merged, places: steps.Places) -> None:
        self._zone, self._futures_day = account.zone, account.futures_day
        used = {row.instrument for row in merged.activities} | {row.target for row in merged.activities if row.target}
        self._instruments = instrument_ids(account, used)
        self._steps = steps.Writer(account.timezone, self._instruments, places)
        self._label: Callable[[Instrument], str] = cache(attrgetter("label"))
        self._aliases: dict[Activity, set[str]] = defaultdict(set)
        for duplicate, winner in merged.duplicates.items():
            self._aliases[winner].add(duplicate.key)
        self._trade_keys: set[str] = set()
        self._trip_keys: set[str] = set()
        self._trades: list[tuple[str, TradeFacts]] = []
        self._trips: list[TripFacts] = []
        self._realized: dict[tuple[str, date], Decimal] = defaultdict(Decimal)
        self.tables = {model: Table(model) for model in (Trade, RoundTrip, OpenPosition, Realized, Gap, SuspectedSplit)}
        for trade in ledger.trades:
            self._add_trade(trade)
        for (name, day), pnl in self._realized.items():
            self.tables[Realized].add({"underlying": name, "day": day, "amount": pnl})
        for gap in ledger.missing:
            at = gap.activity
            when = {"kind": at.kind.value, "time": at.time, "day": at.local_day(self._zone)}
            self.tables[Gap].add(self._holding(at.key, gap.instrument, gap.side, gap.quantity) | when)

    def facts(self) -> Facts:
        return Facts(
            dict(zip(self.tables[Trade].column("digest"), self._trades, strict=True)),
            dict(zip(self.tables[RoundTrip].column("digest"), self._trips, strict=True)),
        )

    def trade_keys(self) -> dict[str, str]:
        """By the key of each row."""
        pairs = zip(*map(self.tables[Trade].column, ("key", "row_keys")), strict=True)
        return {row: trade for trade, rows in pairs for row in rows.split()}

    def _add_trade(self, trade: trades.Trade) -> None:
        facts, entry, exit_, zone = trade.facts(), trade.entry, trade.exit, self._zone
        key = _unique(entry.key, self._trade_keys)
        self._trades.append((key, facts))
        row_keys = {key, *map(_KEY, trade.activities)}
        if self._aliases:
            row_keys.update(*(self._aliases.get(row, ()) for row in trade.activities))
        is_open = trade.is_open
        status = _OPEN if is_open else _CLOSED if trade.matches else _TRANSFERRED
        notional = sum([self._add_trip(trip, key) for trip in trade.round_trips if trip.closed], ZERO)
        opened_on, closed_on = entry.local_day(zone), None if is_open else exit_.local_day(zone)
        opened_day, day = opened_on, closed_on or opened_on
        if self._futures_day:
            opened_day, day = bands.futures_day(entry), bands.futures_day(entry if is_open else exit_)
        grains = to_grains(facts.pnl)
        row: Row = {
            "key": key,
            "underlying": facts.underlying,
            "title": self._title(trade.round_trips[0]) if trade.round_trips else facts.underlying,
            "status": status,
            "asset": str(entry.instrument.asset),
            "side": trade.positions[0].side,
            "option_strategy": facts.option_strategy,
            "opened_at": entry.time,
            "opened_on": opened_on,
            "closed_on": closed_on,
            "hold": facts.hold,
            "date_only": facts.date_only,
            "gross": facts.gross,
            "pnl": facts.pnl,
            "replayed": facts.replayed,
            "legs": self._legs(trade) if len(trade.positions) > 1 else "",
            "fill_count": len([step for step in trade.steps if step.activity.kind is FILL]),
            "opened_day": opened_day,
            "day": day,
            "closed_at": exit_.time,
            "sequence": entry.sequence,
            "weekday": opened_day.weekday(),
            "hour": bands.NO_HOUR if entry.date_only else entry.time.astimezone(zone).hour,
            "hold_band": bands.of_hold(facts.hold, facts.date_only),
            "size_band": bands.of_size(notional) if status is _CLOSED else None,
            "pnl_rank": float(facts.pnl),
            "pnl_grains": str(grains),
            "imported_note": note_to_json(facts.note),
            "step_text": self._steps.to_text(trade.steps),
            "row_keys": " ".join(sorted(row_keys)),
            **labels.columns(facts.option_strategy, facts.note),
        }
        row["outline"] = outlines.pack(row, grains, to_grains(facts.gross)) if status is _CLOSED else b""
        self.tables[Trade].add(row)
        for step in trade.steps:
            if step.pnl is not None:
                self._realized[step.instrument.underlying, step.activity.local_day(zone)] += step.pnl
        for position in trade.positions if is_open else ():
            if position.lots:
                holding = self._holding(
                    key + position.position_id, position.instrument, position.side, position.quantity
                )
                value = total(lot.parcel.value for lot in position.lots)
                self.tables[OpenPosition].add(holding | {"trade_key": key, "value": value})

    def _add_trip(self, trip: round_trips.RoundTrip, trade_key: str) -> Decimal:
        """Gives its notional."""
        facts, path = trip.facts(self._zone), trip.path()
        if (key := _unique(facts.key, self._trip_keys)) != facts.key:
            facts = replace(facts, key=key)
        self._trips.append(facts)
        self.tables[RoundTrip].add(
            {
                "key": key,
                "trade_key": trade_key,
                "underlying": trip.entry.instrument.underlying,
                "title": self._title(trip),
                "opened_at": facts.opened_at,
                "opened_on": trip.entry.local_day(self._zone),
                "closed_at": facts.closed_at,
                "closed_on": facts.closed_on,
                "hold": facts.hold,
                "date_only": facts.date_only,
                "gross": facts.gross,
                "pnl": facts.pnl,
                "replayed": facts.replayed,
                "notional": facts.notional,
                "size_class": str(facts.size_class),
                "stop_exempt": facts.stop_exempt,
                "symbol": symbol_key(path.symbol) if path else "",
                "path": paths.to_text(path) if path else "",
            }
        )
        return facts.notional

    def _holding(self, owner: str, instrument: Instrument, side: int, quantity: Decimal) -> Row:
        return {
            "key": fingerprint(owner + instrument.key),
            "underlying": instrument.underlying,
            "instrument_id": self._instruments[instrument],
            "side": side,
            "quantity": quantity,
        }

    def _title(self, trip: round_trips.RoundTrip) -> str:
        first, *others = trip.legs.values()
        label = self._label(first.instrument)
        return f"{label} + {len(others)} more" if others else label

    def _legs(self, trade: trades.Trade) -> str:
        """Blank for one instrument, which a split makes two positions of."""
        names = list(
            {f"{'Long' if p.side > 0 else 'Short'} {self._label(p.instrument)}": None for p in trade.positions}
        )
        others = len(names) - _MOST_LEGS
        return "\n".join(names[:_MOST_LEGS] + [f"and {others} more"] * (others > 0)) if len(names) > 1 else ""


def _unique(key: str, taken: set[str]) -> str:
    """One delivery can open lots twice over, and two files can each hold one of two twins."""
    while key in taken:
        key = fingerprint(key)
    taken.add(key)
    return key
