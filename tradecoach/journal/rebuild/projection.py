"""Turning the ledger's trades into rows of the derived tables. Raise `ledger.VERSION` when a row changes."""

from collections import defaultdict
from datetime import date
from decimal import Decimal

from msgspec import json
from msgspec.structs import asdict

from tradecoach.ledger import average_prices, copies, names, round_trips, trades
from tradecoach.ledger.activity import FILL, Activity
from tradecoach.ledger.duplicates import Merged
from tradecoach.ledger.fifo import Ledger
from tradecoach.ledger.instruments import Instrument
from tradecoach.ledger.inventory import MissingHistory
from tradecoach.ledger.money import total
from tradecoach.ledger.positions import Position
from tradecoach.ledger.suspected_splits import suspect
from tradecoach.prices.bars import symbol_key
from tradecoach.statements.values.sentences import isin_in

from ..models import (
    Account,
    Import,
    OpenPosition,
    Realized,
    RoundTrip,
    SuspectedSplit,
    Trade,
    UnmatchedClose,
    executions,
)
from ..models.derived import Derived
from ..models.exits import exits_text
from ..notes import labels
from ..sources.fingerprints import fingerprint
from ..sources.rows import Stored, instrument_ids, note_to_json
from ..trades import bands
from .tables import Row

_MAX_LEGS = 6  # named in a list of trades


class Projection:
    """Makes the rows of one account's ledger."""

    def __init__(self, account: Account, merged: Merged, stored: Stored) -> None:
        self._account, self._zone, self._activities = account, account.zone, merged.activities
        used = {row.instrument for row in merged.activities} | {row.target for row in merged.activities if row.target}
        self._instrument_ids = instrument_ids(account, used)
        self._names = _names(account) if any(isin_in(one.symbol) for one in used) else {}
        self._origins = _origins(stored)
        self._duplicate_keys: dict[Activity, set[str]] = defaultdict(set)
        for duplicate, kept in merged.duplicates.items():
            self._duplicate_keys[kept].add(duplicate.key)

    def tables(self, ledger: Ledger) -> dict[type[Derived], list[Row]]:
        trade_rows, trip_rows, position_rows = [], [], []
        trade_keys: set[str] = set()
        trip_keys: set[str] = set()
        for trade in ledger.trades:
            key = _unique(trade.entry.key, trade_keys)
            closed = [trip for trip in trade.round_trips if trip.closed]
            trips = [self._round_trip(trip, _unique(trip.entry.key, trip_keys), key) for trip in closed]
            trade_rows.append(self._trade(trade, key, notional=total(trip["notional"] for trip in trips)))
            trip_rows += trips
            position_rows += [self._open_position(position, key) for position in trade.positions if position.lots]
        return {
            Trade: trade_rows,
            RoundTrip: trip_rows,
            OpenPosition: position_rows,
            Realized: self._realized(ledger),
            UnmatchedClose: [self._gap(missing) for missing in ledger.missing],
            SuspectedSplit: self._suspected_splits(),
        }

    def _trade(self, trade: trades.Trade, key: str, notional: Decimal) -> Row:
        facts, entry, last = trade.facts(), trade.entry, trade.exit
        status = (
            Trade.Status.OPEN if trade.is_open else Trade.Status.CLOSED if trade.closed else Trade.Status.TRANSFERRED
        )
        opened_day = self._trading_day(entry)
        day = opened_day if trade.is_open else self._trading_day(last)
        return {
            "key": key,
            "underlying": facts.underlying,
            "title": self._title(trade.title),
            "status": status.value,
            "asset": entry.instrument.asset.value,
            "side": trade.positions[0].side,
            "option_strategy": facts.option_strategy,
            "legs": _legs(trade),
            "fill_count": sum(execution.activity.kind is FILL for execution in trade.executions),
            **average_prices.of(trade)._asdict(),
            "expiry": trade.expiry,
            "rolls": trade.rolls if facts.option_strategy else 0,
            "assigned": trade.assigned,
            **_copy_columns(copies.trade_signature(trade)),
            "gross": facts.gross,
            "pnl": facts.pnl,
            "replayed": facts.replayed,
            "opened_at": entry.time,
            "closed_at": last.time,
            "opened_on": entry.local_day(self._zone),
            "closed_on": None if trade.is_open else last.local_day(self._zone),
            "opened_day": opened_day,
            "day": day,
            "exits": None if trade.closed and day == opened_day else self._exits(trade, day),
            "sequence": entry.sequence,
            "hold": facts.hold,
            "date_only": facts.date_only,
            "weekday": opened_day.weekday(),
            "hour": bands.NO_HOUR if entry.date_only else entry.time.astimezone(self._zone).hour,
            "hold_band": bands.of_hold(facts.hold, facts.date_only),
            "size_band": bands.of_size(notional) if trade.closed else None,
            **labels.columns(facts.option_strategy, facts.note),
            "imported_note": note_to_json(facts.note),
            "executions_json": executions.to_json(
                trade.executions, self._account.timezone, self._instrument_ids, self._origins
            ),
            "row_keys": " ".join(sorted(self._row_keys(trade) | {key})),
        }

    def _title(self, label: str) -> str:
        return self._names.get(label) or label

    def _trading_day(self, row: Activity) -> date:
        return bands.futures_day(row) if self._account.futures_day else row.local_day(self._zone)

    def _exits(self, trade: trades.Trade, day: date) -> str | None:
        by_day: dict[date, Decimal] = defaultdict(Decimal)
        for execution in trade.executions:
            if execution.pnl is not None:
                by_day[self._trading_day(execution.activity)] += execution.pnl
        return None if trade.closed and by_day.keys() <= {day} else exits_text(by_day)

    def _row_keys(self, trade: trades.Trade) -> set[str]:
        return {key for row in trade.activities for key in (row.key, *self._duplicate_keys.get(row, ()))}

    def _round_trip(self, trip: round_trips.RoundTrip, key: str, trade_key: str) -> Row:
        facts, path = trip.facts(self._zone), trip.path()
        return asdict(facts) | {
            "key": key,
            "trade_key": trade_key,
            "underlying": trip.entry.instrument.underlying,
            "title": self._title(names.name(trip.legs.values())),
            **_copy_columns(copies.trip_signature(trip)),
            "opened_on": trip.entry.local_day(self._zone),
            "size_class": str(facts.size_class),
            "symbol": symbol_key(path.symbol) if path else "",
            "path": json.encode(path).decode() if path else "",
        }

    def _open_position(self, position: Position, trade_key: str) -> Row:
        row = self._holding(trade_key + position.position_id, position.instrument, position.side, position.quantity)
        return row | {"trade_key": trade_key, "value": total(lot.parcel.value for lot in position.lots)}

    def _gap(self, missing: MissingHistory) -> Row:
        close = missing.activity
        row = self._holding(close.key, missing.instrument, missing.side, missing.quantity)
        return row | {"kind": close.kind.value, "time": close.time, "day": close.local_day(self._zone)}

    def _holding(self, owner_key: str, instrument: Instrument, side: int, quantity: Decimal) -> Row:
        return {
            "key": fingerprint(owner_key + instrument.key),
            "underlying": instrument.underlying,
            "instrument_id": self._instrument_ids[instrument],
            "side": side,
            "quantity": quantity,
        }

    def _realized(self, ledger: Ledger) -> list[Row]:
        amounts: dict[tuple[str, date], Decimal] = defaultdict(Decimal)
        for trade in ledger.trades:
            for execution in trade.executions:
                if execution.pnl is not None:
                    amounts[execution.instrument.underlying, execution.activity.local_day(self._zone)] += execution.pnl
        return [{"underlying": name, "day": day, "amount": amount} for (name, day), amount in amounts.items()]

    def _suspected_splits(self) -> list[Row]:
        return [
            {
                "key": fingerprint(f"{self._account.pk}|{split.share.key}|{split.by}"),
                "underlying": split.share.underlying,
                "day": split.by,
                "new": int(split.new),
                "old": int(split.old),
                "summary": split.summary,
                "sign": split.sign,
            }
            for split in suspect(self._activities, {})
        ]


