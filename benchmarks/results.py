from importlib import import_module
from typing import NamedTuple


class Result(NamedTuple):
    """A row of the table in docs/performance.md."""

    work: str
    target: str
    measured: str
    met: bool


def run(name: str) -> list[Result]:
    return list(import_module(f"benchmarks.{name}").measure())
