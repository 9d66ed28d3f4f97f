"""Whether a table puts the day or the month first, where its dates alone allow both."""

import re
from collections.abc import Iterator, Mapping
from datetime import date

from ..values.date_order import NUMERIC, full_year
from ..values.pair_names import coin_pair
from . import coins, headers
from .guess import Guess

_ORDERS = {"dmy": "day", "mdy": "month"}
_SETTLES_WITHIN = 7  # days
_MANY_DAYS = 5

_Days = Mapping[str, list[date]]  # of the trades, under each order
_Signs = Iterator[tuple[str, list[str]]]  # each a reason, and the orders that it allows


def _day(cell: str, order: str) -> date | None:
    if found := re.match(NUMERIC, cell):
        first, second = int(found["first"]), int(found["second"])
        day, month = (first, second) if order == "dmy" else (second, first)
        try:
            return date(full_year(found["third"]), month, day)
        except ValueError:
            return None
    return None


def likely_order(guess: Guess, titles: str) -> tuple[str, str]:
    """The order that all the signs in a table agree on, and a notice if its dates alone would not show it."""
    cells = [line.cells[guess.columns["time"]] for line in guess.sample.lines]
    days = {order: [day for cell in cells if (day := _day(cell, order))] for order in _ORDERS}
    if len(days["dmy"]) != len(days["mdy"]) or not days["dmy"]:
        return "", ""
    for signs in (_sure_signs(guess, days, titles), _likely_signs(guess, days)):
        shown = {orders[0]: reason for reason, orders in signs if len(orders) == 1}
        if len(shown) == 1 and not _unsorts(days, *shown):
            order, reason = shown.popitem()
            is_open = not any(re.match(r"\d+\.", cell) for cell in cells) and not any(
                _orders_of(cell) in (["dmy"], ["mdy"]) for line in guess.sample.lines for cell in line.cells
            )
            return order, f"Dates were read with the {_ORDERS[order]} first, {reason}." if is_open else ""
        if shown:
            break
    return "", ""


def _unsorts(days: _Days, order: str) -> bool:
    """Whether many rows are in order only under the other reading. That proves nothing: they may be sorted as text."""
    in_order = [name for name, read in days.items() if sorted(read) in (read, read[::-1])]
    return len(set(days[order])) >= _MANY_DAYS and bool(in_order) and order not in in_order


def _orders_of(cell: str) -> list[str]:
    return [order for order in _ORDERS if _day(cell, order)]


def _sure_signs(guess: Guess, days: _Days, titles: str) -> _Signs:
    for found in re.finditer(rf"(?<![\d/.-]){NUMERIC}", titles):
        yield "as they are above the table", _orders_of(found[0])
    for other in guess.free(lambda at: headers.is_settlement(guess.names[at])):
        yield "so that trades settle within days", [order for order in _ORDERS if _settles(guess, other, order)]


def _settles(guess: Guess, other: int, order: str) -> bool:
    at = guess.columns["time"]
    days = [(_day(line.cells[at], order), _day(line.cells[other], order)) for line in guess.sample.lines]
    gaps = [abs((settled - traded).days) for traded, settled in days if traded and settled]
    return bool(gaps) and max(gaps) <= _SETTLES_WITHIN


def _likely_signs(guess: Guess, days: _Days) -> _Signs:
    """One date at a weekend could be chance. A spreadsheet can rewrite any dates."""
    if any(map(headers.is_day_first, guess.names)):
        yield "as is usual in the language of the headers", ["dmy"]
    symbols = guess.sample.cells(guess.columns["symbol"]) if "symbol" in guess.columns else []
    if {"coin", "received"} & set(guess.columns) or any(one in coins.WELL_KNOWN or coin_pair(one) for one in symbols):
        return
    weekends = {order: len({day for day in read if day.weekday() > 4}) for order, read in days.items()}
    if max(weekends.values()) > 1:
        yield "so that no trade is at a weekend", [order for order in _ORDERS if not weekends[order]]


def order_shown(cell: str, day: date) -> str:
    """The order in which a date was read, so that the next table with this header is not asked about it."""
    shown = [order for order in _ORDERS if _day(cell, order) == day]
    return shown[0] if len(shown) == 1 else "ymd" if not shown and re.match(NUMERIC, cell) else ""
