"""What Interactive Brokers, Alpaca and tastytrade send besides plain fills."""

import json
from datetime import date, timedelta
from decimal import Decimal
from importlib import import_module

import pytest
from django.apps import apps

from tests.support.histories import read
from tests.support.samples import realized
from tradecoach.brokers.models import Connection
from tradecoach.journal.trades.cash import cash_movements
from tradecoach.prices.sessions import days_from, is_trading_day
from tradecoach.statements.formats.alpaca import fees
from tradecoach.statements.formats.tastytrade import api

from .conftest import Link, only
from .stand_ins import round_trips
from .test_syncing import activity, added


@only("ibkr")
def test_an_end_date_that_is_not_final_is_stepped_back_from(trader, broker):
    broker.fills = round_trips(2, 8)
    broker.final_until = broker.fills[-1].time.date() + timedelta(days=5)
    assert (Link(trader, broker).settled()["status"], added(trader)) == ("ok", 4)


@only("ibkr")
def test_a_year_without_activity_hides_no_earlier_one(trader, broker):
    broker.fills = round_trips(2, 1150) + round_trips(2, 2, 11)
    shown = Link(trader, broker).settled()
    assert (shown["status"], added(trader), "There was no statement from" in shown["message"]) == ("ok", 8, True)


@only("ibkr")
def test_no_period_is_lost_to_a_weekend_or_a_holiday_at_its_edge(trader, broker):
    today = date.today()
    days = days_from(date(today.year - 5, 1, 1), today)
    broker.closed_days = {day for day in days if not is_trading_day(day)}
    oldest = (today - date(today.year - 4, 1, 10)).days
    made = [round_trips(1, ago, 2 * at + 1) for at, ago in enumerate([*range(oldest, 30, -150), 8])]
    broker.fills = [one for trip in made[:-1] for one in trip]
    link = Link(trader, broker)
    assert (link.settled()["status"], added(trader)) == ("ok", len(broker.fills))
    broker.fills += made[-1]
    Connection.objects.update(cursor=today - timedelta(today.weekday() + 5))  # ten days after a Sunday
    assert (link.ask()["message"], added(trader)) == ("Up to date.", len(broker.fills))


@only("ibkr")
def test_days_without_a_statement_are_asked_for_again(trader, broker):
    broker.fills = round_trips(1, 400) + round_trips(1, 40, 11)
    broker.final_until = broker.fills[-1].time.date()
    link = Link(trader, broker)
    assert ("asks for those days again" in link.settled()["message"], added(trader)) == (True, 2)
    broker.final_until += timedelta(days=99)
    assert (link.ask()["status"], added(trader)) == ("ok", 4)


@only("ibkr")
def test_a_flex_dividend_is_kept(trader, broker):
    broker.fills = round_trips(1, 6)
    paid = f'dateTime="{broker.fills[0].time:%Y%m%d}" type="Dividends" amount="4.85" currency="USD" symbol="KO"'
    broker.extra = [f"<CashTransactions><CashTransaction {paid}/></CashTransactions>"]
    Link(trader, broker).settled()
    assert [(one.kind, one.amount) for one in cash_movements(trader.user.accounts.all())] == [
        ("dividend", Decimal("4.85"))
    ]


def fill(side, quantity, price, time, symbol="KO"):
    return {
        "activity_type": "FILL",
        "side": side,
        "qty": quantity,
        "price": price,
        "transaction_time": time,
        "symbol": symbol,
    }


def other(kind, detail, day="2025-03-05", **fields):
    return {"activity_type": kind, "activity_sub_type": detail, "date": day, "net_amount": "0", **fields}


BOUGHT = fill("buy", "100", "10", "2025-03-03T15:00:00Z")
SOLD = fill("sell", "100", "11", "2025-03-05T15:00:00Z")


