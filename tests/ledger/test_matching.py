from datetime import UTC, date, timedelta
from decimal import Decimal

import pytest

from tests.support.histories import ledger
from tradecoach.ledger.money import cents, settle


def pnls(units):
    return [unit.pnl for unit in units if unit.closed]


def test_the_oldest_lot_closes_first_and_costs_follow_pro_rata():
    built = ledger("""
        2024-03-01 10:00,KO,buy,100,60,2
        2024-03-02 10:00,KO,buy,100,50,2
        2024-03-03 10:00,KO,sell,150,55,3
    """)
    assert [(match.gross, match.cost) for match in built.matches] == [(-500, 4), (250, 2)]
    assert pnls(built.round_trips) == [-504]
    assert pnls(built.trades) == []
    assert built.realized_pnl == -256


def test_partial_fills_of_one_order_are_one_round_trip_until_it_has_closed():
    built = ledger("""
        2024-03-01 10:00,KO,buy,10,60,,,,a
        2024-03-01 10:01,KO,buy,10,61,,,,a
        2024-03-01 10:02,KO,sell,20,62,,,,b
        2024-03-01 10:03,KO,buy,10,60,,,,a
        2024-03-01 10:04,KO,sell,10,59,,,,c
    """)
    assert pnls(built.round_trips) == [30, -10]
    assert built.round_trips[0].facts(UTC).notional == 1210


def test_a_fill_through_zero_divides_its_cost_between_two_trades():
    built = ledger("""
        2024-03-01 10:00,KO,buy,100,60
        2024-03-01 11:00,KO,sell,300,61,3
        2024-03-01 12:00,KO,buy,200,59
    """)
    assert pnls(built.trades) == [99, 398]


def test_separate_orders_on_one_underlying_are_separate_trades():
    built = ledger("""
        2024-03-01 10:00,KO,buy,100,60
        2024-03-01 11:00,KO240315C00062000,sell,1,1
        2024-03-04 11:00,KO240315C00062000,buy,1,0.4
        2024-03-05 12:00,KO,sell,100,59
    """)
    assert pnls(built.trades) == [-100, 60]
    assert [trip.facts(UTC).stop_exempt for trip in built.round_trips] == [False, True]


@pytest.mark.parametrize(
    ("symbol", "quantity", "entry", "exit_", "pnl", "size_class"),
    [
        ("ESH4", "2", "5000", "5001.25", "125", "futures"),
        ("/CLK20", "1", "-10", "-37.63", "-27630", "futures"),
        ("ZNH24", "1", "110.5", "110.515625", "15.625", "futures"),
        ("EUR/USD", "100000", "1.0850", "1.0862", "120", "forex_and_cfds"),
        ("BTC-USD", "0.015", "60000", "61000", "15", "crypto"),
        ("SPXW  240315P05000000", "1", "10", "12.5", "250", "option_debits"),
    ],
)
def test_each_asset_has_its_own_size(symbol, quantity, entry, exit_, pnl, size_class):
    (trip,) = ledger(
        f"2024-03-01,{symbol},buy,{quantity},{entry}\n2024-03-04,{symbol},sell,{quantity},{exit_}"
    ).round_trips
    assert (trip.pnl, trip.size_class) == (Decimal(pnl), size_class)


def test_a_close_with_no_lot_is_missing_history_and_never_a_short():
    built = ledger("""
        2024-03-01,KO,buy,30,60
        2024-03-04,KO,sell,100,61,10,close
    """)
    assert [(gap.instrument.symbol, gap.quantity) for gap in built.missing] == [("KO", 70)]
    assert built.open_positions == []
    assert built.realized_pnl == 27


def test_a_cash_settlement_closes_at_its_price():
    built = ledger("""
        2024-03-01,SPXW240315P05000000,sell,2,10
        2024-03-15,SPXW240315P05000000,,2,12.5,,,settlement
    """)
    assert pnls(built.trades) == [-500]


def test_assigned_shares_keep_the_options_round_trip_open():
    built = ledger("""
        2024-03-01,KO240315P00060000,sell,1,2
        2024-03-15,KO240315P00060000,,1,,,,assignment
    """)
    assert built.realized_pnl == 200
    assert pnls(built.round_trips) == pnls(built.trades) == []
    assert [(held.instrument.symbol, held.side * held.quantity) for held in built.open_positions] == [("KO", 100)]


