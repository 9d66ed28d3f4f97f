"""A trade's steps as text: quick to write for every fill of a book, and read back for one trade at a time."""

from collections.abc import Mapping
from datetime import UTC, datetime
from decimal import Decimal
from functools import cache
from typing import Any
from zoneinfo import ZoneInfo

from tradecoach.ledger.activity import DAY, FILL
from tradecoach.ledger.instruments import Instrument
from tradecoach.ledger.money import plain
from tradecoach.ledger.positions import Step

from . import stamps

Places = Mapping[str, tuple[int, int]]  # by a row's key: an import that has it, and its line there


class Writer:
    """The text is the account's time zone, then a line for each step."""

    def __init__(self, zone: str, instruments: Mapping[Instrument, int], places: Places) -> None:
        self._zone, self._places = zone, places
        self._named = cache(lambda instrument: f"{instruments.get(instrument)}|{' '.join(instrument.label.split())}")

    def to_text(self, steps: list[Step]) -> str:
        lines, places, named = [self._zone], self._places, self._named
        for step in steps:
            at, change = step.activity, step.change
            is_fill, (source, line) = at.kind is FILL, places[at.key]
            when = stamps.of_day(at.day) if at.precision is DAY else stamps.in_utc(at.time)
            # A step can be a part of its fill, and it takes the whole to replay its cost.
            is_whole = at.rate is None and change.copy_abs() == at.quantity
            whole = "" if is_whole else f"{at.quantity!s} {at.cost!s} {at.rate or ''!s}"
            lines.append(
                f"{at.key}|{source}|{line}|{'' if is_fill else at.kind}|{when}|{change!s}"
                f"|{step.price!s}|{step.cost!s}|{step.pnl!s}|{'e' if at.lacks_costs else ''}|{whole}"
                f"|{named(at.instrument if is_fill else step.instrument)}"
            )
        return "\n".join(lines)


def from_text(text: str) -> list[dict[str, Any]]:
    zone, *lines = text.split("\n")
    return [_step(line, ZoneInfo(zone)) for line in lines]


def _step(text: str, zone: ZoneInfo) -> dict[str, Any]:
    key, source, line, kind, when, change, price, cost, pnl, estimated, whole, instrument, label = text.split("|", 12)
    quantity, whole_cost, rate = whole.split(" ") if whole else (change.lstrip("-"), cost, "")
    if " " in when:
        when = datetime.fromisoformat(when).replace(tzinfo=UTC).astimezone(zone).isoformat()
    return {
        "when": when,
        "kind": kind or FILL.value,
        "instrument": label,
        "change": _number(change),
        "price": _number(price),
        "cost": _number(cost),
        "pnl": _number(pnl),
        "import": int(source),
        "line": int(line),
        "row": key,
        "estimated": bool(estimated and Decimal(cost)),
        "fill": None if kind else [int(instrument), quantity, whole_cost, rate or None],
    }


def _number(text: str) -> str | None:
    return None if text == "None" else plain(Decimal(text))
