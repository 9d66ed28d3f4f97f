"""The Tax Center's download. It has times, no signs, and an option's quantity in shares."""

import re

from ...collector import Collector
from ...files.table import Row
from ...model import RowError, quoted
from ...values.option_names import option_parts
from ..cashbook import Action, Entry
from ..declared import History
from . import equities

_MILLISECONDS = re.compile(r"(\d:\d\d:\d\d):(\d{3})$")


def _tidy(row: Row) -> None:
    if row["standing"].upper() != "T":
        raise RowError(
            f"The row's TradeInd is {quoted(row['standing'])}, so it may not be a trade that stands. "
            "Download the file again with Exclude Broken/Canceled Trades."
        )
    equities.tidy(row)
    row["date"], row["account"] = _MILLISECONDS.sub(r"\1.\2", row["moment"]) or row["date"], row["account"].upper()


def _amend(entry: Entry, row: Row, collector: Collector) -> None:
    if not entry.side:
        raise RowError(f"The transaction {quoted(entry.label)} is neither a buy nor a sell.")
    is_option = row["right"] or option_parts(entry.symbol)
    entry.quantity = entry.side * abs(entry.quantity) / (100 if is_option else 1)
    if is_option and entry.quantity % 1:
        raise RowError("The option's quantity is not that of whole contracts of 100 shares.")


LAYOUT = History(
    signature=["TradeInd", "Transaction", "Cusip"],
    columns={
        "date": "TD | Activity Date",
        "moment": "Activity Time",
        "standing": "TradeInd",
        "action": "Transaction",
        "symbol": "Symbol",
        "cusip": "Cusip",
        "right": "CallPut",
        "name": "Description",
        "quantity": "Quantity",
        "price": "Price",
        "amount": "Amount",
        "commission": "Commission",
        "currency": "CurrencyCode",
        "account": "Account Number",
        "order_id": "Order ID",
    },
    paper="SIM",
    tidy=_tidy,
    amend=_amend,
    otherwise=Action.TRADE,
)
