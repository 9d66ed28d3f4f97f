import pytest

from tests.support.histories import read, text

ROWS = {
    "fills": "2024-03-01,KO,Buy,1,60\n2024-03-04,KO,Sell,1,61",
    "order": "2024-03-04,KO,Sell,1,65",
    "more": "2024-03-05,PEP,Buy,1,160",
    "other": "Placed,Limit,Ticker,Action,Qty,Valid\n2024-03-04,65,KO,Sell,1,Day",
}
MAPPED, OWN = "Date,Ticker,Action,Qty,Price", "Time,Symbol,Side,Quantity,Price"


def outcome(layout, header=MAPPED):
    statement = read(text("\n".join((ROWS | {"header": header}).get(part, part) for part in layout.split("/"))))
    return [fill.price for fill in statement.fills], len(statement.problems), " ".join(statement.notices)


@pytest.mark.parametrize("header", [MAPPED, OWN])
@pytest.mark.parametrize(
    "layout",
    [
        "Canceled Orders/header/order/Filled Orders/fills",
        "Working Orders/header/order/Executed Orders/header/fills",
        "Working Orders/other/Fills/header/fills",
        "Filled Orders/header/fills/Expired Orders/header/order",
        "header/fills/Account 1 - Orders not filled: 1/order",
        "header/fills/Cancelled/Account 1/header/order",
        "Rejected/header/order/Filled/fills",
    ],
)
def test_orders_under_a_title_are_left_out_with_a_notice(layout, header):
    prices, problems, notices = outcome(layout, header)
    assert (prices, problems, "left out" in notices) == ([60, 61], 0, True)


def test_a_later_title_of_fills_does_not_hide_the_earlier_ones():
    assert outcome("Trades/header/fills/Canceled Orders/header/order/Trades/header/more")[:2] == ([60, 61, 160], 0)


def test_a_new_table_ends_the_cancelled_orders():
    prices, problems, notices = outcome("Filled Orders/header/fills/Canceled Orders/header/order/Account 2/header/more")
    assert (prices, problems, "“Account 2” was taken to end" in notices) == ([60, 61, 160], 0, True)


@pytest.mark.parametrize(
    "layout",
    [
        "header/fills/Canceled Orders/order/Account 2/more",
        "header/fills/Canceled Orders/Account 1/header/order/Account 2/header/more",
        "header/fills/Filled and Canceled Orders/more",
        "header/fills/Partially Filled Orders/more",
    ],
)
def test_a_row_that_its_titles_leave_in_doubt_is_a_problem(layout):
    assert outcome(layout)[:2] == ([60, 61], 1)


def test_a_cancelled_orders_filled_part_is_not_dropped():
    assert outcome("header/fills/Canceled Orders/order", MAPPED.replace("Qty", "Filled Qty"))[:2] == ([60, 61], 1)


@pytest.mark.parametrize("remark", ["Open orders are not shown", "Excludes cancelled orders", "Open Trades"])
def test_a_remark_is_not_a_title_of_orders(remark):
    assert outcome(f"{remark}/header/fills")[:2] == ([60, 61], 0)
