"""The figures, curve and tallies of the closed trades that a filter selects. A large book's whole is kept ready."""

from dataclasses import asdict
from decimal import Decimal
from typing import Any, NamedTuple

from django.db.models import QuerySet

from tradecoach.journal import outlines
from tradecoach.journal.models import Book, Trade
from tradecoach.journal.selection import Selection
from tradecoach.journal.studies import Result, Study
from tradecoach.ledger.money import ZERO
from tradecoach.memory import collector_paused

from . import breakdowns, performance
from .breakdowns import Tally
from .performance import Performance, Point

_MOST_POINTS = 800

Groups = dict[str, dict[Any, Tally]]


class Analysis(NamedTuple):
    figures: Performance
    points: list[Point]
    groups: Groups  # empty unless they were asked for, or were ready anyway


@collector_paused()
def _read(closed: QuerySet[Trade], *, tallied: bool) -> Analysis:
    trades = outlines.read(closed, named=tallied)
    figures, points = performance.measure(trades.days, trades.pnls, trades.gross)
    if points:  # the curve starts from nothing
        points.insert(0, Point(points[0].day - 1, ZERO, ZERO))
    return Analysis(figures, performance.thinned(points, _MOST_POINTS), breakdowns.tallies(trades) if tallied else {})


def _whole(book: Book) -> Result:
    """Tallies are lists: PostgreSQL would reorder an object, and of a label's spellings the first is shown."""
    figures, points, groups = _read(Trade.objects.scored_in(book).filter(status=Trade.Status.CLOSED), tallied=True)
    return {
        "figures": {
            name: str(value) if isinstance(value, Decimal) else value for name, value in asdict(figures).items()
        },
        "points": [[day, str(equity), str(drawdown)] for day, equity, drawdown in points],
        "groups": {name: [[key, *tally] for key, tally in group.items()] for name, group in groups.items()},
    }


WHOLE = Study("analytics", _whole)


def of(selection: Selection, *, tallied: bool = True) -> Analysis:
    stored = WHOLE.ready(selection.book) if selection.is_as_scored else None
    if stored is None:
        return _read(selection.closed, tallied=tallied)
    figures: dict[str, Any] = {name: Decimal(v) if isinstance(v, str) else v for name, v in stored["figures"].items()}
    return Analysis(
        Performance(**figures),
        [Point(day, Decimal(equity), Decimal(drawdown)) for day, equity, drawdown in stored["points"]],
        {name: {key: (pnl, n, wins) for key, pnl, n, wins in group} for name, group in stored["groups"].items()},
    )


@collector_paused()
def groups_of(selection: Selection) -> Groups:
    return breakdowns.tallies(outlines.read(selection.closed, named=True))
