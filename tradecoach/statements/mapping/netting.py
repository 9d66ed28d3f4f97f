"""Whether an amount is before or after its row's costs, where no quantity times a price says so."""

from collections import Counter, defaultdict
from decimal import Decimal
from itertools import pairwise

from tradecoach.ledger.money import ZERO, total

from ..files.table import Line
from . import coins, headers, rows
from .guess import Guess
from .reading import Reading


def _cost(line: Line, guess: Guess, reading: Reading) -> Decimal:
    return total(sign * (guess.sample.number(line.cells[at]) or ZERO) for at, sign in reading.signs.items())


def _decide(votes: Counter[bool], reading: Reading) -> None:
    if len(votes) == 1:
        reading.is_net, reading.knows_net = True in votes, True


def by_balance(guess: Guess, reading: Reading, field: str) -> None:
    """A balance moves by an amount that is after costs. A ledger has one for each asset."""
    number, columns = guess.sample.number, guess.columns
    if field == "change" and headers.netness(guess.names[columns[field]]) in (-1, 2):
        reading.knows_net = True
    by_asset = defaultdict(list)
    for line in guess.sample.first_lines():
        by_asset[line.cells[columns["coin"]] if field == "change" else ""].append(line)
    votes: Counter[bool] = Counter()
    for at in guess.named("balance", guess.sample.holds_numbers):
        for one, other in (pair for lines in by_asset.values() for pair in pairwise(lines)):
            for before, after in ((one, other), (other, one)):
                amount, cost = number(after.cells[columns[field]]), _cost(after, guess, reading)
                if amount and cost:
                    moved = (number(after.cells[at]) or ZERO) - (number(before.cells[at]) or ZERO)
                    votes.update(is_net for is_net in (True, False) if moved == amount - (0 if is_net else cost))
    _decide(votes, reading)


def by_price(guess: Guess, reading: Reading) -> None:
    """What was given and received are in the ratio of a stated price only before the fee.

    A fee in a third asset is in neither.
    """
    number, columns = guess.sample.number, guess.columns
    votes: Counter[bool] = Counter()
    is_open = False
    pick = rows.Picker(guess.sample.sheet, columns, guess.sample.numbers)
    for line in guess.sample.lines:
        cells = pick(line)
        received, sent = (abs(number(cells[field]) or ZERO) for field in ("received", "sent"))
        if not (received and sent and (cost := _cost(line, guess, reading))):
            continue
        named = cells["fee_currency"] or "".join(coins.unit_in(line.cells[at]) for at in reading.signs)
        got, gave = (cells[field].upper() == named.upper() for field in ("received_asset", "sent_asset"))
        is_open |= got or gave or not named
        readings = {False: (received, sent), True: (received + got * cost, sent - gave * cost)}
        for price in filter(None, (number(line.cells[at]) for at in guess.named("price") + guess.named("rate"))):
            gaps = {
                is_net: min(abs(a * price - b) / b, abs(b * price - a) / a) for is_net, (a, b) in readings.items() if b
            }
            if 4 * min(gaps.values()) < max(gaps.values()):
                votes[min(gaps, key=gaps.__getitem__)] += 1
    reading.knows_net = not is_open
    _decide(votes, reading)
