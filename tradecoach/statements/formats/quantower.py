"""Quantower's Trades panel."""

from datetime import date
from decimal import Decimal

from msgspec.structs import replace

from tradecoach.ledger.activity import Activity
from tradecoach.ledger.futures import BARE_ROOTS
from tradecoach.ledger.instruments import Asset, Instrument

from ..claims import Realized
from ..collector import Collector, Format
from ..files.table import Row
from ..model import Question
from ..values.quotes import proven_multiplier
from .declared import Fills
from .declared.fills import named_instrument

FORMAT = Format(
    "quantower",
    "Quantower trades",
    "Quantower",
    cost_columns="fee",
    how_to_export="Open the Trades panel and choose the dates. In its menu choose Export data, with every column.",
)

_ASSETS = {"futures": "future", "equities": "share", "forex": "forex", "cfd": "cfd", "crypto": "crypto"}


def _tidy(row: Row) -> None:
    """Without a Symbol type, a bare root is the future. The stated profits then check that."""
    is_root = not row["asset"] and row["symbol"].upper() in BARE_ROOTS
    row["asset"] = _ASSETS.get(row["asset"].lower(), "future" if is_root else "")


def _instrument(row: Row, day: date, collector: Collector) -> Instrument:
    """Trade value shows the size of a currency pair's lot, or of a contract that we do not know."""
    try:
        instrument = named_instrument(row, day, collector)
        if instrument.asset is not Asset.FOREX:
            return instrument
        return replace(instrument, multiplier=_size(row, collector) or collector.symbols.lot_size(instrument.symbol))
    except Question:
        if (size := _size(row, collector)) is None:
            raise
        return collector.symbols.resolve(row["symbol"], day, Asset(row["asset"]) if row["asset"] else None, "", size)


def _size(row: Row, collector: Collector) -> Decimal | None:
    moved = abs(collector.number(row, "price") * collector.number(row, "quantity"))
    return proven_multiplier([(moved, abs(collector.amount(row, "value")))])


def _claim_profit(fill: Activity, row: Row, collector: Collector) -> None:
    """A currency pair's is in the account's currency, which the file does not name."""
    if (profit := collector.amount(row, "profit")) and fill.instrument.asset is Asset.FUTURE:
        collector.statement.claims.realized.append(Realized(fill.line, profit, [fill], net=False))


LAYOUTS = [
    Fills(
        signature=["Date/Time", "Symbol", "Side", "Gross P/L", "Net P/L"],
        columns={
            "date": "Date/Time",
            "action": "Side",
            "symbol": "Symbol",
            "asset": "Symbol type",
            "quantity": "Quantity",
            "price": "Price",
            "value": "Trade value",
            "profit": "Gross P/L",
            "commission": "Fee",
            "account": "Account",
            "order_id": "Order ID",
            "execution_id": "Trade ID",
        },
        tidy=_tidy,
        instrument=_instrument,
        amend=_claim_profit,
    )
]
