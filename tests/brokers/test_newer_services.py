"""What is particular to TopstepX, Schwab, OANDA and each crypto exchange."""

import html
import re
from datetime import timedelta
from decimal import Decimal

import httpx

from tests.support.trader import work
from tradecoach.brokers.models import Connection
from tradecoach.brokers.services import BROKERS, base
from tradecoach.journal.models import OpenPosition
from tradecoach.journal.trades.cash import cash_movements

from .conftest import Link, only
from .exchange_stand_ins import ms
from .more_stand_ins import schwab_fee, schwab_item, schwab_row
from .stand_ins import round_trips
from .test_each_newer_service import pnl
from .test_syncing import added


def cash(trader):
    return sorted((one.kind, str(one.amount.normalize() + 0)) for one in cash_movements(trader.user.accounts.all()))


def test_every_host_has_a_setting(settings):
    paper = {f"{name}_paper" for name, one in BROKERS.items() if one.paper_url != one.live_url}
    assert set(settings.BROKER_URLS) == {*BROKERS, *paper}


def test_a_broker_without_paper_trading_is_offered_no_paper_account(trader):
    trader.account("paper")
    pages = [trader.page(f"/imports/brokers/new/{name}/") for name in ("schwab", "oanda")]
    assert [("Main (paper)" in page, "A new paper account" in page) for page in pages] == [(False, False), (True, True)]


@only("projectx")
def test_a_fill_that_is_voided_later_goes(trader, broker):
    broker.fills = round_trips(2)
    link = Link(trader, broker)
    link.settled()
    broker.voided, broker.issued = (3, 4), broker.issued + 1  # and the day's token has run out
    assert (link.ask()["status"], trader.audit()["closed_trades"]) == ("ok", 1)


@only("projectx")
def test_an_unknown_contracts_size_is_asked_of_the_api(trader, broker):
    broker.roots, broker.fills = {"KO": "QZX"}, round_trips(1)
    assert Link(trader, broker).settled()["status"] == "ok"
    assert pnl(trader) == (broker.fills[1].price - broker.fills[0].price) * 10 * 7 - Decimal("8.40")


@only("projectx")
def test_a_new_prop_account_does_not_take_the_old_ones_place(trader, broker):
    link = Link(trader, broker)
    link.settled()
    broker.accounts = [{"id": 204, "name": "50KTC-V2-2"}]
    assert link.ask()["status"] == "failed"
    assert "ask Topstep first" in trader.page("/imports/brokers/new/projectx/")


@only("schwab")
def test_signing_in_again_needs_no_keys_and_catches_up(trader, stranger, broker):
    broker.fills = round_trips(1, 5)
    link = Link(trader, broker)
    link.settled()
    broker.revoked, broker.fills = True, broker.fills + round_trips(1, 2, 3)
    assert "Sign in again" in link.ask()["message"]
    page, before = f"/imports/brokers/{link.id}/", len(broker.requests)
    for address, words in (("https://127.0.0.1/", "has no code"), ("https://127.0.0.1/?code=old", "works once")):
        trader.send(f"{page}act/", {"action": "sign_in", "address": address})
        assert words in trader.page(page)
    assert stranger.api.post(f"{link.address}sign-in/", {"address": "?code=1"}).status_code == 404
    trader.send(f"{page}act/", {"action": "sign_in", "address": f" https://127.0.0.1/?{broker.sign_in()} "})
    assert (link.settled()["status"], added(trader), len(broker.requests) - before) == ("ok", 4, 4)
    assert "Your sign-in ends 6 days" in trader.page(page)