def test_a_split_keeps_the_lots_dates_and_money():
    (trip,) = ledger("""
        2024-03-01,KO,buy,10,90
        2024-03-05,KO,,3,,,,split
        2024-03-11,KO,sell,30,31
    """).round_trips
    assert (trip.pnl, trip.facts(UTC).hold) == (30, timedelta(days=10))


def test_an_option_left_open_past_expiry_is_offered_and_not_closed():
    built = ledger("2024-03-01,KO240315C00060000,buy,1,2")
    assert built.lapsed_options(date(2024, 3, 15)) == []
    assert len(built.lapsed_options(date(2024, 3, 16))) == 1
    assert built.realized_pnl == 0


@pytest.mark.parametrize(
    ("entry", "exit_", "held"),
    [
        ("2024-03-01", "2024-03-01", timedelta(hours=12)),
        ("2024-03-01 10:00:00", "2024-03-01 10:00:00", timedelta(seconds=1)),
        ("2024-03-01 10:00:00", "2024-03-02 11:00:00", timedelta(hours=25)),
    ],
)
def test_hold_times(entry, exit_, held):
    (trade,) = ledger(f"{entry},KO,buy,1,60\n{exit_},KO,sell,1,61").trades
    assert trade.facts().hold == held


@pytest.mark.parametrize(
    ("legs", "name"),
    [
        ("+1 C60", "long call"),
        ("-1 P60", "short put"),
        ("+100 shares, -1 C60", "covered call"),
        ("+1 C60, -1 C65", "vertical"),
        ("-1 C60, +1 C60 later", "calendar"),
        ("-1 C65, +1 C60 later", "diagonal"),
        ("+1 C60, +1 P60", "straddle"),
        ("-1 C65, -1 P55", "strangle"),
        ("+1 C55, -2 C60, +1 C65", "butterfly"),
        ("+1 P50, -1 P55, -1 P60, +1 P65", "condor"),
        ("+1 P55, -1 P60, -1 C60, +1 C65", "iron butterfly"),
        ("+1 P50, -1 P55, -1 C60, +1 C65", "iron condor"),
        ("+1 C60, -2 C65", "ratio"),
        ("+1 C65, -1 P55", "other spread"),
    ],
)
def test_an_option_trade_is_named_by_its_first_order(legs, name):
    rows = []
    for leg in legs.split(", "):
        size, what, *later = leg.split()
        symbol = "KO" if what == "shares" else f"KO24{'06' if later else '03'}15{what[0]}000{what[1:]}000"
        rows.append(f"2024-03-01 10:00:00,{symbol},{'buy' if size[0] == '+' else 'sell'},{size[1:]},1")
    (trade,) = ledger("\n".join(rows)).trades
    assert trade.option_strategy == name


def test_money_is_shown_half_up_and_parts_settle_to_their_total():
    assert [str(cents(Decimal(text))) for text in ("0.005", "-0.005", "2.675", "-0.001")] == [
        "0.01",
        "-0.01",
        "2.68",
        "0.00",
    ]
    shown = settle({"a": Decimal("0.334"), "b": Decimal("0.333"), "c": Decimal("0.333")})
    assert shown == {"a": Decimal("0.34"), "b": Decimal("0.33"), "c": Decimal("0.33")}


@pytest.mark.parametrize(
    ("close", "pnl", "left"),
    [
        ("KO1240315P00060000,,2,,,,expiry", 200, 0),
        ("KO1240315P00060000,buy,1,0.25,,close", 75, 1),
        ("KO1240315P00055000,,2,,,,expiry", 0, 2),
        ("KO7240315P00060000,,2,,,,expiry", 0, 2),
        ("KO1240315P00060000,buy,1,0.25", 0, 3),
    ],
)
def test_a_close_under_an_adjusted_root_finds_the_option_as_it_was_opened(close, pnl, left):
    built = ledger(f"2024-03-01,KO240315P00060000,sell,2,1\n2024-03-15,{close}")
    assert (built.realized_pnl, sum(position.quantity for position in built.open_positions)) == (pnl, left)


def test_an_adjusted_option_that_is_open_takes_its_own_close():
    built = ledger("""
        2024-03-01,KO240315P00060000,sell,1,1
        2024-03-01,KO1240315P00060000,sell,1,3
        2024-03-15,KO1240315P00060000,,1,,,,expiry
    """)
    assert built.realized_pnl == 300
