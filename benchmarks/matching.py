"""FIFO matching beside beancount's and pyfolio-reloaded's. Each is given fills that are already parsed."""

import json
import subprocess
import sys
import time
from collections.abc import Iterator
from decimal import Decimal
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from tradecoach import statements
from tradecoach.ledger import fifo
from tradecoach.ledger.activity import Activity
from tradecoach.ledger.money import cents
from tradecoach.memory import collector_paused

from . import history
from .results import Result

FILLS, RUNS, LEAST_RATIO = 100_000, 5, 10
_HERE = Path(__file__).parent


@collector_paused()
def ours(fills: list[Activity]) -> tuple[float, Decimal]:
    started = time.perf_counter()
    ledger = fifo.build(fills)
    return time.perf_counter() - started, cents(ledger.realized_pnl)


def peers_python() -> Path:
    """They are installed apart from our own dependencies, since beancount is under the GPL."""
    folder = _HERE.parent / ".venv" / "peers"
    python = folder / "bin" / "python"
    if not python.exists():
        subprocess.run([sys.executable, "-m", "venv", folder], check=True)
    subprocess.run([python, "-m", "pip", "install", "-qq", "-r", _HERE / "peers.txt"], check=True)
    return python


def measure() -> Iterator[Result]:
    python = peers_python()
    with TemporaryDirectory() as folder:
        path = history.write(Path(folder, "history.csv"), FILLS)
        fills = statements.read(path.read_bytes()).activities
        peers = json.loads(subprocess.check_output([python, "-I", _HERE / "peers.py", path]))
    runs = [ours(fills) for _ in range(RUNS)]
    seconds, pnl = median(seconds for seconds, _ in runs), runs[0][1]
    for name, peer in peers.items():
        ratio = peer["seconds"] / seconds
        measured = f"{ratio:.1f} times: {seconds:.2f} s against {peer['seconds']:.1f} s"
        work = f"FIFO matching of {FILLS:,} fills, beside {name}"
        yield Result(work, f"{LEAST_RATIO} times as fast", measured, ratio >= LEAST_RATIO)
    theirs = cents(Decimal(peers["beancount"]["pnl"]))
    yield Result("Its total P&L", "beancount's", f"{pnl:,} against {theirs:,}", pnl == theirs)
