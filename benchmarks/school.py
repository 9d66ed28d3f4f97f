"""A school of 1,000 traders on PostgreSQL and Redis: pages under load, then every book scored again."""

import json
import sys
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from itertools import cycle, islice
from pathlib import Path
from random import Random
from statistics import median, quantiles
from subprocess import check_output
from tempfile import TemporaryDirectory
from typing import Any

import httpx
import psycopg

from tests.support.installation import Installation, fresh_audit, upload
from tests.support.services import postgres, redis_server, until

from . import history
from .results import Result

TRADERS, FILLS, BROWSING, UPLOADING, SECONDS = 1000, 1000, 50, 5, 120
WEB_PROCESSES, WORKERS = 2, 2
READING, BETWEEN_UPLOADS = (2, 8), (5, 15)  # seconds that a trader waits
MAX_MS, MAX_FOR_ALL = 300, 120
PAGES = (
    "/dashboard/", "/trades/", "/trades/?page=2", "/trades/review/", "/trades/open/", "/calendar/", "/analytics/",
    "/readiness/", "/coach/", "/imports/",
)  # fmt: skip

Trader = dict[str, Any]


def seed(site: Installation) -> list[Trader]:
    def part(first: int) -> list[Trader]:
        command = [sys.executable, "-m", "benchmarks.school", str(first)]
        return list(json.loads(check_output(command, env=site.env).splitlines()[-1]))

    site.run("manage", "migrate").check_returncode()
    with ThreadPoolExecutor(WORKERS) as pool:
        return [trader for some in pool.map(part, range(WORKERS)) for trader in some]


def browse(address: str, trader: Trader, end: float) -> list[float | None]:
    """Each page's milliseconds, or None for an error."""
    random, times = Random(trader["seed"]), list[float | None]()
    with httpx.Client(base_url=address, headers={"Cookie": trader["cookies"]}, timeout=60, trust_env=False) as client:
        time.sleep(random.uniform(0, READING[1]))
        while (started := time.perf_counter()) < end:
            try:
                client.get(random.choice(PAGES)).raise_for_status()
                times.append((time.perf_counter() - started) * 1000)
            except httpx.HTTPError:
                times.append(None)
            time.sleep(random.uniform(*READING))
    return times


def keep_uploading(address: str, trader: Trader, end: float) -> list[bool]:
    """Whether each statement, of as many fills as the trader began with, was imported whole and scored."""
    random, rows, done = Random(trader["seed"]), islice(history.rows(trader["seed"]), FILLS, None), []
    headers = {"Authorization": f"Bearer {trader['token']}"}
    with httpx.Client(base_url=f"{address}/api/v1/", headers=headers, timeout=60, trust_env=False) as api:
        time.sleep(random.uniform(0, BETWEEN_UPLOADS[1]))
        while time.perf_counter() < end:
            done.append(upload(api, trader["account"], history.as_csv(islice(rows, FILLS)))["added"] == FILLS)
            fresh_audit(api)
            time.sleep(random.uniform(*BETWEEN_UPLOADS))
    return done


def under_load(addresses: list[str], traders: list[Trader]) -> Result:
    for address in addresses:  # a process compiles each template once
        for page in PAGES:
            httpx.get(address + page, headers={"Cookie": traders[-1]["cookies"]}, trust_env=False).raise_for_status()
    end, people = time.perf_counter() + SECONDS, list(zip(cycle(addresses), traders))
    with ThreadPoolExecutor(BROWSING + UPLOADING) as pool:
        browsing = [pool.submit(browse, *one, end) for one in people[:BROWSING]]
        uploading = [pool.submit(keep_uploading, *one, end) for one in people[-UPLOADING:]]
    pages = [ms for one in browsing for ms in one.result()]
    uploads = [done for one in uploading for done in one.result()]
    times, errors = [ms for ms in pages if ms is not None], pages.count(None) + uploads.count(False)
    slow = quantiles(times, n=20)[-1]
    return Result(
        f"{TRADERS:,} traders of {FILLS:,} fills; {BROWSING} browsing while {UPLOADING} upload",
        f"no errors, 95% of pages within {MAX_MS} ms",
        f"{errors} errors in {len(pages):,} pages and {len(uploads)} uploads; "
        f"95% within {slow:.0f} ms, median {median(times):.0f} ms",
        not errors and slow <= MAX_MS,
    )


def rescored(database: psycopg.Connection[Any], method: str, *, rebuilds: bool) -> Result:
    """The books are marked as an earlier version's, which the sweep then finds."""
    database.execute("UPDATE leaks_finding SET version = 'earlier'")
    if rebuilds:
        database.execute("UPDATE journal_book SET ledger_version = 'earlier'")
    started = time.perf_counter()
    database.execute("UPDATE journal_book SET scoring_version = 'earlier'")
    left = "SELECT 1 FROM journal_book WHERE scoring_version = 'earlier' LIMIT 1"
    until(lambda: not database.execute(left).fetchone(), "every book to be scored again", 20 * MAX_FOR_ALL)
    seconds = time.perf_counter() - started
    work = f"Scoring those {TRADERS:,} again on {WORKERS} workers, after a new version of {method}"
    return Result(work, f"{MAX_FOR_ALL} s", f"{seconds:.0f} s", seconds <= MAX_FOR_ALL)


def measure() -> Iterator[Result]:
    with ExitStack() as stack:
        folder, url = Path(stack.enter_context(TemporaryDirectory())), stack.enter_context(postgres()).url
        shared = {"DATABASE_URL": url, "REDIS_URL": stack.enter_context(redis_server()).url, "SECRET_KEY": "benchmark"}
        sites = []
        for number in range(WEB_PROCESSES):
            (folder / str(number)).mkdir()
            sites.append(Installation(folder / str(number), TRADECOACH_FILES=str(folder / "files"), **shared))
        traders, database = seed(sites[0]), stack.enter_context(psycopg.connect(url, autocommit=True))
        database.execute("VACUUM ANALYZE")
        stack.enter_context(sites[0].process("worker", "--concurrency", str(WORKERS)))
        stack.enter_context(sites[0].process("beat"))
        for site in sites:
            stack.enter_context(site.serving())
        yield under_load([site.url for site in sites], traders)
        yield rescored(database, "the coach", rebuilds=False)
        yield rescored(database, "readiness, which also rebuilds their trades", rebuilds=True)


if __name__ == "__main__":  # one of the processes that fill the database
    from tradecoach.cli import main

    main(["manage", "check"])
    from .seeding import add_trader

    print(json.dumps([add_trader(seed + 1, FILLS) for seed in range(int(sys.argv[1]), TRADERS, WORKERS)]))
