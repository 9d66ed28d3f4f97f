"""The ledger itself: a pure function from fills and events to trades, round-trips and missing history."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import date
from decimal import Decimal
from functools import cached_property

from . import assignments, cancellations, corporate_actions, deliveries, splits
from .activity import BUY, CLOSE, FILL, PERPETUAL, SELL, Activity, Kind, in_order
from .inventory import Inventory, MissingHistory
from .matches import Match
from .money import ZERO, total
from .positions import Execution, Parcel, Position
from .regrouping import Edit
from .round_trips import RoundTrip
from .trades import Trade, assemble

Replay = Callable[[Activity, Decimal], Decimal]  # of a fill and its value


@dataclass(slots=True)
class Ledger:
    trades: list[Trade] = field(default_factory=list)
    round_trips: list[RoundTrip] = field(default_factory=list)
    missing: list[MissingHistory] = field(default_factory=list)

    @property
    def matches(self) -> Iterator[Match]:
        return (match for trade in self.trades for match in trade.matches)

    @property
    def realized_pnl(self) -> Decimal:
        return total(match.pnl for match in self.matches)

    @property
    def open_positions(self) -> list[Position]:
        return [position for trade in self.trades for position in trade.positions if position.lots]

    def lapsed_options(self, today: date) -> list[Position]:
        """Options still open after their expiry date."""
        return [p for p in self.open_positions if p.instrument.expiry and p.instrument.expiry < today]


def build(
    activities: Iterable[Activity], replay: Replay = lambda fill, value: ZERO, edits: Sequence[Edit] = ()
) -> Ledger:
    """Match each account's activities, given in any order and free of duplicates.

    `replay` prices a fill again; that cost follows the fill through its matches as the recorded one does.
    `edits` are the trader's joins and splits, oldest first.
    """
    groups: dict[str, dict[str, list[Activity]]] = defaultdict(lambda: defaultdict(list))
    for activity in activities:
        groups[activity.account][activity.instrument.currency].append(activity)
    ledger = Ledger()
    for _, currencies in sorted(groups.items()):
        for _, group in sorted(currencies.items()):
            inventory = _Matcher(in_order(splits.join(cancellations.apply(group))), replay).run()
            ledger.trades += assemble(inventory, edits)
            ledger.round_trips += inventory.round_trips
            ledger.missing += inventory.missing
    return ledger


class _Matcher:
    """Takes one account's activities, in the order they happened, through its inventory."""

    def __init__(self, activities: list[Activity], replay: Replay) -> None:
        self._activities = activities
        self._replay = replay
        self._inventory = Inventory()
        self._trips: dict[object, RoundTrip] = {}  # the latest of each order

    @cached_property
    def _following(self) -> dict[Activity, Activity]:
        """The next row that a statement has for the same instrument, and the same position if they have ids."""
        following: dict[Activity, Activity] = {}
        latest: dict[str, Activity] = {}
        for activity in reversed(self._activities):
            key = activity.instrument.key + activity.position_id
            if key in latest:
                following[activity] = latest[key]
            if activity.quantity:
                latest[key] = activity
        return following

    def run(self) -> Inventory:
        activities, inventory, replay = self._activities, self._inventory, self._replay
        exchanges = deliveries.schedule(activities)
        payments = splits.cash_in_lieu(activities)
        adjustments = corporate_actions.strike_adjustments(activities)
        booked = {row for rows in payments.values() for row in rows}  # together with another row
        for activity in activities:
            kind = activity.kind
            if kind is FILL:
                value = activity.value
                self._trade(activity, activity.order, value, replay(activity, value))
            elif kind is Kind.TRANSFER:
                self._transfer(activity, adjustments.get(activity, []), booked)
            elif kind in splits.SPLITS or kind is Kind.SYMBOL_CHANGE:
                corporate_actions.apply(inventory, activity, payments.get(activity, ()))
            elif kind is Kind.CASH_IN_LIEU and activity not in booked:
                corporate_actions.pay_in_lieu(inventory, activity)
            elif kind in (Kind.EXPIRY, Kind.SETTLEMENT):
                self._settle(activity)
            if activity in exchanges:
                for exchange in exchanges[activity]:
                    assignments.book(inventory, exchange)
        return inventory

    def _transfer(self, event: Activity, adjusted: list[tuple[Activity, Activity]], booked: set[Activity]) -> None:
        for old, new in adjusted:
            if old not in booked and corporate_actions.adjust_strike(self._inventory, old, new):
                booked.update((old, new))
        if event in booked:
            return
        if event.effect == CLOSE:
            corporate_actions.transfer_out(self._inventory, event)
        else:
            self._trade(event, event, event.value, ZERO)

    def _trade(self, fill: Activity, order: object, value: Decimal, replayed: Decimal) -> None:
        inventory, instrument, side = self._inventory, fill.instrument, fill.side
        parcel = Parcel(fill.quantity, value, fill.commission + fill.fees, replayed)
        position_id = self._leg_of(fill) if fill.effect and fill.position_id == PERPETUAL else fill.position_id
        held = inventory.position(instrument, position_id)
        if held is None and fill.effect == CLOSE:
            held = inventory.to_close(instrument)  # with no id, as a lot that the user supplied has none
        if held is not None and held.side != side:
            inventory.close(held, fill, parcel, fill.price)
            if not parcel.quantity:
                return
            held = None
        if fill.effect == CLOSE and not (parcel.quantity < fill.quantity and self._went_through_zero(fill)):
            inventory.missing.append(MissingHistory(fill, instrument, side, parcel.quantity))
            return
        position = held or inventory.ensure_position(fill, instrument, side, position_id)
        change = parcel.quantity if side == BUY else -parcel.quantity
        execution, trip = Execution(fill, instrument, change, fill.price, parcel.cost), self._trips.get(order)
        trip = self._trips[order] = inventory.open(
            position, execution, parcel, trip if trip and trip.open_lots else None
        )
        if side != SELL:
            trip.add_leg(instrument, parcel.quantity, parcel.value)
            return
        trip.add_leg(instrument, change, -parcel.value)
        if instrument.right:
            trip.covered = inventory.cover(instrument) >= -trip.legs[instrument.key].quantity

    def _leg_of(self, fill: Activity) -> str:
        """An exchange can hold a long and a short at once. A fill that is marked as opening or closing is in one."""
        side = -fill.side if fill.effect == CLOSE else fill.side
        legs = {name: self._inventory.position(fill.instrument, name) for name in (PERPETUAL, f"{PERPETUAL} hedge")}
        same = [name for name, held in legs.items() if held and held.side == side]
        return (same or [name for name, held in legs.items() if held is None] or [PERPETUAL])[0]

    def _went_through_zero(self, fill: Activity) -> bool:
        """A whole fill can be marked as closing even where it reverses the position, as at thinkorswim.

        The proof is a later close, on the other side, of more than was opened in between.
        """
        opened, later = ZERO, self._following.get(fill)
        while later and later.side and (later.effect == CLOSE) == (later.side != fill.side):
            opened += later.quantity if later.side == fill.side else -later.quantity
            if opened < 0:
                return True
            later = self._following.get(later)
        return False

    def _settle(self, event: Activity) -> None:
        """An expiry or a cash settlement closes what is open at the event's price."""
        if not event.quantity and event in self._following:
            return  # the expiry was only assumed, and a statement has since told what happened
        held = self._inventory.to_close(event.instrument)
        quantity = event.quantity or (held.quantity if held else ZERO)
        parcel = Parcel(quantity, event.value, event.cost, ZERO)
        if held:
            self._inventory.close(held, event, parcel, event.price)
        if parcel.quantity:
            self._inventory.missing.append(MissingHistory(event, event.instrument, 0, parcel.quantity))
