"""From an upload or a journal entry to fresh scores, through the API of the default deployment."""

import time
from collections.abc import Callable, Iterator
from functools import partial
from itertools import groupby, islice
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import httpx

from tests.support.installation import deployed

from . import history
from .results import Result

FILLS, HISTORIES, RUNS = 100_000, 3, 5
MOST_FOR_ALL, MOST_FOR_A_DAY, MOST_FOR_ONE = 15, 2, 1


def until(started: float, condition: Callable[[], bool], share: float = 0.02) -> None:
    """Polls share the process with the work, so they thin out as it goes on. A wait adds 0.1 s or this share."""
    while not condition():
        time.sleep(max(0.1, (time.perf_counter() - started) * share))


def until_fresh(api: httpx.Client, change: Callable[[], object]) -> float:
    started = time.perf_counter()
    change()
    until(started, lambda: not api.get("audit/?kind=paper").json()["stale"])
    return time.perf_counter() - started


def add(api: httpx.Client, account: int, rows: list[list[str]]) -> float:
    data, form = history.as_csv(rows), {"account": account, "confirm": "true"}

    def send() -> None:
        started = time.perf_counter()
        address = f"imports/{api.post('imports/', files={'file': data}, data=form).json()['id']}/"
        # The scoring follows at once, so seeing this late costs nothing.
        until(started, lambda: api.get(address).json()["status"] not in ("queued", "running"), share=0.25)
        assert api.get(address).json()["added"] == len(rows)

    return until_fresh(api, send)


def write(api: httpx.Client, trade: str) -> None:
    api.put(f"trades/{trade}/entry/", json={"emotion": "fomo", "tags": [], "note": ""}).raise_for_status()


def result(work: str, most: int, times: list[float]) -> Result:
    measured = f"{median(times):.1f} s ({min(times):.1f} to {max(times):.1f})"
    return Result(work, f"{most} s", measured, median(times) <= most)


def measure() -> Iterator[Result]:
    rows = history.rows()
    first = list(islice(rows, FILLS))
    days = [list(day) for _, day in islice(groupby(rows, lambda row: row[0][:10]), RUNS + 1)]
    whole = []
    for left in reversed(range(HISTORIES)):
        with TemporaryDirectory() as folder, deployed(Path(folder), "embedded") as site:
            api = site.api("bench@example.org")
            account = api.post("accounts/", json={"name": "Bench", "kind": "paper"}).json()["id"]
            whole.append(add(api, account, first))
            if left:
                continue
            yield result(f"{FILLS:,} fills, from upload to fresh scores", MOST_FOR_ALL, whole)
            daily = [add(api, account, day) for day in days[:RUNS]]
            yield result("One more day's statement on top of them", MOST_FOR_A_DAY, daily)
            yield result("One more fill", MOST_FOR_ONE, [add(api, account, [row]) for row in days[RUNS][:RUNS]])
            trades = api.get("trades/", params={"status": "closed"}).json()["results"][:RUNS]
            entries = [until_fresh(api, partial(write, api, trade["id"])) for trade in trades]
            yield result("One journal entry", MOST_FOR_ONE, entries)
