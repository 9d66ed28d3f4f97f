"""What must hold alike for TopstepX, Schwab, OANDA and the crypto exchanges."""

from decimal import Decimal

import pytest
from django.core import serializers

from tradecoach.brokers.client import Client
from tradecoach.brokers.errors import SyncError
from tradecoach.brokers.models import Connection
from tradecoach.brokers.services import BROKERS, oanda, schwab
from tradecoach.brokers.services.exchanges import binance, binance_futures, okx
from tradecoach.ledger.money import cents

from .conftest import Link, only
from .exchange_stand_ins import EXCHANGES
from .more_stand_ins import MORE_STAND_INS
from .server import DROP
from .stand_ins import SECRET, round_trips
from .test_syncing import added

pytestmark = only(*MORE_STAND_INS, *EXCHANGES)


def pnl(trader):
    return Decimal(trader.audit()["realized_pnl"])


def test_small_pages_and_faults_give_the_brokers_pnl_and_leak_no_secret(trader, broker, monkeypatch, caplog):
    broker.page_size = broker.max_rows = 3
    for module in (oanda, binance, binance_futures, okx):
        monkeypatch.setattr(module, "PAGE_SIZE", 3)
    monkeypatch.setattr(schwab, "MAX_ROWS", 3)
    broker.fills = round_trips(6)
    link = Link(trader, broker)
    broker.fail_next(broker.limited, (503, f"Bad key {SECRET}"), DROP, after=2)
    shown = link.settled()
    assert (shown["status"], added(trader), pnl(trader)) == ("ok", 12, cents(broker.pnl())), shown
    everything = f"{shown} {serializers.serialize('json', Connection.objects.all())} {caplog.text}"
    assert (broker.credentials.get("secret", SECRET) in everything, "access-" in everything) == (False, False)


def test_later_syncs_add_only_what_is_new_and_close_older_positions(trader, broker):
    fills = round_trips(1, 30) + round_trips(3, 2, 3)
    fills[1] = fills[1]._replace(time=fills[2].time.replace(hour=14))
    broker.fills = fills[:1]
    link = Link(trader, broker)
    link.settled()
    broker.fills = fills
    assert (link.ask()["status"], added(trader), pnl(trader)) == ("ok", 8, cents(broker.pnl()))
    assert (link.ask()["message"], trader.user.imports.count()) == ("Up to date: nothing new.", 2)


@pytest.mark.parametrize("upload_first", [True, False])
def test_a_period_both_uploaded_and_synced_counts_once(trader, broker, upload_first):
    fills, account = round_trips(5), trader.account()
    broker.fills = fills[:6]
    export, broker.fills = broker.upload(), fills
    if upload_first:
        assert trader.upload(export, account)["status"] == "done"
    assert Link(trader, broker, account).settled()["status"] == "ok"
    if not upload_first:
        assert trader.upload(export, account)["status"] == "done"
    assert (added(trader), trader.audit()["closed_trades"], pnl(trader)) == (10, 5, cents(broker.pnl()))
    assert trader.user.accounts.count() == 1


def test_expired_credentials_are_not_sent_again_and_nothing_else_can_be(trader, broker):
    link = Link(trader, broker)
    broker.revoked = True
    assert (link.settled()["refused"], link.shown()["status"]) == (True, "failed")
    before = len(broker.requests)
    link.ask()
    client = Client(broker.url, BROKERS[broker.name].allowed, {})
    orders = ["/api/Order/place", "/trader/v1/accounts/AB12/orders", "/v3/accounts/1/orders", "/0/private/AddOrder"]
    futures = ["/fapi/v1/order", "/api/v5/trade/order"]
    for path in [*orders, "/api/v3/order", "/v5/order/create", "/sapi/v1/capital/withdraw/apply", *futures]:
        with pytest.raises(SyncError, match="not one of the few"):
            client.call(f"POST {path}")
    assert len(broker.requests) == before
