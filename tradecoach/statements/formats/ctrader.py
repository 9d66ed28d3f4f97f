"""cTrader's statement: its closed deals, and its deposits and withdrawals. The trader picks the columns."""

import re

from tradecoach.ledger.activity import DAY
from tradecoach.ledger.cash import CashKind
from tradecoach.ledger.money import plain

from ..collector import Collector, Format
from ..files.table import Row
from ..values.times import Moment
from .declared import Cash, Costs, Positions
from .paired import Pair

FORMAT = Format(
    "ctrader",
    "cTrader statement",
    "cTrader",
    date_order="dmy",
    how_to_export="On the History tab right-click the headers, and add Opening time, Commissions and Swap. "
    "Choose the dates, then Statement, and save it as Excel or CSV.",
)


_NO_OPENING_TIME = (
    "The statement has no Opening time column, so each trade counts as opened on the day that it closed, at an "
    "unknown hour. Add that column in cTrader and import the statement again: no trade will count twice."
)


class _Deals(Positions):
    """The opening time is not shown by default."""

    needs = ("symbol", "quantity", "price", "close_date", "close_price")

    def opened(self, row: Row, closed: Moment, collector: Collector) -> Moment:
        if "date" in row:
            return super().opened(row, closed, collector)
        collector.notice(_NO_OPENING_TIME)
        return Moment(closed.time, closed.day, DAY)

    def name(self, pair: Pair) -> str:
        """By what a statement has with or without the opening time."""
        return f"{pair.symbol} {plain(pair.entry.price)}{pair.side:+} {pair.exit.moment.time:%Y%m%d%H%M%S%f}"


def _tidy(row: Row) -> None:
    row["quantity"] = re.sub(r"(?i)\s*lots?$", "", row["quantity"])


def _tidy_cash(row: Row) -> None:
    if row["action"].lower().startswith("withdraw"):
        row["paid_out"] = "yes"


def _in_the_accounts_currency(header: list[str]) -> list[str]:
    """Profits can be shown in dollars as well. The balance is in the account's own currency."""
    own = next((cell[-3:] for cell in header if re.fullmatch("Balance [A-Z]{3}", cell)), "")
    if f"Net {own}" not in header:
        return header
    return ["" if re.fullmatch(f"(Net|Gross) (?!{own})[A-Z]{{3}}", cell) else cell for cell in header]


LAYOUTS = [
    _Deals(
        signature=["Opening direction", "Closing time", "Entry price"],
        rename=_in_the_accounts_currency,
        columns={
            "symbol": "Symbol",
            "action": "Opening direction",
            "quantity": "Closing quantity",
            "date": "Opening time",
            "price": "Entry price",
            "close_date": "Closing time",
            "close_price": "Closing price",
            "commission": "Commissions | Commission",
            "profit": "Gross",
            "net": "Net",
        },
        fees=["Swap"],
        costs=Costs.NEGATIVE,
        tidy=_tidy,
        among_others=True,
    ),
    Cash(
        signature=["Transaction type", "Payment type"],
        columns={"date": "Time", "action": "Transaction type", "amount": "Gross", "name": "Note"},
        tidy=_tidy_cash,
        words={"deposit|withdraw(al)?": CashKind.DEPOSIT},
        among_others=True,
    ),
]
