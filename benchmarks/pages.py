"""Times the journal's pages in a book of 100,000 fills, beside one of 1,000.

A time is the whole request in the server's own process, with nothing kept from an earlier one.
"""

import os
import re
import time
from collections.abc import Iterator
from statistics import median
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

from tradecoach.memory import collector_paused

from .results import Result

FILLS, FEW, RUNS = 100_000, 1000, 7
MOST_MS, MOST_CHART_KB = 200, 300
PAGES = (
    "/dashboard/", "/trades/", "/trades/?page=9", "/trades/?sort=-pnl", "/trades/?q=akx", "/trades/?tag=late&side=long",
    "/trades/KEY/", "/trades/review/", "/trades/open/", "/calendar/", "/calendar/2015-01-06/", "/analytics/",
    "/analytics/?outcome=loss", "/analytics/excursions/", "/analytics/paper-and-live/", "/imports/",
    "/readiness/", "/coach/",
    "/api/v1/trades/", "/api/v1/fills/?page=3", "/api/v1/entries/",
)  # fmt: skip


class Measured(NamedTuple):
    ms: float
    cpu_ms: float
    again_ms: float
    queries: int
    chart_kb: float


def trader(fills: int) -> tuple[Any, str]:
    """A signed-in client and a trade's key. One paper trade in six or so has a tag, and there is a small live book."""
    from django.db import transaction
    from django.test import Client

    from tradecoach.journal import scoring, tagging
    from tradecoach.journal.models import Trade
    from tradecoach.users import services

    from .seeding import add_book

    user = services.add(f"bench{fills}@example.org", "only for this benchmark")
    add_book(user, "paper", fills)
    add_book(user, "live", FEW // 2)
    book = user.books.get(kind="paper")
    tagging.retag(book, Trade.objects.of(book).filter(hour__gte=20), ("late",), remove=False)
    scoring.recompute(book.pk, transaction.atomic)
    client = Client(headers={"Host": "localhost", "Authorization": f"Bearer {services.issue_token(user)}"})
    client.force_login(user)
    return client, Trade.objects.of(book).filter(legs="").earliest("opened_at").key


def load(client: Any, address: str) -> Measured:
    from django.db import connection
    from django.test.utils import CaptureQueriesContext

    from tradecoach.journal.pages import MEMORY

    def timed(*, cold: bool) -> tuple[float, float]:
        if cold:
            MEMORY.clear()
        wall, cpu = time.perf_counter(), time.process_time()
        client.get(address)
        return (time.perf_counter() - wall) * 1000, (time.process_time() - cpu) * 1000

    client.get(address)
    MEMORY.clear()
    with CaptureQueriesContext(connection) as captured:
        response = client.get(address)
    queries = len(captured)
    assert response.status_code == 200, address
    charts = re.findall(rb'<script type="application/json">.*?</script>', response.content)
    wall, cpu = map(median, zip(*(timed(cold=True) for _ in range(RUNS)), strict=True))
    again = median(timed(cold=False)[0] for _ in range(3))
    return Measured(wall, cpu, again, queries, sum(map(len, charts)) / 1000)


def report() -> Iterator[Result]:
    with collector_paused():
        (few, few_key), (many, key) = trader(FEW), trader(FILLS)
    print(f"{'':32}{'ms':>6}{'CPU ms':>8}{'again':>7}{'queries':>9}{'if 1,000':>10}{'chart KB':>10}")
    found, growing = {}, 0
    for page in PAGES:
        small, large = load(few, page.replace("KEY", few_key)), load(many, page.replace("KEY", key))
        times = f"{large.ms:6.0f}{large.cpu_ms:8.0f}{large.again_ms:7.0f}"
        print(f"{page:32}{times}{large.queries:9}{small.queries:10}{large.chart_kb:10.0f}", flush=True)
        found[page] = large
        growing += large.queries > small.queries
    slowest, chart = max(found, key=lambda page: found[page].ms), max(one.chart_kb for one in found.values())
    ms, typical = found[slowest].ms, median(one.ms for one in found.values())
    work = f"{len(PAGES)} pages of a book of {FILLS:,} fills"
    yield Result(
        work, f"{MOST_MS} ms each", f"median {typical:.0f} ms; slowest {ms:.0f} ms (`{slowest}`)", ms <= MOST_MS
    )
    yield Result(
        "Their queries and chart data",
        f"no more queries than with {FEW:,} fills; {MOST_CHART_KB} KB",
        f"{growing} pages with more; {chart:.0f} KB at most",
        not growing and chart <= MOST_CHART_KB,
    )


def measure() -> Iterator[Result]:
    import django
    from django.core.management import call_command

    with TemporaryDirectory() as folder:
        for name in ("DATABASE_URL", "REDIS_URL", "TRADECOACH_URL", "TRADECOACH_FILES", "TRADECOACH_PRICES"):
            os.environ.pop(name, None)
        os.environ.update(TRADECOACH_HOME=folder, DJANGO_SETTINGS_MODULE="tradecoach.settings")
        django.setup()
        import tradecoach.celery  # noqa: F401  (connects the in-memory broker, which nothing consumes)

        call_command("migrate", verbosity=0)
        call_command("createcachetable", verbosity=0)
        yield from report()