@only("schwab")
def test_a_site_on_https_is_returned_to(trader, stranger, broker, settings):
    settings.PUBLIC_URL, back = "https://coach.example.org", "https://coach.example.org/imports/brokers/signed-in/"
    assert back in trader.web.get("/imports/brokers/new/schwab/").content.decode()
    page = trader.send("/imports/brokers/new/schwab/", broker.credentials | {"account": "live", "callback_url": back})
    assert (broker.requests, "Sign in to Schwab to start" in trader.page(page)) == ([], True)
    link = html.unescape(re.search(r'href="([^"]+/authorize[^"]+)', trader.web.get(page).content.decode())[1])
    returned = httpx.get(link, trust_env=False).headers["Location"].removeprefix(settings.PUBLIC_URL)
    assert stranger.web.get(returned).status_code == 404
    assert "was not started here" in trader.page(f"{returned}x")
    assert trader.web.get(returned).url == page
    work()
    assert Connection.objects.get().state == "ok"


@only("schwab")
def test_schwabs_option_events_and_cash(trader, broker):
    broker.days_kept, day = 70, round_trips(1, 20)[0].time
    expiry = day + timedelta(days=4)
    put, call = f"KO    {expiry:%y%m%d}P00060000", f"KO    {expiry:%y%m%d}C00070000"
    booked = {"time": f"{expiry + timedelta(1):%Y-%m-%d}T06:39:23+0000"}
    opened = [schwab_fee("COMMISSION", 0.65), schwab_fee("OPT_REG_FEE", 0.01)]
    broker.extra = [
        schwab_row(1, day, "TRADE", "149.34", *opened, schwab_item(put, -1, 1.5, positionEffect="OPENING"), orderId=1),
        schwab_row(2, day, "TRADE", "-40.66", *opened, schwab_item(call, 1, 0.4, positionEffect="OPENING"), orderId=2),
        schwab_row(3, expiry, "RECEIVE_AND_DELIVER", 0, schwab_item(put, 1), description="Removed due to Assignment PUT") | booked,
        schwab_row(4, expiry, "RECEIVE_AND_DELIVER", 0, schwab_item(call, -1), description="Removed due to Expiration CALL") | booked,
        schwab_row(5, expiry, "TRADE", -6000, schwab_item("KO", 100, 60, positionEffect="OPENING")) | booked,
        schwab_row(6, day + timedelta(9), "TRADE", 6100, schwab_item("KO", -100, 61, positionEffect="CLOSING"), orderId=3),
        schwab_row(7, day, "DIVIDEND_OR_INTEREST", "48.5", description="COCA COLA CO"),
        schwab_row(8, day, "DIVIDEND_OR_INTEREST", "-3.1", description="MARGIN INTEREST"),
        schwab_row(9, day, "ACH_RECEIPT", 500),
        schwab_row(10, day, "JOURNAL", 77, description="TRF FUNDS FRM TYPE 1"),
    ]  # fmt: skip
    assert "Any earlier trades need an upload" in Link(trader, broker).settled()["message"]
    assert (pnl(trader), trader.user.imports.get().events_added, OpenPosition.objects.count()) == (
        Decimal("208.68"),
        3,
        0,
    )
    assert cash(trader) == [("deposit", "500"), ("dividend", "48.5"), ("interest", "-3.1")]


@only("schwab")
def test_history_is_fetched_as_far_back_as_schwab_gives_it(trader, broker):
    broker.days_kept, broker.fills = 50, round_trips(1, 47)
    assert (Link(trader, broker).settled()["status"], added(trader)) == ("ok", 2)


@only("schwab")
def test_an_event_that_schwab_does_not_name_is_held_for_review(trader, broker):
    broker.fills = round_trips(1)
    broker.extra = [
        schwab_row(9, broker.fills[0].time, "RECEIVE_AND_DELIVER", 0, schwab_item("KO", 30), description="COCA COLA CO")
    ]
    assert "held for your review" in Link(trader, broker).settled()["message"]


@only("oanda")
def test_oandas_financing_and_transfers(trader, broker):
    broker.fills = round_trips(1)
    when = {"time": f"{broker.fills[0].time:%Y-%m-%d}T21:00:00.000000000Z"}
    broker.extra = [
        when | {"type": "DAILY_FINANCING", "financing": "-0.1329"},
        when | {"type": "TRANSFER_FUNDS", "amount": "-200"},
    ]
    Link(trader, broker).settled()
    assert cash(trader) == [("funding", "-0.1329"), ("withdrawal", "-200")]


