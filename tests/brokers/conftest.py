from datetime import date, timedelta

import pytest
from django.utils import timezone

from tests.support.trader import work
from tradecoach.brokers.models import Connection
from tradecoach.brokers.services import projectx, schwab
from tradecoach.brokers.services.exchanges import binance, binance_futures, bybit, feeds
from tradecoach.jobs import queue

from .exchange_stand_ins import EXCHANGES
from .more_stand_ins import MORE_STAND_INS
from .server import serving
from .stand_ins import STAND_INS


@pytest.fixture(params=STAND_INS)
def broker(request, settings, monkeypatch):
    """Every broker's address leads to the stand-in, so that no test can reach a real one."""
    # Years of empty periods would only take time.
    for module in (bybit, binance_futures):
        monkeypatch.setattr(module, "DAYS_KEPT", 35)
    monkeypatch.setattr(schwab, "YEARS_ASKED_FOR", 1)
    for module in (binance, projectx):
        monkeypatch.setattr(module, "FIRST_DAY", date.today() - timedelta(days=150))
    feeds._markets.cache_clear()
    with serving((STAND_INS | MORE_STAND_INS | EXCHANGES)[request.param]()) as stand_in:
        settings.BROKER_URLS = dict.fromkeys(settings.BROKER_URLS, stand_in.url)
        yield stand_in


def only(*names):
    return pytest.mark.parametrize("broker", names, indirect=True)


def pass_time(connections):
    """As if whatever they wait for had come, and the sweep had run."""
    connections.exclude(due_at=None).update(due_at=timezone.now(), quiet_until=timezone.now())
    assert not any(error for _, error in queue.swept.send_robust(None))
    work()


class Link:
    """A connection, used through the API."""

    def __init__(self, trader, broker, account=None, **credentials):
        self.trader, account = trader, account or trader.account()
        given = {"broker": broker.name, "account": account, "credentials": broker.credentials | credentials}
        made = trader.api.post("/api/v1/connections/", given, format="json")
        assert made.status_code == 201, made.content
        self.id = made.json()["id"]
        self.address = f"/api/v1/connections/{self.id}/"
        if made.json()["sign_in_url"]:
            signed_in = trader.api.post(
                f"{self.address}sign-in/", {"address": f"https://127.0.0.1/?{broker.sign_in()}"}
            )
            assert signed_in.status_code == 202, signed_in.content

    def shown(self):
        return self.trader.api.get(self.address).json()

    def settled(self):
        work()
        for _ in range(100):
            if self.shown()["status"] != "syncing":
                return self.shown()
            pass_time(Connection.objects.filter(pk=self.id))
        raise AssertionError(self.shown())

    def ask(self, action="sync"):
        assert self.trader.api.post(f"{self.address}{action}/").status_code == 202
        return self.settled()


def figures(audit):
    return {name: audit[name] for name in ("realized_pnl", "closed_trades", "round_trips", "readiness", "coach")}
