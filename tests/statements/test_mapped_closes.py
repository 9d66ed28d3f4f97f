import pytest

from tests.support.tables import infer

HEADER = "Date,Symbol,Side,Qty,Price,Amount,Realized P&L\n"


@pytest.mark.parametrize(
    ("on_sale", "on_purchase", "effect"), [("35", "0", "close"), ("0", "20", ""), ("35", "20", "")]
)
def test_a_sale_with_a_result_is_no_short_unless_a_purchase_has_one_too(on_sale, on_purchase, effect):
    rows = f"2024-03-14,ACM,Sell,10,52,520,{on_sale}\n2024-03-20,ACM,Buy,10,50,-500,{on_purchase}\n"
    assert infer(HEADER + rows).fills[0].effect == effect
