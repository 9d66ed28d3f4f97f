"""A large book's pages are worked out by a worker. Here every book is made to count as large."""

import json
from dataclasses import asdict

import pytest

from readiness import evidence
from tests.pages.journal import BOOK
from tests.support.histories import EXAMPLE, csv
from tests.support.trader import attempt, words, work
from tradecoach.jobs import runner
from tradecoach.jobs.models import Job
from tradecoach.journal import outlines
from tradecoach.journal.models import StoredStudy
from tradecoach.journal.pages import MEMORY
from tradecoach.reports import analysis
from tradecoach.reports.tasks import CHANCE

WAITING = "will appear here in a few seconds"
METRICS = [f"/readiness/{name}/" for name in evidence.STUDIES]
KO = csv("2024-05-06 10:00:00,KO,buy,1,60\n2024-05-06 11:00:00,KO,sell,1,67")


@pytest.fixture
def make_large(monkeypatch):
    def make():
        MEMORY.clear()
        for study in (CHANCE, analysis.WHOLE, evidence.HISTORY, *evidence.STUDIES.values()):
            monkeypatch.setitem(vars(study), "small", 0)

    return make


def shown(trader, address):
    page = trader.web.get(address)
    return words(page), json.dumps(page.context.get("chart"), sort_keys=True)


def analytics(trader, query=""):
    MEMORY.clear()
    found = trader.web.get(f"/analytics/{query}").context
    return asdict(found["figures"]), found["equity"], found["drawdown"], found["bars"]


def test_a_worker_gives_what_the_page_would_have(trader, make_large):
    trader.upload(EXAMPLE.read_bytes())
    addresses = ["/readiness/", "/coach/chance/", *METRICS, "/readiness/cost_resilience/?page=2"]
    at_once = [shown(trader, address) for address in addresses]
    make_large()
    assert all(WAITING in trader.page(address) for address in addresses)
    assert Job.objects.count() == len(addresses) - 1
    work()
    assert [shown(trader, address) for address in addresses] == at_once


def test_a_waiting_page_redraws_when_its_answer_is_there(trader, make_large):
    def poll(page):
        return trader.web.get(METRICS[0], headers={"X-Seen": page.context["progress"]["token"]})

    trader.upload(EXAMPLE.read_bytes())
    make_large()
    waiting = trader.web.get(METRICS[0])
    assert WAITING in words(waiting)
    assert poll(waiting).status_code == 204
    work()
    answered = poll(waiting)
    assert "Fill by fill" in words(answered)
    assert poll(answered).status_code == 204


def test_no_study_outlives_a_change(trader, make_large):
    trader.upload(EXAMPLE.read_bytes())
    make_large()
    address = "/readiness/rule_discipline/"
    trader.page(address)
    work()
    before = trader.web.get(address).context["page"].paginator.count
    calm = trader.trades(entry="no", status="closed")[0]
    trader.api.put(f"/api/v1/trades/{calm['id']}/entry/", {"emotion": "fomo"}, format="json")
    waiting = trader.web.get(address)
    assert WAITING in words(waiting)
    assert trader.web.get(address, headers={"X-Seen": waiting.context["progress"]["token"]}).status_code == 204
    work()
    trader.page(address)
    work()
    assert trader.web.get(address).context["page"].paginator.count == before + 1


def test_a_study_that_a_change_overtakes_is_not_kept(trader, make_large, monkeypatch):
    def overtaken(book):
        trader.api.put(f"/api/v1/trades/{trader.trades()[0]['id']}/entry/", {"note": "Meanwhile."}, format="json")
        return {}

    trader.upload(EXAMPLE.read_bytes())
    make_large()
    monkeypatch.setitem(vars(evidence.HISTORY), "compute", overtaken)
    trader.page("/readiness/")
    attempt(Job.objects.get())
    assert not StoredStudy.objects.exists()


def test_a_study_that_keeps_failing_says_so_and_stops(trader, make_large, monkeypatch):
    trader.upload(BOOK)
    make_large()
    monkeypatch.setitem(vars(CHANCE), "compute", lambda book: 1 / 0)
    trader.page("/coach/chance/")
    for _ in range(runner.MAX_ATTEMPTS):
        attempt(Job.objects.get())
    assert "The answer could not be worked out" in trader.page("/coach/chance/")
    assert not Job.objects.filter(state=Job.State.QUEUED).exists()


def test_the_analytics_that_are_kept_ready_are_those_of_the_scored_accounts(trader, make_large, monkeypatch):
    trader.upload(BOOK)
    trader.upload(BOOK, trader.account(in_scores=False))
    trader.upload(KO)
    queries = ["", "?sort=pnl", "?account=all", "?side=long", "?account=0"]
    at_once = [analytics(trader, query) for query in queries]
    make_large()
    trader.write(trader.trades(status="open")[0], note="It sets the scoring going.")
    assert [analytics(trader, query) for query in queries] == at_once
    with monkeypatch.context() as patch:
        patch.delattr(outlines, "read")
        assert analytics(trader) == at_once[0]
    trader.web.post("/trades/tags/", {"everything": "on", "tags": "fresh", "action": "add"})
    assert "fresh 6 trades +$85.00" in trader.page("/analytics/")
