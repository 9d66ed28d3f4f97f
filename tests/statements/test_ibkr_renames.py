"""Shares that Interactive Brokers lists under a new ticker, with no corporate action."""

import pytest

from tests.support.histories import read
from tradecoach.ledger import fifo
from tradecoach.ledger.duplicates import merge


def flex(*trades, held=""):
    """A trade is its month, ticker, contract id, quantity and price."""
    elements = [
        f'<Trade assetCategory="STK" currency="USD" tradeDate="20240{month}10" symbol="{symbol}" conid="{conid}" '
        f'quantity="{quantity}" tradePrice="{price}" ibCommission="0"/>'
        for month, symbol, conid, quantity, price in map(str.split, trades)
    ]
    if held:
        elements.append(f'<OpenPosition assetCategory="STK" currency="USD" symbol="NEW" conid="7" position="{held}"/>')
    return "\n".join(["<FlexQueryResponse>", *elements, "</FlexQueryResponse>"]).encode()


def activity(names, symbol, month, quantity, price, held):
    return f"""\
Trades,Header,DataDiscriminator,Asset Category,Currency,Symbol,Date/Time,Quantity,T. Price,Comm/Fee,Code
Trades,Data,Order,Stocks,USD,{symbol},"2024-0{month}-10, 10:00:00",{quantity},{price},0,{"O" if quantity > 0 else "C"}
Open Positions,Header,DataDiscriminator,Asset Category,Currency,Symbol,Quantity
Open Positions,Data,Summary,Stocks,USD,{symbol},{held}
Financial Instrument Information,Header,Asset Category,Symbol,Conid
Financial Instrument Information,Data,Stocks,"{names}",7
""".encode()


def outcome(*files):
    statements = list(map(read, files))
    assert not any(statement.problems for statement in statements)
    ledger = fifo.build(merge([statement.activities for statement in statements]).activities)
    assert ledger.missing == []
    return ledger.realized_pnl, {held.instrument.symbol: held.side * held.quantity for held in ledger.open_positions}


@pytest.mark.parametrize(
    ("trades", "result"),
    [
        (["1 OLD 7 10 50", "3 NEW 7 -10 53"], (30, {})),
        (["3 NEW 7 -4 53", "1 OLD 7 10 50"], (12, {"NEW": 6})),
        (["1 OLD 7 -10 50", "3 NEW 7 10 53"], (-30, {})),
        (["1 OLD 7 10 50", "2 NEW 7 10 52", "3 OLD 7 -20 53"], (40, {})),
        (["1 OLD 7 10 50", "3 NEW 8 -10 53"], (0, {"OLD": 10, "NEW": -10})),
        (["1 OLD 0 10 50", "3 NEW 0 -10 53"], (0, {"OLD": 10, "NEW": -10})),
        (["1 OLD 7 10 50", "2 NEW 7 1 52", "3 OLD 8 5 9"], (0, {"OLD": 15, "NEW": 1})),
    ],
)
def test_lots_follow_their_contract_id(trades, result):
    assert outcome(flex(*trades)) == outcome(flex(*trades), flex(*trades)) == result


def test_a_closing_position_gives_the_ticker_that_the_next_report_sells():
    assert outcome(flex("1 OLD 7 10 50", held=10), flex("3 NEW 7 -10 53")) == (30, {})


def test_shares_from_an_earlier_report_go_too():
    assert outcome(flex("1 OLD 7 10 50"), flex("2 OLD 7 -3 51", "3 NEW 7 -5 53", held=2)) == (18, {"NEW": 2})


@pytest.mark.parametrize("names", ["NEW, OLD", "OLD, NEW"])
def test_an_activity_statement_names_the_ticker_of_an_earlier_one(names):
    later = activity(names, "NEW", 3, -4, 53, held=6)
    assert outcome(activity("OLD", "OLD", 1, 10, 50, held=10), later) == (12, {"NEW": 6})
    assert "NEW and OLD have one contract id, and were read as one holding." in read(later).notices
