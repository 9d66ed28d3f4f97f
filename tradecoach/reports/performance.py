"""What a run of closed trades comes to. Nothing is rounded here."""

from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal
from itertools import accumulate, groupby
from typing import NamedTuple

from tradecoach.ledger.money import ZERO, from_grains


@dataclass(frozen=True)
class Performance:
    """A figure that its trades cannot give, such as the average of no losses, is None."""

    trades: int
    wins: int
    losses: int
    pnl: Decimal
    gross: Decimal
    costs: Decimal
    win_rate: Decimal | None
    profit_factor: Decimal | None
    expectancy: Decimal | None
    average_win: Decimal | None
    average_loss: Decimal | None
    largest_win: Decimal | None
    largest_loss: Decimal | None
    win_streak: int
    loss_streak: int
    drawdown: Decimal


class Point(NamedTuple):
    day: int  # as an ordinal
    equity: Decimal  # at the day's end
    drawdown: Decimal  # the day's deepest


def _over(amount: Decimal | int, count: Decimal | int) -> Decimal | None:
    return Decimal(amount) / count if count else None


def _running(pnls: Sequence[int]) -> tuple[list[int], list[int]]:
    """The total before the first trade and after each, and how far it then lay below its peak."""
    equity, peak = list(accumulate(pnls, initial=0)), 0
    return equity, [now - (peak := now if now > peak else peak) for now in equity]


def _longest(sign: str, signs: str) -> int:
    """Each search goes on from the last find, for a run that is one longer."""
    longest = at = 0
    while (at := signs.find(sign * (longest + 1), at)) >= 0:
        longest = len(signs) - at - len(signs[at:].lstrip(sign))
    return longest


def measure(days: Sequence[int], pnls: Sequence[int], gross: int) -> tuple[Performance, list[Point]]:
    """The trades are in the order that they closed, with amounts in grains. Gives their figures and curve by day."""
    signs = "".join(["w" if pnl > 0 else "l" if pnl else " " for pnl in pnls])
    wins, losses = [pnl for pnl in pnls if pnl > 0], signs.count("l")
    equity, below = _running(pnls)
    won, lost = from_grains(gained := sum(wins)), from_grains(equity[-1] - gained)
    points, end = [], 0
    for day, trades in groupby(days):
        start, end = end + 1, end + len(list(trades))
        points.append(Point(day, from_grains(equity[end]), from_grains(min(below[start : end + 1]))))
    figures = Performance(
        trades=len(pnls),
        wins=len(wins),
        losses=losses,
        pnl=won + lost,
        gross=from_grains(gross),
        costs=from_grains(gross) - won - lost,
        win_rate=_over(len(wins), len(pnls)),
        profit_factor=_over(won, -lost),
        expectancy=_over(won + lost, len(pnls)),
        average_win=_over(won, len(wins)),
        average_loss=_over(lost, losses),
        largest_win=from_grains(max(wins)) if wins else None,
        largest_loss=from_grains(min(pnls)) if losses else None,
        win_streak=_longest("w", signs),
        loss_streak=_longest("l", signs),
        drawdown=min((point.drawdown for point in points), default=ZERO),
    )
    return figures, points


def thinned(points: list[Point], most: int) -> list[Point]:
    """At most `most` points. Each stretch keeps its highest, its lowest, its deepest drawdown and its last."""
    if len(points) <= most:
        return points
    size = -(-len(points) // (most // 4))
    kept = set()
    for start in range(0, len(points), size):
        part = points[start : start + size]
        by_equity = sorted(part, key=lambda point: point.equity)
        kept |= {by_equity[0], by_equity[-1], min(part, key=lambda point: point.drawdown), part[-1]}
    return sorted(kept)
