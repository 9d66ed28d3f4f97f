"""A round-trip's matches as text. Only a book with daily prices ever reads it back."""

from msgspec import json
from msgspec.structs import replace

from tradecoach.ledger.facts import PathFacts
from tradecoach.prices.bars import symbol_key

_read = json.Decoder(PathFacts).decode


def to_text(path: PathFacts) -> str:
    return json.encode(path).decode()


def from_text(text: str) -> PathFacts | None:
    """Its symbol is spelt as bars are stored."""
    if not text:
        return None
    path = _read(text)
    return replace(path, symbol=symbol_key(path.symbol))
