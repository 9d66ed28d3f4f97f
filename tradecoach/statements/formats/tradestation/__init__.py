"""TradeStation's Historical Activity Report, of an equities account or a futures account, and its tax activity."""

from ...collector import Format
from . import equities, futures, tax_activity

FORMAT = Format(
    "tradestation",
    "TradeStation report",
    "tradestation",
    date_order="mdy",
    how_to_export="In TradeStation's Client Center open Accounts, then Reports, then Historical Activity. "
    "Choose the report type Trades and the dates, and download it as CSV. "
    "The Tax Center's Download Tax Activity works too for shares and options, and has times.",
)

LAYOUTS = [tax_activity.LAYOUT, equities.LAYOUT, futures.LAYOUT]
