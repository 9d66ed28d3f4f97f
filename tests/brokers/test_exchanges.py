"""Crypto futures, whose history begins in the middle of a position, and coins that are withdrawn."""

from datetime import date, timedelta
from decimal import Decimal

from tradecoach.brokers.models import Connection
from tradecoach.journal.models import OpenPosition, UnmatchedClose

from .conftest import Link, only
from .exchange_stand_ins import ms
from .stand_ins import Fill, round_trips
from .test_each_newer_service import pnl
from .test_newer_services import cash


def fills(*rows):
    """Each is its days ago, quantity and price. They are a minute apart."""
    return [
        Fill(number, round_trips(1, days)[0].time + timedelta(minutes=number), "KO", quantity, Decimal(price))
        for number, (days, quantity, price) in enumerate(rows, 1)
    ]


def held(model=OpenPosition):
    return sorted(one.side * one.quantity for one in model.objects.all())


def on_bybit(broker, made, closed):
    broker.extra = [broker.execution(one, closedSize=str(size)) for one, size in zip(made, closed, strict=True)]


@only("bybit", "binance_futures", "okx")
def test_closing_a_position_from_before_the_history_is_missing_history(trader, broker):
    broker.fills = fills((200, 10, 50), (5, -10, 70), (3, 10, 60), (2, -10, 61))
    assert "Any earlier trades need an upload" in Link(trader, broker).settled()["message"]
    assert (pnl(trader), held(), held(UnmatchedClose)) == (Decimal("9.50"), [], [-10])
    broker.fills = broker.fills[:2]
    assert trader.upload(broker.upload())["status"] == "done"
    assert (pnl(trader), held(), held(UnmatchedClose)) == (Decimal("209.00"), [], [])


@only("bybit")
def test_a_fill_that_reverses_an_older_position_opens_only_the_rest(trader, broker):
    on_bybit(broker, fills((5, -25, 70), (3, 5, 60)), closed=[10, 5])
    Link(trader, broker).settled()
    assert (pnl(trader), held(), held(UnmatchedClose)) == (Decimal("49.70"), [-10], [-10])


@only("bybit")
def test_a_reversal_that_was_uploaded_too_counts_once(trader, broker):
    on_bybit(broker, made := fills((5, 10, 60), (4, -25, 70)), closed=[0, 10])
    Link(trader, broker).settled()
    header = "Currency,Contract,Type,Direction,Quantity,Filled Price,Fee Paid,Cash Flow,Change,Wallet Balance,Action,Time(UTC)"
    rows = [
        f"USDT,BTCUSDT,TRADE,SELL,25,70,-0.25,100,99.75,0,CLOSE,{made[1].time:%Y-%m-%d %H:%M:%S}",
        f"USDT,BTCUSDT,TRADE,BUY,10,60,-0.25,0,-0.25,0,OPEN,{made[0].time:%Y-%m-%d %H:%M:%S}",
    ]
    assert trader.upload("\n".join([header, *rows, ""]).encode())["added"] == 0
    assert (pnl(trader), held()) == (Decimal("99.65"), [-15])


@only("binance_futures", "okx")
def test_a_reversal_is_known_by_its_profit_across_syncs(trader, broker):
    made = fills((20, 10, 60), (5, -25, 70), (3, 15, 68), (2, 5, 60), (2, -8, 62))
    broker.fills = made[:1]
    link = Link(trader, broker)
    link.settled()
    for count in (2, 3, 5):
        broker.fills = made[:count]
        assert link.ask()["status"] == "ok"
    assert (pnl(trader), held(), held(UnmatchedClose)) == (Decimal("138.84"), [-3], [])