def _names(account: Account) -> dict[str, str]:
    """The name that each ISIN has in the user's earliest file that names it."""
    files = Import.objects.filter(user=account.user_id).order_by("-pk").values_list("summary__names", flat=True)
    return {isin: name for named in files if named for isin, name in named.items()}


def _origins(stored: Stored) -> dict[str, tuple[int, int]]:
    """By a row's key, the earliest import that has it and its line there. An edit comes before the statement."""
    imports = reversed((stored.sources | stored.typed).items())
    origins = {row.key: (source, row.line) for source, rows in imports for row in rows}
    return origins | {row.key: (source, row.line) for source, row in stored.replacements.items()}


def _copy_columns(signature: str) -> Row:
    """Its copies are marked once all accounts are rebuilt."""
    return {"signature": signature, "copy_key": None, "copy_number": 0}


def _legs(trade: trades.Trade) -> str:
    """One to a line. Blank for a single instrument, even where a split made two positions of it."""
    named = (f"{'Long' if held.side > 0 else 'Short'} {held.instrument.label}" for held in trade.positions)
    lines = list(dict.fromkeys(named))
    if len(lines) > _MAX_LEGS:
        lines[_MAX_LEGS:] = [f"and {len(lines) - _MAX_LEGS} more"]
    return "\n".join(lines) if len(lines) > 1 else ""


def _unique(key: str, taken: set[str]) -> str:
    """Keys can repeat: one delivery can open two trades, and two files can each hold one of two identical fills."""
    while key in taken:
        key = fingerprint(key)
    taken.add(key)
    return key
