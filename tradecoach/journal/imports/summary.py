"""What the review page says of a statement, as stored JSON."""

from collections import defaultdict
from dataclasses import asdict
from datetime import date
from decimal import Decimal
from typing import Any

from tradecoach.ledger import fifo
from tradecoach.ledger.activity import BUY, FILL, Activity, Kind
from tradecoach.ledger.cash import CashRow
from tradecoach.ledger.currencies import NATIONAL
from tradecoach.ledger.duplicates import already_known
from tradecoach.ledger.instruments import Asset
from tradecoach.ledger.money import plain
from tradecoach.statements import Statement, reconciliation

from ..models import Account, Import, OpenPosition
from ..rebuild import flat_days
from ..rebuild.run import history_from
from ..sources import scopes
from . import preview, targets

_MAX_LISTED = 200


def summarise(upload: Import, statement: Statement) -> dict[str, Any]:
    events = len(statement.events)
    counts = len(statement.activities) - events, events, len(statement.ignored), len(statement.problems)
    accounts, cash = statement.accounts, statement.cash_by_account
    upload.summary = summary = {
        "broker": statement.broker,
        "paper": statement.paper,
        "assumed_zone": statement.assumed_zone,
        "zone_is_open": statement.zone_is_open,
        "likely_zone": statement.likely_zone,
        "lacks_costs": any(row.lacks_costs for row in statement.activities[:1]),
        "notices": statement.notices[:_MAX_LISTED],
        "counts": dict(zip(preview.OUTCOMES, counts, strict=True)),
        "cash": len(statement.cash),
        "names": statement.names,
        "problems": [problem._asdict() for problem in statement.problems[:_MAX_LISTED]],
        "accounts": [
            _account(label, accounts.get(label, []), cash.get(label, []), statement.period_end)
            for label in {**accounts, **cash}
        ],
        "mapping": {},
    }
    if mapped := statement.mapped:
        sheet = mapped.sheet
        summary |= {"sheet": asdict(sheet), "mapping": {sheet.signature: mapped.mapping}, "verdict": mapped.verdict}
    history = list(statement.activities)
    for label, rows in accounts.items():
        if (account := targets.likely_account(upload, label)) and account.instruments.exists():
            history += _earlier(account, label, rows, statement)
    return summary | {
        "proof": [check.as_json(_MAX_LISTED) for check in reconciliation.checks(statement, history)],
        "splits": [
            {
                "account": label,
                "symbol": split.share.symbol,
                "currency": split.share.currency,
                "day": split.by.isoformat(),
            }
            | {"new": plain(split.new), "old": plain(split.old), "summary": split.summary, "sign": split.sign}
            for label, split in reconciliation.suspected_splits(statement, history)
        ][:_MAX_LISTED],
    }


def _earlier(account: Account, label: str, rows: list[Activity], statement: Statement) -> list[Activity]:
    """What the account held, or knew of, beside the file's rows, up to the file's end."""
    first, last = min(row.day for row in rows), max(statement.period_end or date.min, *(row.day for row in rows))
    touched = scopes.touched_by(rows)
    if statement.claims.holdings or statement.claims.lists_all_holdings:
        held = [(one.instrument.currency, one.instrument.underlying) for one in statement.claims.holdings]
        held += OpenPosition.objects.filter(account=account).values_list("currency", "underlying")
        touched = {**dict.fromkeys(map(scopes.Scope._make, held), first), **touched}
    known: list[Activity] = []
    for currency in {scope.currency for scope in touched}:
        since = {scope.underlying: day for scope, day in touched.items() if scope.currency == currency}
        known += history_from(account, currency, flat_days.starts(account, currency, since), last)[0].activities
    repeated = already_known(rows, known) if known else set()
    for row in known:
        row.account = label
    return [row for row in known if row not in repeated]


def _account(label: str, rows: list[Activity], cash: list[CashRow], period_end: date | None) -> dict[str, Any]:
    days, events = {row.day for row in rows} or {row.day for row in cash}, [row for row in rows if row.kind is not FILL]
    return {
        "label": label,
        "fills": len(rows) - len(events),
        "cash": len(cash),
        "first": min(days).isoformat(),
        "last": max(days).isoformat(),
        "currency": _likely_currency(rows),
        "lapsed": _lapsed(rows, events, max(*days, period_end or date.min)),
    }


def _likely_currency(rows: list[Activity]) -> str:
    """That of its shares, if they have only one. A future or a pair has its own, whatever the account's is."""
    currencies = {row.instrument.currency for row in rows if row.instrument.asset is Asset.SHARE}
    return currencies.pop() if len(currencies) == 1 and currencies <= NATIONAL else ""


def _lapsed(rows: list[Activity], events: list[Activity], today: date) -> list[dict[str, str]]:
    """Options still open after their expiry, in a file that lists no expiries."""
    if any(row.kind is Kind.EXPIRY for row in events):
        return []
    options = [row for row in rows if row.instrument.expiry and row.kind is FILL]
    net: dict[str, Decimal] = defaultdict(Decimal)
    for row in options:
        net[row.instrument.key] += row.quantity if row.side == BUY else -row.quantity
    left_open = [row for row in options if net[row.instrument.key]] if any(net.values()) else []
    ledger = fifo.build([*events, *left_open])
    return [
        {"key": held.instrument.key, "label": held.instrument.label, "quantity": plain(held.side * held.quantity)}
        for held in ledger.lapsed_options(today)[:_MAX_LISTED]
    ]
