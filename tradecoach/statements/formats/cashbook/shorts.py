"""Short sales in files that write them as plain sales.

A sale of shares that are not held is taken for a short sale only where the file buys all of it back.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from datetime import datetime
from decimal import Decimal
from itertools import accumulate

from ...collector import Collector
from ...option_names import option_parts
from .entries import Entry

Holding = tuple[str, str]  # an account and a symbol

_NOTICE = "The file does not mark short sales. Shares sold and later bought back in full were taken for shorts."


def ending_flat(moves: Iterable[tuple[Holding, datetime, Decimal]], collector: Collector) -> set[Holding]:
    """The holdings whose sales may be short sales. A move is negative for a sale."""
    changes: dict[Holding, dict[datetime, Decimal]] = defaultdict(lambda: defaultdict(Decimal))
    for holding, time, change in moves:
        changes[holding][time] += change
    flat = set()
    for holding, by_time in changes.items():
        positions = list(accumulate(by_time[time] for time in sorted(by_time)))
        if not positions[-1]:
            flat.add(holding)
            if min(positions) < 0:
                collector.notice(_NOTICE)
    return flat


def allow_shorts(entries: Sequence[Entry], collector: Collector) -> None:
    shares = [entry for entry in entries if not option_parts(entry.symbol)]
    flat = ending_flat(
        (((e.account, e.symbol), e.moment.time, e.direction * abs(e.quantity)) for e in shares), collector
    )
    for entry in shares:
        entry.sells_only_holdings = (entry.account, entry.symbol) not in flat
