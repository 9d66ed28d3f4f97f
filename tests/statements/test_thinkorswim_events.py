"""What the cash table of a live thinkorswim account reports beside its trades."""

import pytest

from tests.support.histories import read, text
from tests.support.samples import realized, sample
from tradecoach.ledger import fifo
from tradecoach.ledger.activity import Kind

SHORT_PUT = ",3/4/24 10:00:00,SINGLE,SELL,-2,TO OPEN,{},8 MAR 24,5100,PUT,3.00,3.00,LMT"
SHARES = """
    ,3/20/24 10:00:00,STOCK,SELL,-{},TO CLOSE,{},,,STOCK,{},,LMT
    ,3/4/24 10:00:00,STOCK,BUY,+100,TO OPEN,WDGT,,,STOCK,40,40,LMT
"""


def statement(trades, *cash):
    rows = "".join(f"3/9/24,01:00:00,{kind},7,{words},,,{amount},1\n" for kind, words, amount in cash)
    return read(
        f"DATE,TIME,TYPE,REF #,DESCRIPTION,Misc Fees,Commissions & Fees,AMOUNT,BALANCE\n{rows}\n".encode()
        + b"Account Trade History\n"
        + b",Exec Time,Spread,Side,Qty,Pos Effect,Symbol,Exp,Strike,Type,Price,Net Price,Order Type\n"
        + text(trades)
    )


def outcome(trades, *cash):
    found = statement(trades, *cash)
    ledger = fifo.build(found.activities)
    assert (found.problems, ledger.missing, ledger.open_positions) == ([], [], [])
    return realized(found)


@pytest.mark.parametrize(
    ("root", "words"),
    [
        ("SPX", "Removed due to Expiration PUT INDEX $5100 EXP 03/08/24: EXP: 2.0 .SPXW240308P5100"),
        ("SPXW", "Removed due to Expiration PUT INDEX $5100 EXP 03/08/24: EXP: 2.0 .SPXW240308P5100"),
        ("SPX", "PUT INDEX $5100 EXP 03/08/24: EXP: 2.0 .SPXW240308P5100"),
        ("SPX", "Removal of Option due to expiration 2.0 $SPX.X 100 (WEEKLY) 8 Mar 2024 5100.0 PUT"),
    ],
)
def test_an_index_option_expires_under_any_of_its_names(root, words):
    assert outcome(SHORT_PUT.format(root), ("RAD", words, "")) == {"SPX": "600.00"}


def test_a_cash_settlement_and_its_removal_name_the_index_differently():
    assert outcome(
        SHORT_PUT.format("SPX"),
        ("EXP", "BOT 2.0 SPX 100 (Weeklys) 8 MAR 24 5100 PUT UPON PUT INDEX $5100 EXP 03/08/24", "-250.00"),
        ("RAD", "Removed due to Assignment PUT INDEX $5100 EXP 03/08/24: ASG: 2.0 .SPXW240308P5100", ""),
    ) == {"SPX": "350.00"}


def test_an_assignment_may_have_only_its_code():
    found = statement(SHORT_PUT.format("WDGT"), ("RAD", "PUT WIDGET $5100 EXP 03/08/24: ASG: 2.0 .WDGT240308P5100", ""))
    assert [event.kind for event in found.events] == [Kind.ASSIGNMENT]


@pytest.mark.parametrize(
    ("sale", "rows"),
    [
        ((400, "WDGT", 11), ["STOCK SPLIT 300.0 WDGT"]),
        ((400, "WDGT", 11), ["FORWARD SPLIT -100.0 12345A678", "FORWARD SPLIT 400.0 WDGT"]),
        ((10, "WDGT", 440), ["MANDATORY REVERSE SPLIT -100.0 12345A678", "MANDATORY REVERSE SPLIT 10.0 WDGT"]),
        ((100, "GDGT", 44), ["MANDATORY - NAME CHANGE -100.0 WDGT", "MANDATORY - NAME CHANGE 100.0 GDGT"]),
        ((100, "WDGT", 44), ["WIDGET INC -100.0 WDGT", "WIDGET INC 100.0 WDGT"]),
        ((100, "WDGT", 44), ["CASH ALTERNATIVES PURCHASE 500.0 MMDA1", "TRANSFER OF SECURITY IN 5.0 KO"]),
    ],
)
def test_shares_keep_their_cost_through_what_the_cash_table_reports(sale, rows):
    assert outcome(SHARES.format(*sale), *(("RAD", words, "") for words in rows)) == {sale[1]: "400.00"}


def test_shares_that_arrive_without_a_reason_are_a_problem():
    found = statement(SHARES.format(400, "WDGT", 11), ("RAD", "WIDGET INC 300.0 WDGT", ""))
    assert [problem.line for problem in found.problems] == [2]


def test_an_absurd_leg_of_a_spread_is_a_problem_on_its_row():
    data = sample("thinkorswim.csv").replace(b"195,PUT,2.00,", b"195,PUT,99999999999999,")
    assert "The row's amount is out of range." in [problem.message for problem in read(data).problems]
