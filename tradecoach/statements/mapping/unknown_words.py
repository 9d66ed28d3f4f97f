"""Sides and statuses that are in no list of ours: what the figures show of them, and which must be asked about."""

import re
from collections import defaultdict
from collections.abc import Sequence
from decimal import Decimal

from tradecoach.ledger.activity import BUY, SELL

from ..files.table import Line
from ..values.sides import takes_back
from . import amounts, orders, rows
from .reading import Reading
from .sample import Sample
from .words import SKIP

_TAX = re.compile("tax|steuer|belast|impo", re.IGNORECASE)
_ORDER = re.compile("order|modif|amend|placed", re.IGNORECASE)
_EITHER = "either"  # the row fits a side, but does not prove it


def settle(reading: Reading, sample: Sample, lines: Sequence[Line]) -> None:
    """A word that is only on rows without a symbol or a quantity is no trade's."""
    mapping = reading.mapping
    shown: dict[str, set[str]] = defaultdict(set)
    has_amount: dict[str, bool] = defaultdict(bool)  # by the word of a side
    for line, (cells, side) in zip(lines, rows.read(lines, sample.sheet, mapping, sample.numbers), strict=True):
        status, word = cells["status"], cells["side"]
        if side not in ("", SKIP):
            has_amount[word] |= bool(sample.number(cells["amount"]))
        if status and side != SKIP and not rows.said("status", status, mapping) and not orders.stops_short(status):
            reading.unknown.setdefault("status", []).append(status)
        # Without its price a row is no trade, whatever its word means. It is listed as a problem.
        lacks_price = not side and "price" in mapping["columns"] and not sample.number(cells["price"])
        if word and not (rows.said("side", word, mapping) or cells["event"] or lacks_price) and side in ("", SKIP):
            shown[word].add(side or _side_shown(line, cells, reading, sample))
    for word, is_paid in has_amount.items():  # an order that was only placed or changed has a side too
        is_said = word.casefold() in mapping["words"].get("side", {})
        if _ORDER.search(word) and any(has_amount.values()) and not (is_paid or is_said):
            reading.unknown.setdefault("side", []).append(word)
    # Without a purchase to compare it with, an amount that is less its fee could be one.
    words = sample.sheet.words[mapping["columns"]["side"]] if "side" in mapping["columns"] else []
    has_purchase = any("buy" in shown.get(word, rows.said("side", word, mapping)) for word in words)
    for word, sides in shown.items():
        meant = sides - {_EITHER, SKIP} if sides != {SKIP} else sides
        if len(meant) != 1 or "" in meant or (meant == {"sell"} and not (has_purchase or reading.is_cash)):
            reading.unknown.setdefault("side", []).append(word)
        elif word in words:
            mapping["words"].setdefault("side", {})[word.casefold()] = meant.pop()


def _is_near_trades(cells: dict[str, str], price: Decimal, reading: Reading, sample: Sample) -> bool:
    """As a dividend's rate per share is not."""
    trades = rows.read(sample.lines, sample.sheet, reading.mapping, sample.numbers)
    prices = (sample.number(one["price"]) for one, side in trades if side and one["symbol"] == cells["symbol"])
    return any(other and other < 2 * price for other in prices)


def _side_shown(line: Line, cells: dict[str, str], reading: Reading, sample: Sample) -> str:
    """A dividend less its tax comes to its amount just as a sale does. Only a signed quantity or a fee tells.

    Units for money paid are a purchase, if the known words show how this table signs what was paid.
    """
    quantity, price, stated = (sample.number(cells[name]) for name in ("quantity", "price", "amount"))
    if not (reading.is_proven and quantity and price and stated) or takes_back(cells["side"]):
        return ""
    value, columns = abs(quantity * price), reading.mapping["columns"]
    has_signs = "amount" not in columns or sample.sheet.negative[columns["amount"]]
    size, _ = amounts.nearest(value, abs(stated), amounts.possible_sizes(cells, sample.numbers), None)
    side = BUY if stated < 0 or (not has_signs and stated > value * size) else SELL
    allowed = amounts.slack(quantity, price, stated, size)
    costs = {at: sign * (sample.number(line.cells[at]) or 0) for at, sign in reading.signs.items()}
    agrees = abs(side * (abs(stated) - value * size) - sum(costs.values())) <= allowed
    if (
        agrees
        and quantity > 0
        and "reinvest" in cells["side"].lower()
        and _is_near_trades(cells, price, reading, sample)
    ):
        return "buy"
    is_signed = reading.sign_of_side == "quantity"
    if not agrees or (is_signed and quantity * side < 0):
        return ""
    if (
        "reinvest" in cells["side"].lower()
        and quantity > 0
        and (stated < 0 or _is_near_trades(cells, price, reading, sample))
    ):
        return "buy"
    is_paid = side == BUY and reading.sign_of_purchase < 0 < quantity
    has_fee = any(fee > allowed and not _TAX.search(sample.names[at]) for at, fee in costs.items())
    return ("buy" if side == BUY else "sell") if is_signed or has_fee or is_paid else _EITHER