@only("kraken")
def test_withdrawn_coins_leave_a_position_that_an_earlier_sync_opened(trader, broker):
    broker.fills = round_trips(1, 40)[:1]
    link = Link(trader, broker)
    link.settled()
    time = round_trips(1)[0].time.timestamp()
    broker.extra = [
        {"type": "withdrawal", "asset": "XXBT", "amount": "-3.9", "fee": "0.1", "time": time},
        {"type": "deposit", "asset": "ZUSD", "amount": "900", "fee": "4", "time": time},
        {"type": "rollover", "asset": "ZUSD", "amount": "0", "fee": "0.02", "time": time},
    ]
    assert (link.ask()["status"], OpenPosition.objects.get().quantity, added(trader)) == ("ok", 6, 1)
    assert cash(trader) == [("deposit", "900"), ("fee", "-4"), ("funding", "-0.02")]
    assert link.ask()["message"] == "Up to date: nothing new."


@only("binance")
def test_a_fee_in_bnb_is_valued_and_finished_transfers_are_kept(trader, broker):
    broker.fills, broker.fee = round_trips(2), ("0.00050000", "BNB")
    time = broker.fills[0].time
    deposit = {"id": "1", "amount": "700", "coin": "USDT", "status": 1, "insertTime": ms(time)}
    withdrawal = {
        "id": "2",
        "amount": "50",
        "transactionFee": "1",
        "coin": "USDT",
        "status": 6,
        "applyTime": f"{time:%Y-%m-%d %H:%M:%S}",
    }
    broker.extra = [
        ("deposit", time, deposit),
        ("deposit", time, deposit | {"id": "3", "status": 0}),
        ("withdraw", time, withdrawal),
    ]
    assert (Link(trader, broker).settled()["status"], pnl(trader)) == ("ok", broker.pnl())
    assert cash(trader) == [("deposit", "700"), ("fee", "-1"), ("withdrawal", "-50")]
    assert "lists no pair NOPE" in Link(trader, broker, pairs="nope").settled()["message"]


@only("bybit")
def test_a_short_in_a_delisted_future_is_liquidated_after_funding(trader, broker):
    [opened, closed] = round_trips(1)
    gone = {"symbol": "OLDUSDT"}
    broker.extra = [
        broker.execution(opened._replace(quantity=-10, price=60), closedSize="0", **gone),
        broker.execution(opened._replace(number=7), execType="Funding", execFee="0.03", **gone),
        broker.execution(closed._replace(quantity=10, price=66), execType="BustTrade", **gone),
        {
            "feed": "TRANSFER_IN",
            "id": "t1",
            "currency": "USDT",
            "change": "100",
            "transactionTime": str(ms(opened.time)),
        },
    ]
    assert (Link(trader, broker).settled()["status"], pnl(trader)) == ("ok", Decimal("-60.50"))
    assert cash(trader) == [("deposit", "100"), ("funding", "-0.03")]


@only("binance")
def test_a_country_that_is_not_served_is_named(trader, broker):
    broker.fail_next((451, {"code": 0, "msg": "Service unavailable from a restricted location"}))
    assert "may not serve this country" in Link(trader, broker).settled()["message"]


@only("kraken")
def test_without_the_extra_an_exchange_says_what_to_install(trader, broker, monkeypatch):
    monkeypatch.setattr(base, "find_spec", lambda name: None)
    given = {"broker": "kraken", "account": trader.account(), "credentials": broker.credentials}
    reply = trader.api.post("/api/v1/connections/", given, format="json")
    assert (reply.status_code, "pip install ccxt" in reply.text) == (400, True)
    assert "pip install ccxt" in trader.page("/imports/brokers/")
