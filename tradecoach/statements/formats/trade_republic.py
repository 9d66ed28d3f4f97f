"""Trade Republic's transaction export, and the one that the pytr program writes. A security goes by its ISIN."""

from datetime import UTC

from tradecoach.ledger.activity import SELL
from tradecoach.ledger.cash import CashKind
from tradecoach.ledger.money import ZERO

from ..collector import Collector, Format
from ..files.table import Row
from ..values.numbers import written_number
from .cashbook import Action, Entry
from .cashbook.securities import BONDS
from .declared import Costs, History, Side, Skip

FORMAT = Format(
    "trade-republic",
    "Trade Republic transactions",
    "Trade Republic",
    UTC,
    cost_columns="fees?|tax(es)?|geb.?hren|steuern|kosten|belasting",
    how_to_export="In the app open your profile, then Account statements, then Transaction export, and pick the dates.",
)

_VALUE, _NOTE = "Value | Wert | Waarde", "Note | Notiz | Opmerking"
_SHARES, _TAXES = "Shares | Stück | Aantal", "Taxes | Steuern | Belasting"


def _gather(rows: list[Row], collector: Collector) -> list[Row]:
    """An amount is before its fee and tax. A purchase's tax is a cost. A sale's is on its gain, so it is withheld."""
    kept = []
    for row in rows:
        with collector.reading(row.line):
            gross, fee, tax = (collector.amount(row, name) for name in ("amount", "commission", "withheld"))
            action = row["action"].upper()
            if action == "BUY":
                fee, tax = fee + tax, ZERO
            if row["class"].upper() == "BOND" and row["category"].upper() != "CASH":
                row["action"] = "Bond"
            elif action not in ("BUY", "SELL") and fee:
                collector.cash(row.line, row["date"], fee, "Fee", row["name"], currency=row["currency"])
                fee = ZERO
            collector.cash(
                row.line, row["date"], tax, "Tax withheld", row["name"], symbol=row["symbol"], currency=row["currency"]
            )
            row["amount"], row["commission"] = written_number(gross + fee), written_number(fee)
            kept.append(row)
    return kept


def _before_tax(entry: Entry, row: Row, collector: Collector) -> None:
    """pytr's amount is after the fee and the tax."""
    tax = abs(collector.amount(row, "tax"))
    if entry.side == SELL and entry.amount:
        entry.amount += tax
        collector.cash(row.line, entry.moment.day, -tax, "Tax withheld", symbol=entry.symbol, currency=entry.currency)
    else:
        entry.fees = tax


LAYOUTS = [
    History(
        signature=["datetime", "category", "asset_class", "shares", "original_amount"],
        columns={
            "date": "datetime",
            "category": "category",
            "action": "type",
            "class": "asset_class",
            "symbol": "symbol",
            "name": "name",
            "quantity": "shares",
            "price": "price",
            "amount": "amount",
            "commission": "fee",
            "withheld": "tax",
            "currency": "currency",
        },
        costs=Costs.NEGATIVE,
        gather=_gather,
        words={
            "bond": Skip(BONDS),
            "split": Action.SPLIT,
            "reverse_split|merger|.*exchange|isin_change": Action.CONVERSION,
            "spin_off|free_receipt|stock_dividend": Action.RECEIPT,
            "migration|free_delivery": Action.TRANSFER,
            "dividend|distribution": CashKind.DIVIDEND,
            "interest_payment": CashKind.INTEREST,
            "card_ordering_fee": CashKind.FEE,
            "tax_optimization|earnings|pre_determined_tax_base": CashKind.WITHHOLDING,
            "(customer|transfer|card)_.*": CashKind.DEPOSIT,
            "bonus|benefits_saveback|stockperk|referral|gift|compensation|private_market_buy": CashKind.OTHER,
        },
        newest_first=False,
    ),
    History(
        signature=[_VALUE, "ISIN", _NOTE, _SHARES, _TAXES],
        columns={
            "date": "Date | Datum",
            "action": "Type | Typ | Transactietype",
            "symbol": "ISIN",
            "name": _NOTE,
            "quantity": _SHARES,
            "amount": _VALUE,
            "commission": "Fees | Gebühren | Kosten",
            "tax": _TAXES,
            "currency": "Transaction Currency | Buchungswährung",
        },
        fixed={"currency": "EUR"},
        amend=_before_tax,
        words={
            "kauf|aankoop": Side.BUY,
            "verkauf|verkoop": Side.SELL,
            "dividende?": CashKind.DIVIDEND,
            "zinsen|rente": CashKind.INTEREST,
            "removal|einlage|entnahme|storting|onttrekking": CashKind.DEPOSIT,
            "taxes|steuern|steuerr.ckerstattung|belasting.*": CashKind.WITHHOLDING,
        },
        newest_first=False,
    ),
]