@pytest.mark.parametrize(
    ("rows", "pnl"),
    [
        ([other("REORG", "WRM", symbol="KO", qty="-100")], "-1000.00"),
        ([other("REO", "REOC", symbol="KO", qty="-100", net_amount="1200")], "200.00"),
        ([other("REO", "REOS", symbol="KO", qty="-100"), other("REO", "REOS", symbol="NEW", qty="50"), fill("sell", "50", "21", "2025-03-07T15:00:00Z", "NEW")], "50.00"),
        ([other("DIV", "SDIV", symbol="KO", qty="5"), fill("sell", "105", "10", "2025-03-07T15:00:00Z")], "50.00"),
        ([other("DIV", "SDIV", "2025-03-04", symbol="KO", qty="100", net_amount="51", per_share_amount="0.51"), SOLD], "100.00"),
        ([SOLD, other("FEE", "NRV", net_amount="-0.30"), other("FEE", "NRC", net_amount="-0.40")], "99.30"),
        ([fill("sell", "100", "11", "2025-03-05T01:30:00Z"), other("FEE", "TAF", net_amount="-0.02")], "99.98"),
    ],
)  # fmt: skip
def test_alpacas_events_and_fees_reach_the_pnl(rows, pnl):
    statement = read(json.dumps([BOUGHT, *rows]).encode())
    assert (statement.problems, list(realized(statement).values())) == ([], [pnl])


@pytest.mark.parametrize(("number", "paper"), [("PA3K7Q2ZX9AB", True), ("812345678", False)])
def test_an_alpaca_fee_names_a_paper_account(number, paper):
    fee = other(
        "FEE", "TAF", net_amount="-0.02", description=f"TAF fee for proceed of 100 shares on 2025-03-05 by {number}"
    )
    assert read(json.dumps([BOUGHT, SOLD, fee]).encode()).paper is paper


def test_tastytrades_dividends_transfers_and_conversion_fees():
    def row(kind, day, value, effect, **fields):
        known = {"transaction-type": kind, "executed-at": f"2025-03-0{day}T15:00:00+00:00", "id": day}
        return known | {"value": value, "value-effect": effect, "description": "", **fields}

    shares = {"symbol": "KO", "instrument-type": "Equity", "quantity": "10"}
    converted = {"currency-conversion-fees": "0.75", "currency-conversion-fees-effect": "Debit"}
    rows = [
        row("Transfer", 1, "900", "Credit"),
        row("Trade", 3, "600", "Debit", action="Buy to Open", **shares, **converted),
        row("Dividend", 4, "4.85", "Credit", **shares),
        row("Trade", 5, "305", "Credit", action="Sell to Close", **shares | {"quantity": "5"}),
        row("Transfer", 6, "0", "None", action="Sell to Close", **shares | {"quantity": "5"}),
    ]
    statement = read(json.dumps(rows).encode())
    assert (statement.problems, [event.kind for event in statement.events]) == ([], ["transfer"])
    assert [(one.kind, one.amount) for one in statement.cash] == [("deposit", 900), ("dividend", Decimal("4.85"))]
    assert statement.fills[0].cost == Decimal("0.75")


@only("alpaca", "tastytrade")
def test_a_history_synced_before_the_upgrade_comes_right(trader, broker, monkeypatch):
    broker.fills = round_trips(2, 100)
    broker.extra = [activity(broker, "FEE", activity_sub_type="NRV", net_amount="-0.40")]
    with monkeypatch.context() as patch:  # readers that miss 0.40 of fees
        patch.setattr(fees, "_FOR_TRADES", fees.re.compile("(TAF)"))
        patch.setattr(api, "_FEES", ())
        link = Link(trader, broker)
        link.settled()
    before = Decimal(trader.audit()["realized_pnl"])
    import_module("tradecoach.brokers.migrations.0003_sign_in_and_read_again").read_again(apps, None)
    assert (link.ask()["status"], added(trader)) == ("ok", 4)
    assert Decimal(trader.audit()["realized_pnl"]) == before - Decimal("0.40")
    assert (link.ask()["message"], Connection.objects.get().deliveries.count()) == ("Up to date: nothing new.", 2)
