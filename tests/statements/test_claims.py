"""What the brokers' statements say of their own figures."""

from decimal import Decimal

import pytest

from tests.support.histories import read
from tests.support.samples import sample
from tradecoach.ledger import fifo


def differences(statement):
    return [
        cash.stated - cash.computed
        for cash in statement.claims.cash
        if abs(cash.stated - cash.computed) > cash.tolerance
    ]


def holdings(statement):
    return {holding.instrument.symbol: holding.quantity for holding in statement.claims.holdings}


@pytest.mark.parametrize(
    ("name", "amount", "wrong", "by"),
    [
        ("schwab.csv", b"$6,049.93", b"$6,039.93", -10),
        ("fidelity.csv", b",6049.95,", b",6059.95,", 10),
        ("robinhood.csv", b"$6,049.93", b"$6,060.00", 10),
        ("etrade.csv", b"6049.93", b"6059.95", 10),
        ("tradestation.csv", b"$1,015.98", b"$1,025.98", 10),
        ("questrade.csv", b"1855.05", b"1865.05", 10),
        ("trading212.csv", b"848.72", b"858.72", 10),
        ("ofx-2.ofx", b"6049.95", b"6059.95", 10),
        ("ibkr-flex-csv.csv", b",795,", b",805,", 10),
        ("tastytrade.csv", b"6,050.00", b"6,060.00", 10),
        ("tastytrade-legacy.csv", b",6050,", b",6060,", 10),
    ],
)
def test_an_amount_that_price_and_costs_do_not_give_shows(name, amount, wrong, by):
    assert differences(read(sample(name))) == []
    assert differences(read(sample(name).replace(amount, wrong))) == [by]


def test_thinkorswim_claims_an_amount_for_each_cash_row_of_a_trade():
    statement = read(sample("thinkorswim.csv"))
    assert statement.claims.cash
    assert differences(statement) == []


def test_thinkorswim_claims_its_positions():
    tables = b"""
Equities
Symbol,Description,Qty,Trade Price,Mark,Mark Value
WDGT,Widget Works,+30,25.00,26.00,$780.00
,OVERALL TOTALS,,,,$780.00

Options
Symbol,Option Code,Exp,Strike,Type,Qty,Trade Price,Mark,Mark Value
WDGT,WDGT240419C30,19 APR 24,30,CALL,-2,.55,.20,($40.00)
"""
    statement = read(sample("thinkorswim-trade-activity.csv") + tables)
    assert holdings(statement) == {"WDGT": 30, "WDGT240419C00030000": -2}
    assert statement.claims.lists_all_holdings


def test_interactive_brokers_realized_pnl_is_ours():
    statement = read(sample("ibkr-flex-csv.csv"))
    ours = {match.exit: match.pnl for match in fifo.build(statement.activities).matches}
    stated = [claim.stated for claim in statement.claims.realized]
    assert stated == [Decimal("43.23"), Decimal("-91.4"), Decimal("50.01")]
    assert stated == [ours[claim.closes[0]] for claim in statement.claims.realized]


@pytest.mark.parametrize(("name", "held"), [("ibkr-flex-csv.csv", {"WDGT": 10}), ("ofx-1.qfx", {"TEA": 60})])
def test_closing_positions_are_claimed(name, held):
    statement = read(sample(name))
    assert holdings(statement) == held
    assert statement.claims.lists_all_holdings


def test_ofx_positions_of_a_later_day_are_not_claimed():
    statement = read(sample("ofx-1.qfx").replace(b"<DTASOF>20240430", b"<DTASOF>20240615"))
    assert (statement.claims.holdings, statement.claims.lists_all_holdings) == ([], False)


@pytest.mark.parametrize(("name", "lacks"), [("webull-stocks.csv", True), ("schwab.csv", False)])
def test_only_files_without_fees_lack_costs(name, lacks):
    assert {fill.lacks_costs for fill in read(sample(name)).fills} == {lacks}


LATE_FILL = b",3/20/24 16:00:00,STOCK,BUY,+5,TO OPEN,PEP,,,STOCK,165.00,165.00,LMT\n,3/20/24 14:00:00,VERT"


@pytest.mark.parametrize(
    ("held", "claimed", "is_older"),
    [
        (b"KO,Coke,+7", {"KO": 7}, True),
        (b"PEP,Pepsi,+5", {"PEP": 5}, False),
        (b"PEP,Pepsi,+2", {"PEP": 2}, False),
    ],
)
def test_thinkorswim_positions_that_are_older_than_its_last_fills_are_not_held_against_them(held, claimed, is_older):
    table = b"\nEquities\nSymbol,Description,Qty,Trade Price,Mark,Mark Value\n" + held + b",1,1,$1\n"
    statement = read(sample("thinkorswim.csv").replace(b",3/20/24 14:00:00,VERT", LATE_FILL) + table)
    assert (holdings(statement), statement.claims.lists_all_holdings) == (claimed, not is_older)
    assert any("before the last 1 of its fills" in notice for notice in statement.notices) is is_older
