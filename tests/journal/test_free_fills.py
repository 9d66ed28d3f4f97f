"""A cost of zero is a cost that is known. A blank is not."""

import pytest

from tests.support.histories import csv, read

BLANK = csv("2024-03-04,KO,buy,10,60\n2024-03-05,KO,sell,10,61")
FREE = csv("2024-03-04,KO,buy,10,60,0\n2024-03-05,KO,sell,10,61,0.00")
NINJA = "Instrument,Action,Quantity,Price,Time,E/X,Commission,Account"


def with_schedule(trader):
    form = {"name": "Main", "kind": "paper", "timezone": "UTC", "currency": "USD", "in_scores": "on"}
    trader.send(f"/settings/accounts/{trader.account()}/", form | {"fee_per_order": "1"})


@pytest.mark.parametrize(
    ("header", "row", "lacks"),
    [
        ("time,symbol,side,quantity,price,fees", "2024-03-04,KO,buy,10,60,0", False),
        ("time,symbol,side,quantity,price,fees", "2024-03-04,KO,buy,10,60,n/a", True),
        ("Date,Ticker,Action,Qty,Price,Commission", "2024-03-04,KO,buy,10,60,$0.00", False),
        ("Date,Ticker,Action,Qty,Price,Commission", "2024-03-04,KO,buy,10,60,", True),
        (NINJA, "MNQ MAR25,Buy,1,21000,1/15/2025 9:31:00 AM,Entry,$0.00,12345", False),
        (NINJA, "MNQ MAR25,Buy,1,21000,1/15/2025 9:31:00 AM,Entry,,12345", True),
        (NINJA, "MNQ MAR25,Buy,1,21000,1/15/2025 9:31:00 AM,Entry,$0.00,Sim101", True),
    ],
)
def test_a_written_zero_is_believed_unless_a_simulator_wrote_it(header, row, lacks):
    assert [fill.lacks_costs for fill in read(csv(row, header)).fills] == [lacks]


@pytest.mark.parametrize(
    ("files", "pnl"), [([BLANK], "8.00"), ([FREE], "10.00"), ([BLANK, FREE], "10.00"), ([FREE, BLANK], "10.00")]
)
def test_fills_that_any_file_gives_as_free_get_no_estimate(trader, files, pnl):
    with_schedule(trader)
    for file in files:
        trader.upload(file)
    assert trader.audit()["realized_pnl"] == pnl


@pytest.mark.parametrize(("file", "lacks"), [(BLANK, True), (FREE, False)])
def test_an_export_keeps_unknown_costs_apart_from_none(trader, file, lacks):
    trader.upload(file)
    exported = trader.web.get("/trades/fills.csv").content
    assert {fill.lacks_costs for fill in read(exported).fills} == {lacks}
