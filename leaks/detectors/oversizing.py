from heapq import nlargest

from leaks.history import History

from .base import Condition, Detector, Observation, money
from .plots import Plot, in_turn

MIN_LOSSES = 3
MULTIPLE = 3
_PLOTTED = 40


def observe(history: History) -> Observation | None:
    if len(history.losses) < MIN_LOSSES:
        return None
    typical, worst = history.median_loss, max(history.loss_sizes)
    excess = worst - MULTIPLE * typical
    loss, limit = money("Worst loss", worst), money(f"{MULTIPLE} × the median loss", MULTIPLE * typical)
    return Observation(
        conditions=[Condition(loss, "more than", limit, excess > 0)],
        figures=[loss, money("Median loss", typical), limit],
        trips=[history.losses[history.loss_sizes.index(worst)]] if excess > 0 else [],
        parts=[excess] if excess > 0 else [],
    )


def plot(history: History) -> Plot:
    return Plot(
        "The largest losses, worst first. The part of the first bar above the line is the cost.",
        "bars",
        [("Loss", "loss", in_turn(nlargest(_PLOTTED, history.loss_sizes)))],
        [(f"{MULTIPLE} × the median loss", float(MULTIPLE * history.median_loss))],
        "Rank",
    )


DETECTOR = Detector(
    name="oversizing",
    title="An outsized loss",
    summary="One loss was far larger than the usual one.",
    needs=f"{MIN_LOSSES} losses",
    pattern=f"The worst loss was more than {MULTIPLE} times the median loss.",
    cost=f"The part of the worst loss beyond {MULTIPLE} times the median loss.",
    observe=observe,
    plot=plot,
)
