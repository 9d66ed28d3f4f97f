"""Trades in futures, whose contracts have the clearing firm's names: `DEC 26 NYM MICR CRUDE`."""

import re
from datetime import date, datetime
from decimal import Decimal

from tradecoach.ledger import instruments
from tradecoach.ledger.activity import Activity
from tradecoach.ledger.futures import MONTH_CODES
from tradecoach.ledger.instruments import Instrument

from ...collector import Collector
from ...files.table import Row
from ...model import RowError, quoted
from ...values.future_names import PRODUCTS
from ..declared import Costs, Fills
from . import equities

_CONTRACT = re.compile(r"(?P<month>[A-Z]{3} \d\d) (?:(?:CME|IMM|IOM|CBT|CBOT|NYM|CMX|ICE) )?(?P<product>.{1,40})")
_ROOTS = PRODUCTS | {"MHG COPPER": "MHG"}
_IN_CENTS = {"MHG": Decimal(2500)}  # with the pounds in a contract


def _tidy(row: Row) -> None:
    bought, sold = (re.search("[1-9]", row[name]) for name in ("bought", "sold"))
    if bought and sold:
        raise RowError("The row has both a buy and a sell at one price.")
    row["action"], row["quantity"] = ("Buy", row["bought"]) if bought else ("Sell", row["sold"])


def _in_dollars(fill: Activity, row: Row, collector: Collector) -> None:
    fill.price /= 100 if fill.instrument.underlying in _IN_CENTS else 1


def _instrument(row: Row, day: date, collector: Collector) -> Instrument:
    found = _CONTRACT.fullmatch(" ".join(row["contract"].upper().split()))
    try:
        month = datetime.strptime(found["month"] if found else "", "%b %y")
    except ValueError:
        found = None
    if found is None or re.search(r"\b(CALL|PUT)\b", found["product"]):
        raise RowError(f"{quoted(row['contract'])} is not a futures contract that we can read.")
    known = (root for pattern, root in _ROOTS.items() if re.fullmatch(pattern, found["product"]))
    root = next(known, re.sub(r"[^A-Z0-9]", "", found["product"])[:16])
    size = collector.symbols.point_value(root, _IN_CENTS.get(root))
    contract = f"{MONTH_CODES[month.month - 1]}{month:%y}"
    return instruments.future(root, contract, collector.symbols.currency(row["currency"]), size)


LAYOUT = Fills(
    signature=["Contract", "Date", "Buy", "Sell", "NFA Fee | Exch & Clear fee"],
    columns={
        "date": "Date",
        "contract": "Contract",
        "bought": "Buy",
        "sold": "Sell",
        "price": "Price",
        "currency": "Currency | CCY",
        "commission": "Commission | Commision",
    },
    fees=["Exch & Clear fee", "NFA Fee"],
    costs=Costs.NEGATIVE,
    titles=equities.ACCOUNT,
    paper="SIM",
    days_run_forwards=True,
    tidy=_tidy,
    instrument=_instrument,
    amend=_in_dollars,
)
