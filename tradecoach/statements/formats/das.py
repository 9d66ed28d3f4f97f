"""DAS Trader's Trades report, and its Trades window."""

import re

from tradecoach.ledger.zones import NEW_YORK

from ..collector import Collector, Format
from ..files.table import Row
from ..model import Question
from .declared import Costs, Fills, Shorts

FORMAT = Format(
    "das",
    "DAS Trader trades",
    "DAS Trader",
    NEW_YORK,
    "mdy",
    cost_columns="commission|comm|ecnfee",
    how_to_export="In DAS's web reports download Trades for the dates. The platform's own Trades window works too: "
    "right-click it and choose Export.",
)

_CLOCK = re.compile(r"\d\d?:\d\d(:\d\d)?")


def _tidy(row: Row) -> None:
    if row["short"].upper() == "Y" and row["action"].upper() == "S":
        row["action"] = "SS"


def _add_dates(rows: list[Row], collector: Collector) -> list[Row]:
    """The Trades window holds one day, and by default does not say which."""
    for row in rows:
        if _CLOCK.fullmatch(row["date"]):
            if "day" not in row and collector.day is None:
                raise Question("This DAS export has times but no dates.", "day")
            row["date"] = f"{row.get('day', collector.day)} {row['date']}"
    return rows


LAYOUTS = [
    Fills(
        signature=["Symb | Symbol", "Route", "Qty", "Cloid | bkrsym | LiqType | ECNFee"],
        columns={
            "day": "Date",
            "date": "Time",
            "action": "B/S | Side",
            "short": "SHORT",
            "symbol": "Symb | Symbol",
            "quantity": "Qty",
            "price": "Price",
            "commission": "Commission | Comm",
            "account": "Account",
            "order_id": "OrderID",
            "execution_id": "TradeID",
        },
        fees=["ECNFee"],
        costs=Costs.POSITIVE,
        tidy=_tidy,
        gather=_add_dates,
        daily_ids=True,
        shorts=Shorts.MARKED,
        paper=r"TR[A-Z]*\d",
    )
]
