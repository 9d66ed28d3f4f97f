import statistics
from decimal import Decimal
from random import Random

import pytest

from tradecoach.ledger.medians import median

SHAPES = {
    "scattered": lambda at, random: random.randint(-(10**6), 10**6),
    "rising": lambda at, random: at,
    "mostly alike": lambda at, random: random.choice([5, 5, 5, 9]),
    "low wherever it is sampled": lambda at, random: at if at % 5 else -at,
    "high wherever it is sampled": lambda at, random: -at if at % 5 else at,
}


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("count", [1, 2, 5000, 5001])
def test_the_median_is_that_of_a_full_sort(shape, count):
    random = Random(1)
    amounts = [Decimal(SHAPES[shape](at, random)) / 100 for at in range(count)]
    assert median(amounts) == statistics.median(amounts)
