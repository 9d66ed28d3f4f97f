"""eToro's account statement: its closed positions, and the cash movements of its account activity."""

import re
from datetime import UTC

from tradecoach.ledger.cash import CashKind

from ..collector import Format
from ..files.table import Row
from ..values.symbols import MAX_SYMBOL_LENGTH
from .declared import Cash, Positions, Skip

FORMAT = Format(
    "etoro",
    "eToro account statement",
    "eToro",
    UTC,
    "dmy",
    how_to_export="Open Portfolio, then History, then the settings icon and Account Statement. Download it as Excel.",
)

_NAME = re.compile(r"(?:(Buy|Sell) )?(.*?)(?: \(([^()]+)\))?", re.DOTALL)  # Buy Apple, or Apple (AAPL)
_ASSETS = {"stocks": "share", "etf": "share", "crypto": "crypto"}


def _tidy(row: Row) -> None:
    found = _NAME.fullmatch(row["symbol"][:200])
    assert found is not None
    side, name, ticker = found.groups("")
    row["action"], row["symbol"] = row["action"] or side, (ticker or name)[:MAX_SYMBOL_LENGTH]
    row["asset"] = _ASSETS.get(row["asset"].lower(), "cfd")


def _tidy_cash(row: Row) -> None:
    row["symbol"] = row["name"].partition("/")[0] if "/" in row["name"] else ""


LAYOUTS = [
    Positions(
        signature=["Position ID", "Open Rate", "Close Rate", "Leverage"],
        columns={
            "symbol": "Action",
            "action": "Long / Short",
            "asset": "Type",
            "quantity": "Units | Units / Contracts",
            "date": "Open Date",
            "price": "Open Rate",
            "close_date": "Close Date",
            "close_price": "Close Rate",
            "value": "Amount",
            "leverage": "Leverage",
            "profit": "Profit(USD) | Profit",
        },
        fixed={"currency": "USD"},
        tidy=_tidy,
        notice="Positions that are still open are left out.",
    ),
    Cash(
        signature=["Details", "Realized Equity Change", "Position ID"],
        columns={"date": "Date", "action": "Type", "name": "Details", "amount": "Amount"},
        fixed={"currency": "USD"},
        tidy=_tidy_cash,
        alone="This is only the Account Activity sheet of an eToro statement. Upload the whole Excel workbook, "
        "since trades are read from its Closed Positions sheet.",
        words={
            "open position|position closed|profit/loss of trade|corp action: split|edit stop loss": Skip(
                "Trades are read from Closed Positions."
            ),
            ".*(copy|mirror).*": Skip("Moved within the account."),
            "(overnight|weekend|rollover) (fee|refund)": CashKind.FUNDING,
            "sdrt": CashKind.FEE,
            "adjustment|staking|airdrop": CashKind.OTHER,
        },
    ),
]
