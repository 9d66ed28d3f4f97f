"""A table of cash movements, in a file whose trades are in another."""

from dataclasses import dataclass

from tradecoach.ledger.cash import CashKind

from ...collector import Collector
from ...files.table import Row
from ...values.cash_words import cash_kind, transfer_kind
from .base import Declared, unknown_kind, when
from .words import Meaning, Skip


@dataclass(frozen=True, kw_only=True, eq=False)
class Cash(Declared):
    """Fields: `date`, `action`, `amount`, and any of `name`, `symbol`, `currency` and `account`."""

    needs = ("date", "action", "amount")
    has_trades = False

    def is_remark(self, row: Row) -> bool:
        return not (row["date"] or row["action"])

    def read(self, rows: list[Row], collector: Collector) -> None:
        for row in rows:
            with collector.reading(row.line):
                keep(row, self.meaning(row["action"]), collector)


def keep(row: Row, meaning: Meaning | None, collector: Collector) -> None:
    """A row that is no trade. A word that is not declared must be a usual one for cash, such as Dividend or Wire.

    The row's `tax` is what was withheld from it, and its `amount` what was left. `paid_out` is not empty where money
    left the account, in a file whose amounts have no sign.
    """
    if isinstance(meaning, Skip):
        collector.ignore(row.line, meaning.reason)
        return
    amount = collector.amount(row, "amount")
    amount = -abs(amount) if row["paid_out"] else amount
    tax = collector.amount(row, "tax").copy_sign(amount)
    kind = meaning if isinstance(meaning, CashKind) else cash_kind(row["action"][:200], row["name"][:200], amount)
    if kind is CashKind.OTHER and meaning is None:
        raise unknown_kind(row["action"])
    collector.ignore(row.line, f"Cash only: {row['action'][:60]}.")
    if kind in (CashKind.DEPOSIT, CashKind.WITHDRAWAL):
        kind = transfer_kind(amount)
    movements = [(amount + tax, row["action"], kind), (-tax, "Tax withheld", CashKind.WITHHOLDING)] if kind else []
    for moved, label, as_kind in movements:
        collector.cash(
            row.line,
            when(row),
            moved,
            label,
            row["name"],
            kind=as_kind,
            symbol=row["symbol"].upper(),
            currency=row["currency"],
            account=row["account"],
        )
