"""Freetrade's activity. P&L is kept in pounds, at the prices that the file gives in them."""

from datetime import UTC

from tradecoach.ledger.cash import CashKind

from ..collector import Collector, Format
from ..files.table import Row
from .cashbook import Action, Entry
from .declared import History, Skip

FORMAT = Format(
    "freetrade",
    "Freetrade activity",
    "Freetrade",
    UTC,
    usually_newest_first=True,
    how_to_export="In the app open Activity, choose the export icon, then All Activity.",
)


def _tidy(row: Row) -> None:
    """Amounts have no sign. A dividend's tax is in the share's currency, so it is shown apart only in the account's."""
    kind = row["action"].upper()
    if kind == "ORDER":
        row["action"] = row["side"]
    elif kind == "WITHDRAWAL":
        row["paid_out"] = "yes"
    elif kind == "STOCK_SPLIT":
        row["quantity"] = row["new_shares"] or row["split_to"]
    if row["listed_in"] != row["currency"]:
        row["tax"] = ""


def _amend(entry: Entry, row: Row, collector: Collector) -> None:
    if entry.action is Action.SPLIT:
        entry.ratio = collector.number(row, "split_from"), collector.number(row, "split_to")


LAYOUTS = [
    History(
        signature=["Timestamp", "Account Currency", "Buy / Sell", "Price per Share in Account Currency"],
        columns={
            "date": "Timestamp",
            "action": "Type",
            "side": "Buy / Sell",
            "symbol": "Ticker",
            "name": "Title",
            "quantity": "Quantity",
            "price": "Price per Share in Account Currency",
            "amount": "Total Amount | Total Amount in Account Currency",
            "currency": "Account Currency",
            "listed_in": "Instrument Currency",
            "tax": "Dividend Withheld Tax Amount",
            "order_id": "Order ID",
            "split_from": "Stock Split Rate of Share Outturn From",
            "split_to": "Stock Split Rate of Share Outturn To",
            "new_shares": "Stock Split New Share Quantity",
        },
        fees=["Stamp Duty", "FX Fee Amount"],
        tidy=_tidy,
        amend=_amend,
        words={
            "freeshare_order": Action.REINVESTMENT,  # a lot at its value that day, and no decision to trade
            "stock_split": Action.SPLIT,
            "(special_)?dividend|property": CashKind.DIVIDEND,
            "interest.*|share_lending.*": CashKind.INTEREST,
            "top_up|withdrawal|tax_relief": CashKind.DEPOSIT,
            "capital": CashKind.OTHER,
            ".*statement|tax_certificate": Skip("A document, not a transaction."),
        },
    )
]
