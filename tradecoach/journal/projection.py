"""A ledger as the rows of the derived tables."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from datetime import date
from decimal import Decimal
from typing import NamedTuple

from msgspec.structs import replace

from tradecoach.ledger import trades
from tradecoach.ledger.duplicates import Merged
from tradecoach.ledger.facts import TradeFacts, TripFacts
from tradecoach.ledger.fifo import Ledger
from tradecoach.ledger.instruments import Instrument
from tradecoach.ledger.inventory import MissingHistory
from tradecoach.ledger.money import total

from . import steps
from .models import Account, Gap, OpenPosition, Realized, RoundTrip, SuspectedSplit, Trade
from .outcomes import Outcomes
from .rows import fingerprint, instrument_ids
from .tables import Row, Table

_AT_ONCE = 250  # trades, whose columns are all made while they are in the processor's cache


class Facts(NamedTuple):
    """What the scores read of derived rows, by their digests. A trade's come with its key."""

    trades: dict[str, tuple[str, TradeFacts]]
    trips: dict[str, TripFacts]


class _Names(dict[Instrument, tuple[int | None, str]]):
    def __init__(self, ids: Mapping[Instrument, int]) -> None:
        self._ids = ids

    def __missing__(self, instrument: Instrument) -> tuple[int | None, str]:
        self[instrument] = name = self._ids.get(instrument), instrument.label
        return name


class Projection:
    def __init__(self, account: Account, ledger: Ledger, merged: Merged, places: steps.Places) -> None:
        self._zone = account.zone
        used = {row.instrument for row in merged.activities} | {row.target for row in merged.activities if row.target}
        self._instruments = instrument_ids(account, used)
        self._outcomes = Outcomes(account, _Names(self._instruments), places, merged.duplicates)
        self._trade_keys: set[str] = set()
        self._trip_keys: set[str] = set()
        self._trades: list[tuple[str, TradeFacts]] = []
        self._trips: list[TripFacts] = []
        self._realized: dict[tuple[str, date], Decimal] = defaultdict(Decimal)
        self.tables = {model: Table(model) for model in (Trade, RoundTrip, OpenPosition, Realized, Gap, SuspectedSplit)}
        for start in range(0, len(ledger.trades), _AT_ONCE):
            some = ledger.trades[start : start + _AT_ONCE]
            self._add_trades({_unique(trade.entry.key, self._trade_keys): trade for trade in some})
        self.tables[Realized].add_rows(
            {"underlying": name, "day": day, "amount": pnl} for (name, day), pnl in self._realized.items()
        )
        self.tables[Gap].add_rows(map(self._gap, ledger.missing))

    def facts(self) -> Facts:
        return Facts(
            dict(zip(self.tables[Trade].columns["digest"], self._trades, strict=True)),
            dict(zip(self.tables[RoundTrip].columns["digest"], self._trips, strict=True)),
        )

    def trade_keys(self) -> dict[str, str]:
        """By the key of each row."""
        pairs = zip(self._trades, self.tables[Trade].columns["row_keys"], strict=True)
        return {row: key for (key, _), rows in pairs for row in rows.split()}

    def _add_trades(self, by_key: Mapping[str, trades.Trade]) -> None:
        facts, zone = [trade.facts() for trade in by_key.values()], self._zone
        self._trades += zip(by_key, facts, strict=True)
        self.tables[Trade].add(self._outcomes.of_trades(by_key, facts, self._add_trips(by_key)))
        self.tables[OpenPosition].add_rows(self._open_positions(by_key))
        for trade in by_key.values():
            for step in trade.steps:
                if step.pnl is not None:
                    self._realized[step.instrument.underlying, step.activity.local_day(zone)] += step.pnl

    def _add_trips(self, by_key: Mapping[str, trades.Trade]) -> dict[str, Decimal]:
        """Gives the sum of their notionals, by the key of each trade."""
        owners = {trip: key for key, trade in by_key.items() for trip in trade.round_trips if trip.closed}
        notionals: dict[str, Decimal] = defaultdict(Decimal)
        facts = []
        for trip, owner in owners.items():
            one = trip.facts(self._zone)
            key = _unique(one.key, self._trip_keys)
            facts.append(one if key == one.key else replace(one, key=key))
            notionals[owner] += one.notional
        self._trips += facts
        self.tables[RoundTrip].add(self._outcomes.of_trips(list(owners), facts) | {"trade_key": list(owners.values())})
        return notionals

    def _open_positions(self, by_key: Mapping[str, trades.Trade]) -> Iterator[Row]:
        for key, trade in by_key.items():
            for held in trade.positions:
                if held.lots:
                    holding = self._holding(key + held.position_id, held.instrument, held.side, held.quantity)
                    yield holding | {"trade_key": key, "value": total(lot.parcel.value for lot in held.lots)}

    def _gap(self, gap: MissingHistory) -> Row:
        at = gap.activity
        when = {"kind": at.kind.value, "time": at.time, "day": at.local_day(self._zone)}
        return self._holding(at.key, gap.instrument, gap.side, gap.quantity) | when

    def _holding(self, owner: str, instrument: Instrument, side: int, quantity: Decimal) -> Row:
        return {
            "key": fingerprint(owner + instrument.key),
            "underlying": instrument.underlying,
            "instrument_id": self._instruments[instrument],
            "side": side,
            "quantity": quantity,
        }


def _unique(key: str, taken: set[str]) -> str:
    """One delivery can open lots twice over, and two files can each hold one of two twins."""
    while key in taken:
        key = fingerprint(key)
    taken.add(key)
    return key
