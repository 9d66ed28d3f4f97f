"""Webull's order records, for stocks and for options. A row is an order, of which a part may have filled."""

from tradecoach.ledger.activity import BUY, CLOSE, OPEN, SELL
from tradecoach.ledger.instruments import Asset
from tradecoach.ledger.zones import NEW_YORK

from ..collector import Collector, Format
from ..files.table import Row, column_name
from ..model import RowError, quoted
from ..values.option_names import option_parts
from .cashbook import Action, Entry, allow_shorts
from .declared import History

_MARKS_SHORTS_SINCE = 2025  # at the latest; older exports can have Sell for Short

FORMAT = Format(
    "webull",
    "Webull order records",
    "webull",
    NEW_YORK,
    date_order="mdy",
    usually_newest_first=True,
    cost_columns="commission|fees?",
    how_to_export="In the Webull app open your account, then History, then Orders, and tap the export icon. "
    "Webull emails one CSV for stocks and one for options: upload both.",
)

_FILLED = "Filled | Filled Qty"
_EFFECTS = {"open": {BUY: OPEN, SELL: OPEN}, "close": {BUY: CLOSE, SELL: CLOSE}, "short": {BUY: CLOSE, SELL: OPEN}}


def _filled_orders(rows: list[Row], collector: Collector) -> list[Row]:
    """A spread's row is followed by its legs, which may leave its times and status out."""
    kept = []
    spread: Row | None = None
    for row in rows:
        if row["title"] and not row["symbol"] and not option_parts(row["title"]):
            spread = row
            collector.ignore(row.line, "A spread's net price. Its legs follow.")
            continue
        if row["title"]:
            spread = None
        elif spread:
            row.update({name: row[name] or spread[name] for name in ("date", "placed", "status")})
        with collector.reading(row.line):
            if not (collector.amount(row, "quantity") or column_name(row["status"]) == "filled"):
                collector.ignore(row.line, f"An order that did not fill: {row['status'][:40] or 'no status'}.")
                continue
            if not row["date"] and row["placed"]:
                collector.notice("Some orders have no filled time, so the time at which they were placed is used.")
            row.update(
                date=(row["date"] or row["placed"]).replace(",GMT", " GMT"), symbol=row["symbol"] or row["title"]
            )
            kept.append(row)
    return kept


def _amend(entry: Entry, row: Row, collector: Collector) -> None:
    if not entry.side:
        raise RowError(f"The side {quoted(entry.label)} is neither a buy nor a sell.")
    entry.effect = entry.effect or _EFFECTS.get(column_name(row["side_type"]), {}).get(entry.side, "")
    entry.asset = Asset.OPTION if len(entry.symbol) > 12 else Asset.SHARE


def _review(entries: dict[Entry, Row], collector: Collector) -> None:
    if not any(entry.effect or entry.moment.day.year >= _MARKS_SHORTS_SINCE for entry in entries):
        allow_shorts(list(entries), collector)
    if not any(entry.commission or entry.fees for entry in entries):
        collector.notice("Webull's order records have no fees, expiries or assignments.")


LAYOUTS = [
    History(
        signature=["Symbol", "Side | B/S", "Filled Time", _FILLED, "Total Qty | Placed Time | Side Type"],
        columns={
            "date": "Filled Time",
            "placed": "Placed Time | Place Time",
            "action": "Side | B/S",
            "side_type": "Side Type",
            "symbol": "Symbol",
            "title": "Name",
            "status": "Status",
            "quantity": _FILLED,
            "price": "Avg Price | Filled Avg Price | Average Price",
            "commission": "Commission",
        },
        fees=["Fee", "Fees"],
        otherwise=Action.TRADE,
        gather=_filled_orders,
        amend=_amend,
        review=_review,
    )
]