@only("bybit", "binance_futures", "okx")
def test_a_long_and_a_short_that_are_held_at_once_stay_apart(trader, broker):
    made = fills((6, 10, 60), (5, -10, 65), (4, -10, 70), (3, -5, 71), (2, 12, 66))
    if broker.name == "bybit":
        on_bybit(broker, made, closed=[0, 0, 10, 0, 12])
    else:
        broker.fills, sides = made, ["long", "short", "long", "short", "short"]
        broker.fields = {at: {"posSide": name, "positionSide": name.upper()} for at, name in enumerate(sides, 1)}
    Link(trader, broker).settled()
    assert (pnl(trader), held(), held(UnmatchedClose)) == (Decimal("98.90"), [-3], [])


@only("bybit")
def test_a_kind_of_execution_that_is_not_read_is_held_for_review(trader, broker):
    broker.fills = round_trips(1)
    broker.extra = [broker.execution(broker.fills[0]._replace(number=9), execType="CorporateAction")]
    assert "held for your review" in Link(trader, broker).settled()["message"]


@only("okx")
def test_a_swap_that_settles_in_its_own_coin_is_held_for_review(trader, broker):
    broker.fills, broker.fields = round_trips(2), {number: {"instId": "BTC-USD-SWAP"} for number in (1, 2)}
    waiting = Link(trader, broker).settled()["waiting_import"]
    assert "It settles in its own coin" in trader.page(f"/imports/{waiting}/")


@only("okx")
def test_okxs_spot_fee_funding_and_transfers(trader, broker):
    broker.fills, spot = fills((3, 2, 100), (2, -2, 110)), {"instType": "SPOT", "instId": "ETH-USDT"}
    broker.fields = {1: spot | {"fillSz": "2", "fee": "-0.002", "feeCcy": "ETH"}, 2: spot | {"fillSz": "1.998"}}
    bill = {"ccy": "USDT", "ts": str(ms(broker.fills[0].time)), "pnl": "0"}
    broker.extra = [
        bill | {"billId": "7", "type": "8", "instId": "BTC-USDT-SWAP", "balChg": "0", "pnl": "-0.3"},
        bill | {"billId": "8", "type": "1", "balChg": "-40"},
    ]
    Link(trader, broker).settled()
    assert (pnl(trader), held(), cash(trader)) == (Decimal("19.53"), [], [("funding", "-0.3"), ("withdrawal", "-40")])


@only("binance_futures")
def test_binances_futures_fee_in_bnb_funding_and_liquidation_fee(trader, broker):
    broker.fills = fills((3, 10, 60), (2, -10, 61))
    broker.fields = {n: {"symbol": "BNBUSDT", "commission": "0.001", "commissionAsset": "BNB"} for n in (1, 2)}
    income = {"symbol": "BNBUSDT", "asset": "USDT", "time": ms(broker.fills[0].time), "tranId": 1}
    amounts = {"FUNDING_FEE": "-0.3", "INSURANCE_CLEAR": "-2", "TRANSFER": "50", "REALIZED_PNL": "10"}
    broker.extra = [income | {"incomeType": kind, "income": amount} for kind, amount in amounts.items()]
    Link(trader, broker).settled()
    assert (pnl(trader), held(), cash(trader)) == (9, [], [("deposit", "50"), ("fee", "-2"), ("funding", "-0.3")])


@only("okx")
def test_a_pause_longer_than_the_history_is_named(trader, broker):
    link = Link(trader, broker)
    link.settled()
    Connection.objects.update(cursor=date.today() - timedelta(days=120))
    assert "Any earlier trades need an upload" in link.ask()["message"]


@only("kraken")
def test_a_withdrawal_counts_once_when_its_day_gets_another_trade(trader, broker):
    made = fills((40, 10, 60), (2, 2, 61), (2, 1, 62))
    broker.fills, time = made[:2], made[1].time.timestamp() + 5
    broker.extra = [{"type": "withdrawal", "asset": "XXBT", "amount": "-6", "fee": "0", "time": time}]
    link = Link(trader, broker)
    link.settled()
    broker.fills = made
    assert (link.ask()["status"], held()) == ("ok", [7])
