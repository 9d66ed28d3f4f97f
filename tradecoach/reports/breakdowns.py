"""P&L by symbol, label, time and size. Each bar carries the filter that lists its trades."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from decimal import Decimal
from itertools import compress
from typing import Any, NamedTuple

from tradecoach.journal import bands, labels
from tradecoach.journal.outlines import PAIR, PAIRS, Outlines, split_name
from tradecoach.ledger.money import from_grains

MOST_BARS = 10
_DIGIT = 2**30  # more than a book has trades
_TWO_DIGITS = _DIGIT**2


class Breakdown(NamedTuple):
    name: str  # also its parameter in the filter
    title: str
    group: str  # of `tallies`
    definition: str
    bands: Sequence[str] = ()
    is_second: bool = False  # of its group's two bands


_SEVERAL = "A trade with several counts under each, so these bars need not add up to the P&L."
BREAKDOWNS = (
    Breakdown("symbol", "symbol", "by_symbol", "By underlying, so a share and its options are together."),
    Breakdown(
        "strategy", "strategy", "by_labels", "An option trade's strategy is its shape. Any other's is your label."
    ),
    Breakdown("tag", "tag", "by_labels", f"By the tags of each trade's entry. {_SEVERAL}"),
    Breakdown("emotion", "emotion", "by_labels", f"By the emotions of each trade's entry. {_SEVERAL}"),
    Breakdown("weekday", "weekday", "by_time", "By the trading day on which the trade opened.", bands.WEEKDAYS),
    Breakdown(
        "hour",
        "hour",
        "by_time",
        "By the hour of the first fill, in its account's time zone.",
        bands.HOURS,
        is_second=True,
    ),
    Breakdown(
        "hold",
        "hold time",
        "by_shape",
        "From the first entry fill to the last exit. A band includes its lower end.",
        bands.HOLDS,
    ),
    Breakdown(
        "size",
        "size",
        "by_shape",
        "The value that the trade's orders opened, in the book's currency: price × quantity × multiplier, net "
        "across a spread's legs. For options that is the premium. A band includes its lower end.",
        bands.SIZES,
        is_second=True,
    ),
)

Tally = tuple[int, int, int]  # P&L in grains, trades and wins


class Bar(NamedTuple):
    label: str
    filter: dict[str, object]
    pnl: Decimal
    trades: int
    wins: int

    @property
    def win_rate(self) -> Decimal:
        return Decimal(self.wins) / self.trades


def tallies(trades: Outlines) -> dict[str, dict[Any, Tally]]:
    """By each group's values. A trade's P&L, count and win are added as the digits of one number."""
    times, shapes, names = [0] * PAIRS, [0] * PAIRS, defaultdict[str, int](int)
    won = _DIGIT + 1
    for pnl, time, shape, name in zip(trades.pnls, trades.times, trades.shapes, trades.names, strict=True):
        packed = pnl * _TWO_DIGITS + (won if pnl > 0 else _DIGIT)
        times[time] += packed
        shapes[shape] += packed
        names[name] += packed
    symbols, label_sets = defaultdict[str, int](int), defaultdict[str, int](int)
    for name, packed in names.items():
        symbol, label_set = split_name(name)
        symbols[symbol] += packed
        label_sets[label_set] += packed
    return {
        "by_symbol": _unpacked(symbols.items()),
        "by_labels": _unpacked(label_sets.items()),
        "by_time": _unpacked(compress(enumerate(times), times)),
        "by_shape": _unpacked(compress(enumerate(shapes), shapes)),
    }


def _unpacked(sums: Iterable[tuple[Any, int]]) -> dict[Any, Tally]:
    return {key: (packed // _TWO_DIGITS, packed // _DIGIT % _DIGIT, packed % _DIGIT) for key, packed in sums}


def _bar(label: str, query: dict[str, object], parts: Iterable[Tally]) -> Bar:
    pnls, trades, wins = zip(*parts, strict=True)
    return Bar(label, query, from_grains(sum(pnls)), sum(trades), sum(wins))


def _by_label(kind: str, groups: Mapping[str, Tally]) -> Iterator[Bar]:
    merged = defaultdict(list)
    spellings: dict[str, str] = {}
    for stored, tally in groups.items():
        words = {labels.fold(word): word for word in getattr(labels.read(stored), kind)}
        spellings.update({folded: word for folded, word in words.items() if folded not in spellings})
        for folded in words or [""]:
            merged[folded].append(tally)
    for folded, parts in merged.items():
        word = spellings.get(folded)
        yield _bar(word, {kind: word}, parts) if word else _bar(f"No {kind}", {"without": kind}, parts)


def bars(breakdown: Breakdown, groups: Mapping[Any, Tally]) -> list[Bar]:
    """Bands come in their own order, and names from the highest P&L down."""
    name = breakdown.name
    if breakdown.bands:
        merged = defaultdict(list)
        for pair, tally in groups.items():
            merged[divmod(pair, PAIR)[breakdown.is_second]].append(tally)
        return [_bar(breakdown.bands[band], {name: band}, merged[band]) for band in sorted(merged)]
    named = _by_label(name, groups) if name in labels.KINDS else (_bar(k, {name: k}, [v]) for k, v in groups.items())
    return sorted(named, key=lambda bar: (-bar.pnl, bar.label))


def largest(breakdown: Breakdown, every: list[Bar]) -> list[Bar]:
    """The names that moved the P&L most, either way."""
    if breakdown.bands:
        return every
    return [every[at] for at in sorted(sorted(range(len(every)), key=lambda at: -abs(every[at].pnl))[:MOST_BARS])]
