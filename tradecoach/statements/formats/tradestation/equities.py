"""Trades in shares and options. Costs are negative, and an opening trade may have no Side."""

import re

from ...collector import Collector
from ...files.table import Row
from ...model import RowError, quoted
from ..cashbook import Action, Entry
from ..declared import Costs, History

ACCOUNT = {"account": r"^Account: *([\w-]+)"}


def tidy(row: Row) -> None:
    row["symbol"], row["order_id"] = row["symbol"] or row["cusip"], re.sub(r"LEG\d+$", "", row["order_id"].upper())


def _amend(entry: Entry, row: Row, collector: Collector) -> None:
    if entry.action is Action.TRADE and entry.label and not entry.side:
        raise RowError(f"The side {quoted(entry.label)} is neither a buy nor a sell.")
    entry.sells_only_holdings = bool(entry.side)


LAYOUT = History(
    signature=["Date", "Symbol", "Principal", "Other Fees", "Net Amount"],
    columns={
        "date": "Date",
        "action": "Side",
        "symbol": "Symbol",
        "cusip": "CUSIP",
        "quantity": "Quantity",
        "price": "Price",
        "amount": "Net Amount",
        "commission": "Commission",
        "order_id": "Order ID",
    },
    fees=["Other Fees"],
    costs=Costs.NEGATIVE,
    titles=ACCOUNT,
    paper="SIM",
    days_run_forwards=True,
    tidy=tidy,
    amend=_amend,
    words={".*expir.*": Action.EXPIRY, ".*assign.*": Action.ASSIGNMENT, ".*exercis.*": Action.EXERCISE},
    otherwise=Action.TRADE,
)
