"""What the analytics need of a closed trade, as one text. A database takes as long over each cell, however short."""

import json
from functools import lru_cache
from typing import NamedTuple

from django.db.models import F, Func, QuerySet, TextField

from . import bulk, stamps
from .models import Trade
from .tables import Row

PAIR = 100  # bands are grouped two at a time, which halves the passes over a large book

_quoted = lru_cache(maxsize=4096)(json.dumps)


class Outlines(NamedTuple):
    """Columns, in the order that the trades closed. JSON has no line breaks, so each cell is a line."""

    pnls: list[int]  # in grains
    gross: int
    days: list[str]
    by_time: list[str]  # weekday × PAIR + hour
    by_shape: list[str]  # hold band × PAIR + size band
    by_symbol: list[str]  # as JSON
    by_labels: list[str]  # see `labels.read`


def to_text(row: Row, gross_grains: int) -> str:
    """`row` has the trade's other columns."""
    if row["status"] != "closed":
        return ""
    return (
        f"{row['pnl_grains']}\n{gross_grains}\n{stamps.of_day(row['day'])}\n{row['weekday'] * PAIR + row['hour']}\n"
        f"{row['hold_band'] * PAIR + row['size_band']}\n{_quoted(row['underlying'])}\n"
    )


def read(closed: QuerySet[Trade]) -> Outlines:
    both = Func(F("outline"), F("labels"), template="%(expressions)s", arg_joiner=" || ", output_field=TextField())
    lines = bulk.select_lines(closed.order_by("day", "closed_at", "opened_at", "title").annotate(both=both), "both")
    width = len(Outlines._fields)
    pnls, gross, *others = (lines[at::width] for at in range(width))
    return Outlines(list(map(int, pnls)), sum(map(int, gross)), *others)
