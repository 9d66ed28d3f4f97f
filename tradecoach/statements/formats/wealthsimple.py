"""Wealthsimple's activities export. A cash row repeats its amount as a quantity."""

import re

from tradecoach.ledger.cash import CashKind
from tradecoach.ledger.zones import NEW_YORK

from ..collector import Format
from ..files.table import Row
from ..values.option_names import option_parts
from .cashbook import Action
from .declared import History, Skip
from .declared.words import EXCHANGE_OF_CASH

FORMAT = Format(
    "wealthsimple",
    "Wealthsimple activities",
    "Wealthsimple",
    how_to_export="On the web open Activity, then Download activities. Choose the dates and the accounts, as CSV.",
)


_CONTRACTS = re.compile(r"Expired (\d+) contract")


def _tidy(row: Row) -> None:
    kind = row["action"]
    row["action"] = row["detail"] if kind.lower() == "trade" else f"{kind} {row['detail']}".strip(" -")
    if row["direction"].lower() == "short":
        row["action"] = {"BUY": "Buy to close", "SELL": "Sell to open"}.get(row["action"].upper(), row["action"])
    if not row["symbol"] or row["quantity"] == row["amount"] or kind.lower() == "dividend":
        row["quantity"] = ""
    if row["time"] == "00:00:00":  # of a row that has none
        row["time"] = ""
    if option_parts(row["symbol"]):
        row["price"] = "" if row["amount"] else row["price"]  # it can be a contract's or a share's, so the amount tells
        row["quantity"] = row["quantity"] or "".join(_CONTRACTS.findall(row["words"][:200])[:1])
    elif row["symbol"] and row["account_type"].lower() == "crypto":
        row["symbol"], row["asset"] = f"{row['symbol']}/CAD", "crypto"


LAYOUTS = [
    History(
        signature=["activity_type", "activity_sub_type", "net_cash_amount"],
        columns={
            "date": "transaction_date | effective_date | effective_at",
            "time": "effective_time",
            "action": "activity_type",
            "detail": "activity_sub_type",
            "direction": "direction",
            "symbol": "symbol",
            "name": "name",
            "quantity": "quantity",
            "price": "unit_price",
            "amount": "net_cash_amount",
            "commission": "commission",
            "currency": "currency",
            "account": "account_id",
            "account_type": "account_type",
            "words": "description",
        },
        tidy=_tidy,
        words={
            "drip": Action.REINVESTMENT,
            "cryptostakingreward.*|stockdividend.*": Action.RECEIPT,
            "option.?expir.*": Action.EXPIRY,
            "option.?assign.*": Action.ASSIGNMENT,
            "option.?exercis.*": Action.EXERCISE,
            ".*corporate.?action (subdivision|.*split)": Action.SPLIT,
            ".*corporate.?action.*": Action.CONVERSION,
            ".*security.?transfer.*": Action.TRANSFER,
            "moneymovement.*": CashKind.DEPOSIT,
            "nonresidenttax.*": CashKind.WITHHOLDING,
            "interest.*": CashKind.INTEREST,
            "bonuspayment.*|refund.*|returnofcapital.*|administrativepayment.*": CashKind.OTHER,
            "noncashdistribution.*": Skip("A distribution that moves no cash."),
            "fxexchange.*": EXCHANGE_OF_CASH,
        },
        likely_zone=str(NEW_YORK),
        newest_first=False,
    )
]
