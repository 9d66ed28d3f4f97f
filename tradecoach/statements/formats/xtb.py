"""XTB's account report: its closed positions, and the cash movements of its cash operations."""

from tradecoach.ledger.cash import CashKind

from ..collector import Format
from ..files.table import Row
from ..values.suffixes import has_country, without_us
from ..values.zone_names import CENTRAL_EUROPE
from .declared import Cash, Costs, Positions, Side, Skip

FORMAT = Format(
    "xtb",
    "XTB account report",
    "XTB",
    CENTRAL_EUROPE,
    "dmy",
    how_to_export="In xStation open Account history, then Export. Choose the dates and Full report, as Excel.",
)

_OPEN_PRICE, _CLOSE_PRICE = "Open price | Cena otwarcia", "Close price | Cena zamknięcia"
_VALUE, _PROCEEDS = "Purchase value | Wartość zakupu", "Sale value | Wartość sprzedaży"
_TITLES = {"currency": r"\bCurrency\b.*\s(?:.* )?(EUR|USD|GBP|PLN|CZK|HUF|RON)\b"}
_IN_POSITIONS = Skip("Trades and their costs are read from the closed positions.")


def _tidy(row: Row) -> None:
    """A share has its country after it, and a purchase value or a sale value unless it is a CFD."""
    if has_country(row["symbol"]) and (row["value"] + row["proceeds"]).strip("0.,"):
        row["asset"] = "share"
    row["symbol"] = without_us(row["symbol"]) if row["asset"] else row["symbol"]


def _tidy_cash(row: Row) -> None:
    row["symbol"] = without_us(row["symbol"])


LAYOUTS = [
    Positions(
        signature=[_OPEN_PRICE, _CLOSE_PRICE, _VALUE, _PROCEEDS, "Rollover"],
        columns={
            "symbol": "Symbol | Ticker",
            "action": "Type | Typ",
            "quantity": "Volume | Wolumen",
            "date": "Open time | Czas otwarcia",
            "price": _OPEN_PRICE,
            "close_date": "Close time | Czas zamknięcia",
            "close_price": _CLOSE_PRICE,
            "value": _VALUE,
            "proceeds": _PROCEEDS,
            "commission": "Commission | Prowizja",
            "profit": "Gross P/L | Gross Profit | Zysk brutto",
        },
        fees=["Swap", "Rollover"],
        costs=Costs.NEGATIVE,
        titles=_TITLES,
        tidy=_tidy,
        notice="Positions that are still open are left out.",
    ),
    Positions(  # xStation's older CSV
        signature=["Position", "Lots", "Open time", "Close price", "Profit", "Net profit", "Comment"],
        columns={
            "symbol": "Symbol",
            "action": "Type",
            "quantity": "Lots",
            "date": "Open time",
            "price": "Open price",
            "close_date": "Close time",
            "close_price": "Close price",
            "profit": "Profit",
            "net": "Net profit",
        },
        words={"buy (stop|limit)": Side.BUY, "sell (stop|limit)": Side.SELL},
    ),
    Cash(
        signature=["ID", "Type", "Time", "Comment", "Amount"],
        columns={"date": "Time", "action": "Type", "symbol": "Symbol | Ticker", "name": "Comment", "amount": "Amount"},
        titles=_TITLES,
        tidy=_tidy_cash,
        words={
            "stocks?(/etf)? (purchase|sale|sell)|(zakup|sprzeda.) akcji.*": _IN_POSITIONS,
            "close trade|profit/loss.*|zysk/strata.*|swap|rollover|commission|prowizja": _IN_POSITIONS,
            "divident?|dividend.*|dywidenda": CashKind.DIVIDEND,
            "free.funds interests? tax|podatek od .*": CashKind.WITHHOLDING,
            "wp.ata|wyp.ata": CashKind.DEPOSIT,
            "odsetki.*": CashKind.INTEREST,
            "stamp duty|tax iftt": CashKind.FEE,
            "spin off|fractional shares|correction": CashKind.OTHER,
        },
    ),
]
