"""Positions that the broker keeps apart, and overlaps between reports that cut the same fills differently."""

from decimal import Decimal
from itertools import permutations

from msgspec.structs import replace

from tests.support.histories import csv, read
from tradecoach.ledger import fifo
from tradecoach.ledger.duplicates import merge


def fills(rows, **columns):
    """Each keyword gives a field's value for every row."""
    activities = read(csv(rows)).activities
    for name, values in columns.items():
        for activity, value in zip(activities, values, strict=True):
            setattr(activity, name, value)
    return activities


def test_a_close_meets_its_own_position_and_not_the_oldest():
    rows = """
        2024-03-01 10:00:00,KO,buy,10,60,,,,1
        2024-03-01 11:00:00,KO,buy,10,62,,,,2
        2024-03-01 12:00:00,KO,sell,10,63,,close,,3
    """
    ledger = fifo.build(fills(rows, position_id="abb"))
    assert ledger.realized_pnl == 10
    assert [(position.position_id, position.quantity) for position in ledger.open_positions] == [("a", 10)]


def test_a_long_and_a_short_are_held_at_once():
    ledger = fifo.build(fills("2024-03-01 10:00:00,KO,buy,10,60\n2024-03-01 11:00:00,KO,sell,10,62", position_id="ab"))
    assert [position.side for position in ledger.open_positions] == [1, -1]
    assert list(ledger.matches) == []


YEN = "2024-03-01 10:00:00,KO,buy,1000,150\n2024-03-01 11:00:00,KO,sell,1000,160,,close"


def test_a_position_makes_its_profit_at_the_rate_of_its_close():
    rates = [Decimal("0.0067"), Decimal("0.00625")]
    assert fifo.build(fills(YEN, position_id="aa", rate=rates)).realized_pnl == Decimal("62.5")


def test_a_supplied_lot_serves_a_close_that_names_a_position():
    ledger = fifo.build(fills(YEN, position_id=["", "a"], rate=[None, Decimal("0.00625")]))
    assert (ledger.realized_pnl, ledger.missing) == (Decimal("62.5"), [])


def test_a_close_of_an_unseen_position_is_missing_history():
    ledger = fifo.build(fills(YEN, position_id="ab"))
    assert [gap.quantity for gap in ledger.missing] == [1000]


def kept(*sources):
    (result,) = {
        tuple(sorted((row.quantity, row.cost) for row in merge(order).activities)) for order in permutations(sources)
    }
    return result


def test_like_fills_of_different_positions_are_not_duplicates():
    (row,) = fills("2024-03-01 10:00:00,KO,buy,10,60", position_id="a")
    assert len(kept([row], [replace(row, position_id="b")])) == 2


def test_an_order_is_its_executions_whatever_its_time_zone():
    order = fills("2024-03-01 19:00:01,KO,buy,30,61,,,,7")
    rows = "2024-03-01 10:00:00,KO,buy,10,60,1,,,7\n2024-03-01 10:00:01,KO,buy,20,61.5,2,,,7"
    assert kept(order, fills(rows, execution_id=["x:1", "x:2"])) == ((10, 1), (20, 2))


def test_slices_are_the_executions_that_they_were_cut_from():
    row = "2024-03-01 10:00:00,KO,buy,{},60,{}\n"
    executions = fills(row.format(3, 1) * 2, execution_id=["x:1", "x:2"])
    assert kept(executions, fills(row.format(2, 0) * 3)) == ((3, 1), (3, 1))
