"""Times other projects' FIFO on a history, in an environment of their own. Prints JSON."""

import csv
import json
import sys
import time
from collections import defaultdict
from decimal import Decimal
from pathlib import Path

import pandas
from beancount.parser import booking, parser
from pyfolio.round_trips import extract_round_trips

Fill = dict[str, str]


def signed(fill: Fill) -> int:
    return int(fill["quantity"]) * (1 if fill["side"] == "buy" else -1)


def unit_price(fill: Fill) -> Decimal:
    return Decimal(fill["price"]) * (100 if fill["symbol"][-1].isdigit() else 1)


def as_beancount(fills: list[Fill]) -> str:
    """Each lot has a label, or lots of one day and price would be merged. Costs go into its basis."""
    lines = ['option "booking_method" "FIFO"']
    held: dict[str, int] = defaultdict(int)
    for number, fill in enumerate(fills):
        symbol, units = fill["symbol"], signed(fill)
        paid = units * unit_price(fill) + Decimal(fill["commission"]) + Decimal(fill["fees"])
        closes = held[symbol] * units < 0
        lot = "{}" if closes else f'{{{{{abs(paid)} USD, "{number}"}}}}'
        lines += [f'{fill["time"][:10]} * ""', f"  Assets:{symbol} {units} {symbol} {lot}"]
        lines += [f"  Assets:Cash {-paid:.12f} USD", *["  Income:Gains"] * closes]
        held[symbol] += units
    return "\n".join(lines)


def beancount(fills: list[Fill]) -> dict[str, object]:
    entries, errors, options = parser.parse_string(as_beancount(fills))
    started = time.perf_counter()
    booked, failures = booking.book(entries, options)
    seconds = time.perf_counter() - started
    assert not errors, errors[0]
    assert not failures, failures[0]
    gains = (one.units.number for entry in booked for one in entry.postings if one.account == "Income:Gains")
    return {"seconds": seconds, "pnl": str(-sum(gains))}


def pyfolio(fills: list[Fill]) -> dict[str, object]:
    frame = pandas.DataFrame(
        [{"amount": signed(fill), "price": float(unit_price(fill)), "symbol": fill["symbol"]} for fill in fills],
        index=pandas.to_datetime([fill["time"] for fill in fills]),
    )
    started = time.perf_counter()
    extract_round_trips(frame)
    return {"seconds": time.perf_counter() - started}


if __name__ == "__main__":
    given = list(csv.DictReader(Path(sys.argv[1]).read_text().splitlines()))
    print(json.dumps({"beancount": beancount(given), "pyfolio-reloaded": pyfolio(given)}))
