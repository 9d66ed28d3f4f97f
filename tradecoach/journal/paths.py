"""A round-trip's matches as text. Only a book with daily prices ever reads it back."""

from datetime import date
from decimal import Decimal

from msgspec.structs import astuple

from tradecoach.ledger.facts import MatchFacts, PathFacts
from tradecoach.prices.bars import symbol_key

from . import stamps


def to_text(path: PathFacts) -> str:
    day = stamps.of_day
    lines = [f"{'1' if path.is_share else '0'} {path.side} {symbol_key(path.symbol)}"]
    for opened_on, closed_on, entry_price, exit_price, units, split in map(astuple, path.matches):
        lines.append(f"{day(opened_on)} {day(closed_on)} {entry_price!s} {exit_price!s} {units!s} {split!s}")
    return "\n".join(lines)


def from_text(text: str) -> PathFacts | None:
    if not text:
        return None
    head, *lines = text.split("\n")
    is_share, side, symbol = head.split(" ", 2)
    return PathFacts(symbol, is_share == "1", int(side), list(map(_match, lines)))


def _match(line: str) -> MatchFacts:
    opened_on, closed_on, *numbers = line.split()
    return MatchFacts(date.fromisoformat(opened_on), date.fromisoformat(closed_on), *map(Decimal, numbers))
