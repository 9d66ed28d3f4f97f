"""Splits, symbol changes and transfers out: lots change or leave, and nothing is realized."""

from collections import deque
from decimal import Decimal
from fractions import Fraction

from .activity import Activity, Kind, chronological
from .inventory import Inventory, MissingHistory
from .money import ZERO, pro_rata, total
from .pairing import BOOKED_WITHIN, SPLITS
from .positions import Parcel, Position, Step


def convert(inventory: Inventory, event: Activity, ratio: tuple[Decimal, Decimal] | None = None) -> None:
    """Rescale lots, or carry them to another instrument, with their dates and their money. `ratio` is old to new.

    Cash paid out beside the new units lowers what the lots cost.
    """
    source = inventory.position(event.instrument)
    if source is None or _is_already_split(source, event):
        return
    target = event.target or event.instrument
    opposite = inventory.position(target)
    if opposite and opposite.side != source.side:
        inventory.missing.append(MissingHistory(event, target, source.side, event.target_quantity))
        return
    lots = inventory.remove(source, event.quantity if event.kind is Kind.SYMBOL_CHANGE else source.quantity)
    old = total(lot.parcel.quantity for lot in lots)
    units, new_units = ratio or (event.quantity, event.target_quantity)
    new = pro_rata(old, new_units, units)
    _record(inventory, source, Step(event, source.instrument, -source.side * old, None, event.cost))
    if not new:
        return
    cash = pro_rata(event.value, old, event.quantity)
    _rescale([lot.parcel for lot in lots], Parcel(old, cash, event.cost, ZERO), new)
    position = inventory.ensure_position(event, target, source.side)
    source.link(position)
    for lot in lots:
        position.add(lot)
        lot.trip.converted = True
    position.lots = deque(sorted(position.lots, key=lambda lot: chronological(lot.entry)))
    _record(inventory, position, Step(event, target, source.side * new, None, ZERO))


def _record(inventory: Inventory, position: Position, step: Step) -> None:
    inventory.history.append((position, step))
    if step.activity.kind in SPLITS:
        position.split = step.activity


def split_by_difference(inventory: Inventory, event: Activity) -> None:
    """The ratio follows from what the account held. Where no usual one does, some of that history is missing."""
    position = inventory.position(event.instrument)
    if position is None or _is_already_split(position, event):
        return
    new = position.quantity + position.side * event.side * event.quantity
    if _is_usual(position.quantity, new):
        convert(inventory, event, (position.quantity, new))
    else:
        inventory.missing.append(MissingHistory(event, event.instrument, 0, event.quantity))


def _is_already_split(position: Position, event: Activity) -> bool:
    """One report gave it as a ratio, and another as the shares that it added."""
    last = position.split
    return last is not None and {last.kind, event.kind} == SPLITS and event.day - last.day <= BOOKED_WITHIN


def _is_usual(old: Decimal, new: Decimal) -> bool:
    """Whether a ratio such as 10 for 1 or 3 for 2 gives this, but for rounding or a fraction paid in cash."""
    if new <= 0:
        return False
    factor = Fraction(max(old, new) / min(old, new))
    ratio = factor.limit_denominator(4 if factor < 6 else 1)
    exact = Fraction(old) * (ratio if new > old else 1 / ratio)
    # Beside a holding of a few units and a fraction, a whole unit's leeway would fit any ratio.
    in_whole_units = not (new - old) % 1 and (not old % 1 or old >= 10)
    return ratio != 1 and abs(exact - Fraction(new)) < (1 if in_whole_units else Fraction(1, 1000))


def _rescale(parcels: list[Parcel], event: Parcel, new: Decimal) -> None:
    """Spread the new quantity, and the event's cash and cost, over the lots. The last takes the remainder."""
    for parcel in parcels:
        last = parcel.quantity == event.quantity
        scaled = new if last else pro_rata(new, parcel.quantity, event.quantity)
        share = event.take(parcel.quantity)
        new -= scaled
        parcel.quantity = scaled
        parcel.value -= share.value
        parcel.cost += share.cost


def transfer_out(inventory: Inventory, event: Activity) -> None:
    position = inventory.position(event.instrument)
    if position and position.side != event.side:
        moved = total(lot.parcel.quantity for lot in inventory.remove(position, event.quantity))
        _record(inventory, position, Step(event, position.instrument, event.side * moved, None, ZERO))
