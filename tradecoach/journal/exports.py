"""Trades and fills as the rows of a CSV file."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from decimal import Decimal

from django.db.models import QuerySet

from tradecoach.ledger.activity import FILL, SIDE_NAMES, Activity, Kind, chronological
from tradecoach.ledger.instruments import Asset
from tradecoach.ledger.money import cents, plain
from tradecoach.ledger.notes import Note

from . import entries, history, plans, rows, scopes
from .models import Account, Entry, Trade

Row = Sequence[object]

_NOTE = ("strategy", "emotion", "tags", "note")
_TRADE = (
    "id", "account", "symbol", "trade", "asset", "side", "status", "opened", "closed", "trading_day", "hold_seconds",
    "currency", "gross", "costs", "pnl", *_NOTE, *plans.Plan._fields,
)  # fmt: skip
_FILL = (
    "time", "symbol", "asset", "currency", "multiplier", "side", "effect", "quantity", "price", "commission", "fees",
    "order_id", "account", "event", *_NOTE,
)  # fmt: skip


def _number(value: Decimal | None) -> Decimal | str:
    return "" if value is None else Decimal(plain(value))


def _note(note: Note | None) -> Row:
    return (note.strategy, note.emotion, ";".join(note.tags), note.text) if note else ("",) * len(_NOTE)


def of_trades(trades: QuerySet[Trade], accounts: Sequence[Account]) -> Iterator[Row]:
    yield _TRADE
    owners, stored = {account.pk: account for account in accounts}, defaultdict(list)
    for entry in Entry.objects.filter(account__in=accounts):
        stored[entry.trade_key].append(entry)
    written = entries.written_notes(entry for several in stored.values() for entry in several)
    for t in trades.defer("step_text", "row_keys", "words").iterator():
        account, closed = owners[t.account_id], t.status != Trade.Status.OPEN
        note = entries.effective(written, t.key, t.imported_note) or Note()
        opened, ended = (
            day.isoformat() if t.date_only else f"{time.astimezone(account.zone):%Y-%m-%d %H:%M:%S}"
            for day, time in ((t.opened_day, t.opened_at), (t.day, t.closed_at))
        )
        yield (
            *(t.key, account.name, t.underlying, t.title, t.asset, "long" if t.side > 0 else "short", t.status),
            *(opened, ended if closed else "", t.day.isoformat()),
            int(t.hold.total_seconds()) if closed and not t.date_only else "",
            *(t.currency, cents(t.gross), cents(t.costs), cents(t.pnl)),
            *_note(note._replace(strategy=t.option_strategy or note.strategy)),
            *map(_number, plans.first(stored.get(t.key, []))),
        )


def of_fills(accounts: Sequence[Account], currency: str) -> Iterator[Row]:
    """Our own CSV: each fill once, as edited, with each trade's entry on its first row.

    What that format has no word for keeps its own event name or column, so that an import reports it.
    """
    histories = {a: _history(a, currency) for a in accounts}
    every = [row for activities in histories.values() for row in activities]
    extras = [name for name in ("position_id", "rate") if any(getattr(row, name) for row in every)]
    yield (*_FILL, *extras)
    names = Counter(account.name for account in accounts)
    for account, activities in histories.items():
        name = account.name if names[account.name] == 1 else f"{account.name} ({account.pk})"
        notes, zone = _notes(account, currency, activities), account.zone
        for row in activities:
            held, is_split = row.instrument, row.kind is Kind.SPLIT
            yield (
                row.day.isoformat() if row.date_only else row.time.astimezone(zone).isoformat(),
                *(held.symbol, held.asset.value, held.currency, _number(held.multiplier)),
                *(SIDE_NAMES.get(row.side, ""), row.effect),
                _number(round(row.target_quantity / row.quantity, 12) if is_split else row.quantity),
                _number(row.price),
                *("" if row.lacks_costs and not row.cost else _number(cost) for cost in (row.commission, row.fees)),
                *(row.order_id, name, "" if row.kind is FILL else row.kind.value),
                *_note(notes.get(row.key, row.note)),
                *(getattr(row, extra) or "" for extra in extras),
            )


def _history(account: Account, currency: str) -> list[Activity]:
    """In our own CSV an assignment implies its shares, so a listed delivery gives it its costs and goes."""
    activities = sorted(history.resolve(account, rows.load(account, currency)).activities, key=chronological)
    causes = defaultdict(list)
    for at, row in enumerate(activities):
        if row.kind in (Kind.ASSIGNMENT, Kind.EXERCISE) and row.instrument.asset is Asset.OPTION:
            causes[row.instrument.underlying, row.instrument.strike].append(at)
    implied = set()
    for row in [row for row in activities if row.kind is Kind.DELIVERY]:
        for at in causes[row.instrument.underlying, row.price]:
            if abs((cause := activities[at]).day - row.day) <= scopes.REACH:
                activities[at] = replace(
                    cause, commission=cause.commission + row.commission, fees=cause.fees + row.fees
                )
                implied.add(row)
                break
    return [row for row in activities if row not in implied]


def _notes(account: Account, currency: str, activities: list[Activity]) -> dict[str, Note | None]:
    """By row key, for the trades whose entry overrides what their rows carry."""
    written = entries.written_notes(account.entries.all())
    place = {row.key: at for at, row in enumerate(activities)}
    trades = Trade.objects.filter(account=account, currency=currency, key__in=account.entries.values("trade_key"))
    notes: dict[str, Note | None] = {}
    for key, row_keys in trades.values_list("key", "row_keys"):
        own = sorted(place.keys() & row_keys.split(), key=place.__getitem__)
        notes |= dict.fromkeys(own) | dict.fromkeys(own[:1], written.get(key))
    return notes
