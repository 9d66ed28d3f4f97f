"""Whether a table puts the day or the month first, where its dates alone allow both."""

import re
from datetime import date

from ..values.date_order import NUMERIC, full_year
from . import headers
from .guess import Guess

_ORDERS = ("dmy", "mdy")
_SETTLES_WITHIN = 7  # days


def _day(cell: str, order: str) -> date | None:
    if found := re.match(NUMERIC, cell):
        first, second = int(found["first"]), int(found["second"])
        day, month = (first, second) if order == "dmy" else (second, first)
        try:
            return date(full_year(found["third"]), month, day)
        except ValueError:
            return None
    return None


def likely_order(guess: Guess) -> str:
    """By the header's language, or else the one under which trades settle within days."""
    at, sample = guess.columns["time"], guess.sample
    if headers.is_day_first(guess.names[at]):
        return "dmy"
    for other in guess.free(lambda at: headers.is_settlement(guess.names[at])):
        soon = []
        for order in _ORDERS:
            days = [(_day(line.cells[at], order), _day(line.cells[other], order)) for line in sample.lines]
            gaps = [abs((settled - traded).days) for traded, settled in days if traded and settled]
            soon += [order] if gaps and max(gaps) <= _SETTLES_WITHIN else []
        if len(soon) == 1:
            return soon[0]
    return ""


def order_shown(cell: str, day: date) -> str:
    """The order in which a date was read, so that the next table with this header is not asked about it."""
    shown = [order for order in _ORDERS if _day(cell, order) == day]
    return shown[0] if len(shown) == 1 else "ymd" if not shown and re.match(NUMERIC, cell) else ""
