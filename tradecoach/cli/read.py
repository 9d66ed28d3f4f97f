"""`tradecoach read`: how a statement is read, row by row."""

import json
from argparse import Namespace
from collections import Counter
from dataclasses import asdict
from datetime import tzinfo
from typing import Any

from tradecoach.ledger.activity import SIDE_NAMES, Activity, Kind
from tradecoach.ledger.money import money_text, plain, total
from tradecoach.statements import Statement, reconciliation
from tradecoach.statements.mapping.answers import by_header

from .files import load_all, say, say_table


def run(options: Namespace) -> None:
    named = load_all([options.file], options)
    if options.json:
        print(json.dumps(_joined({name: _as_json(one, options.timezone) for name, one in named}), indent=1))
        return
    for name, statement in named:
        if len(named) > 1:
            say(name)
        _print(statement, options.timezone)


def _joined(files: dict[str, dict[str, Any]]) -> dict[str, Any]:
    """An archive's files in the shape of one, each row with its file."""
    first, *others = files.values()
    if not others:
        return first
    joined: dict[str, Any] = {}
    for key, value in first.items():
        if isinstance(value, list):
            joined[key] = [
                {"file": name, **row} if isinstance(row, dict) else row
                for name, one in files.items()
                for row in one[key]
            ]
        elif key == "mapping":
            joined[key] = next(filter(None, (one[key] for one in files.values())), None)
        else:
            joined[key] = ", ".join(dict.fromkeys(one[key] for one in files.values() if one[key])) or None
    return joined


def _time(activity: Activity, zone: tzinfo) -> str:
    return activity.day.isoformat() if activity.date_only else activity.time.astimezone(zone).isoformat()


def _row(activity: Activity, zone: tzinfo) -> dict[str, Any]:
    instrument = activity.instrument
    row = {
        "line": activity.line,
        "time": _time(activity, zone),
        "symbol": instrument.symbol,
        "underlying": instrument.underlying,
        "asset": instrument.asset,
        "side": SIDE_NAMES.get(activity.side),
        "quantity": plain(activity.quantity),
        "price": plain(activity.price),
        "multiplier": plain(instrument.multiplier),
        "commission": plain(activity.commission),
        "fees": plain(activity.fees),
        "currency": instrument.currency,
        "effect": activity.effect or None,
        "order_id": activity.order_id or None,
        "account": activity.account or None,
    }
    if activity.kind is not Kind.FILL:
        row["event"] = activity.kind
    if activity.target_quantity:
        row["new_symbol"] = (activity.target or instrument).symbol
        row["new_quantity"] = plain(activity.target_quantity)
    return row


def _as_json(statement: Statement, zone: tzinfo) -> dict[str, Any]:
    mapped = statement.mapped
    return {
        "format": statement.format,
        "timezone": statement.assumed_zone or None,
        "fills": [_row(fill, zone) for fill in statement.fills],
        "events": [_row(event, zone) for event in statement.events],
        "cash": [asdict(row) | {"day": row.day.isoformat(), "amount": plain(row.amount)} for row in statement.cash],
        "ignored": [row._asdict() for row in statement.ignored],
        "problems": [row._asdict() for row in statement.problems],
        "notices": [*statement.notices, *reconciliation.split_warnings(statement)],
        "proof": [check.as_json() for check in reconciliation.checks(statement)],
        "mapping": mapped and by_header(mapped.sheet, mapped.mapping) | {"verdict": mapped.verdict},
    }


def _print(statement: Statement, zone: tzinfo) -> None:
    rows = [
        [
            str(a.line),
            _time(a, zone),
            SIDE_NAMES[a.side] if a.kind is Kind.FILL else a.kind.replace("_", " "),
            statement.names.get(a.instrument.symbol, a.instrument.label),
            plain(a.quantity),
            plain(round(a.price, 8)),
            plain(round(a.cost, 8)),
        ]
        for a in statement.activities
    ]
    say_table([["Line", "Time", "What", "Instrument", "Quantity", "Price", "Costs"], *rows], left=4)
    say()
    say(
        f"{statement.title}: {len(statement.fills):,} fills, {len(statement.events):,} events, "
        f"{len(statement.ignored):,} rows ignored, {len(statement.problems):,} problems."
    )
    for kind, currency in sorted({(row.kind, row.currency) for row in statement.cash}):
        amount = total(row.amount for row in statement.cash if (row.kind, row.currency) == (kind, currency))
        say(f"{kind.label}: {money_text(amount, currency=currency)} {currency}")
    if mapped := statement.mapped:
        columns = by_header(mapped.sheet, mapped.mapping)["columns"]
        say(f"Columns: {', '.join(f'{field}={header}' for field, header in columns.items())}.")
        say(mapped.verdict)
    if statement.assumed_zone:
        say(f"Times without an offset were read as {statement.assumed_zone}.")
    for notice in (*statement.notices, *reconciliation.split_warnings(statement)):
        say(notice)
    for check in reconciliation.checks(statement):
        say(f"{check.title}: {check.agreed:,} agree with the file, {len(check.differences):,} differ.")
        for line, what, stated, ours, _ in check.differences:
            say(f"  {f'Line {line}: ' if line else ''}{what}: the file has {stated}, and we have {ours}.")
    reasons = Counter(row.reason.partition(" on line ")[0].rstrip(".") for row in statement.ignored)
    for reason, count in reasons.most_common():
        say(f"Ignored ({count:,}): {reason}.")
    for line, message in statement.problems:
        say(f"Problem on line {line}: {message}")
