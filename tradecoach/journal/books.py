"""Recording that a book changed, which sets its recompute going."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import date
from operator import attrgetter

from django.db import transaction
from django.db.models import F, QuerySet

from tradecoach.jobs.queue import enqueue
from tradecoach.ledger.activity import Activity
from tradecoach.users.models import User

from . import rows, scopes
from .models import Account, Book, Import, PendingRebuild
from .rows import MOST_UNDERLYINGS
from .scopes import Scope, Touched

RECOMPUTE = "recompute-book"
REBUILD = (
    "rebuild-book"  # the same work after a large import, on the queue of imports so that it delays no one's scores
)
_LARGE = 10_000


def lock_journal(user_id: int) -> None:
    """Make a user's writes take turns, until the transaction ends."""
    list(User.objects.select_for_update(no_key=True).filter(pk=user_id).values_list("pk"))


def of_user(user: User) -> QuerySet[Book]:
    """The books that have something in them, the one with the most closed trades first."""
    return user.books.filter(is_empty=False).order_by("-closed_trades", "pk")


def changed(user_id: int, kind: str, currency: str, job: str = RECOMPUTE, *, only_entries: bool = False) -> Book:
    """Call this in the transaction that made the change."""
    book, _ = Book.objects.get_or_create(user_id=user_id, kind=kind, currency=currency)
    raised = dict.fromkeys(["revision"] if only_entries else ["revision", "trades_revision"], F("revision") + 1)
    Book.objects.filter(pk=book.pk).update(**raised, failed=False, is_empty=False)
    enqueue(job, book.pk, lock=f"book:{book.pk}")
    return book


def rows_changed(account: Account, touched: Touched, *, is_large: bool = False) -> None:
    by_currency: dict[str, dict[str, date | None]] = defaultdict(dict)
    for (currency, underlying), since in touched.items():
        by_currency[currency][underlying] = since
    for currency, parts in sorted(by_currency.items()):
        book = changed(account.user_id, account.kind, currency, REBUILD if is_large else RECOMPUTE)
        PendingRebuild.objects.bulk_create(
            PendingRebuild(book=book, account=account, underlying=underlying, since=since)
            for underlying, since in (parts.items() if len(parts) <= MOST_UNDERLYINGS else [("", None)])
        )


def add_rows(source: Import, account: Account, activities: Sequence[Activity], role: str = "") -> None:
    rows.store(source, account, activities, role)
    scopes.note_links(source, account, activities)
    rows_changed(account, scopes.touched_by(activities), is_large=len(activities) > _LARGE)


@transaction.atomic
def save_account(account: Account) -> None:
    """Save an edited account. Its kind, zone, fees and place in the scores all change what its books show."""
    lock_journal(account.user_id)
    before = Account.objects.get(pk=account.pk)
    account.save()
    matters = attrgetter("kind", "timezone", "futures_day", "in_scores", "fee_schedule")
    if matters(before) != matters(account):
        currencies = sorted(set(account.instruments.values_list("currency", flat=True)))
        rows_changed(account, {Scope(currency, ""): None for currency in currencies})
        if before.kind != account.kind:
            for currency in currencies:
                changed(account.user_id, before.kind, currency)


@transaction.atomic
def delete_account(account: Account) -> None:
    lock_journal(account.user_id)
    for currency in sorted(set(account.instruments.values_list("currency", flat=True))):
        changed(account.user_id, account.kind, currency)
    account.delete()
