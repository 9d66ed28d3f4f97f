"""Which worker gets what."""

import yaml

from tests.support.histories import csv
from tests.support.needs import ROOT
from tradecoach.cli.arguments import parser
from tradecoach.jobs import queue, runner
from tradecoach.jobs.models import Job
from tradecoach.journal import books


def drain(name):
    """As a worker on that queue alone. Gives whether it had anything to do."""
    kinds = [kind.name for kind in queue.KINDS.values() if kind.queue == name]
    jobs = list(Job.objects.filter(kind__in=kinds).values_list("pk", flat=True))
    for job in jobs:
        runner.run(job)
    return bool(jobs)


def test_no_step_of_a_large_upload_is_ahead_of_anyones_scores(trader, stranger, monkeypatch):
    monkeypatch.setattr(books, "LARGE", 2)
    stranger.upload(csv("2024-03-01,KO,buy,1,60\n2024-03-04,KO,sell,1,61"))
    entry, account = f"/api/v1/trades/{stranger.trades()[0]['id']}/entry/", trader.account()
    monkeypatch.setattr("tests.support.trader.work", lambda: None)
    trader.upload(csv("2024-03-01,KO,buy,2,60\n2024-03-04,KO,sell,1,61\n2024-03-05,KO,sell,1,62"), account)
    for step in ("importing", "rebuilding"):
        assert not drain("scores"), step
        stranger.api.put(entry, {"note": step})
        assert (stranger.audit()["stale"], drain("scores"), stranger.audit()["stale"]) == (True, True, False)
        assert drain("imports"), step
    assert (trader.audit()["stale"], trader.audit()["realized_pnl"]) == (False, "3.00")


def test_composes_workers_take_every_queue_and_keep_imports_apart_from_scores():
    services = yaml.safe_load((ROOT / "deploy" / "compose.yaml").read_text())["services"].values()
    commands = [parser().parse_args(one["command"]) for one in services if "build" in one and "command" in one]
    workers = [set(command.queues.split(",")) for command in commands if command.command == "worker"]
    assert set().union(*workers) == set(queue.QUEUES)
    assert [queues for queues in workers if "scores" in queues] == [{"scores", "sweep"}]
    assert [command.command for command in commands].count("beat") == 1
