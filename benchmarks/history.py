"""A seeded, invented history in our own CSV: shares and option spreads, scaled into and out of."""

import csv
import time
from collections.abc import Iterable, Iterator
from datetime import UTC, datetime, timedelta
from decimal import Decimal
from itertools import chain, count, islice
from pathlib import Path
from random import Random
from statistics import median

HEADER = ["time", "symbol", "side", "quantity", "price", "commission", "fees", "order_id"]
START = datetime(2015, 1, 5, 14, 30, tzinfo=UTC)
_TICKERS = [first + second + "X" for first in "ABCDEFGHIJ" for second in "KLMNO"]

_Leg = tuple[str, str, int, float]  # symbol, side, quantity, price


def _orders(random: Random, now: datetime) -> list[list[_Leg]]:
    """One trade's orders, which end flat."""
    ticker, price = random.choice(_TICKERS), random.uniform(20, 400)
    if random.random() < 0.25:
        short, long = (f"{ticker}{now + timedelta(30):%y%m%d}P{(int(price) - gap) * 1000:08d}" for gap in (0, 5))
        size = random.randint(1, 10)
        return [
            [(short, "sell", size, random.uniform(2, 4)), (long, "buy", size, random.uniform(1, 2))],
            [(short, "buy", size, random.uniform(1, 5)), (long, "sell", size, random.uniform(1, 2))],
        ]
    opening, closing = random.choice([("buy", "sell"), ("sell", "buy")])
    entries = [random.randint(2, 300) for _ in range(random.randint(1, 3))]
    first_exit = random.randint(1, sum(entries) - 1)
    fills = [(opening, size) for size in entries] + [(closing, first_exit), (closing, sum(entries) - first_exit)]
    return [[(ticker, side, size, price * random.gauss(1, 0.01))] for side, size in fills]


def rows(seed: int = 1, start: datetime = START) -> Iterator[list[str]]:
    random, now, numbers = Random(seed), start, count(seed * 10**7)
    while True:
        for order in _orders(random, now):
            now += timedelta(seconds=random.randint(5, 900))
            number = str(next(numbers))
            for symbol, side, size, price in order:
                fee = f"{random.randint(0, 30) / 100:.2f}"
                yield [now.isoformat(), symbol, side, str(size), f"{price:.2f}", "1.00", fee, number]


def as_csv(some: Iterable[list[str]]) -> bytes:
    return "".join(",".join(row) + "\n" for row in chain([HEADER], some)).encode()


def write(path: Path, fills: int, seed: int = 1, start: datetime = START) -> Path:
    path.write_bytes(as_csv(islice(rows(seed, start), fills)))
    return path


def bare_pass(data: bytes) -> float:
    """Seconds for `csv.reader` to build the same Decimals and datetimes: a yardstick for the machine."""
    started = time.perf_counter()
    lines = islice(csv.reader(data.decode().splitlines()), 1, None)
    _ = [(datetime.fromisoformat(row[0]), *map(Decimal, row[3:7])) for row in lines]
    return time.perf_counter() - started


def yardstick() -> float:
    """The median of five bare passes over 100,000 fills."""
    data = as_csv(islice(rows(), 100_000))
    return median(bare_pass(data) for _ in range(5))
