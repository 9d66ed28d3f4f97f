"""Passing a large import's rows straight to its rebuild, when that runs in the same process.

Source rows never change, so this is only ever a saving: a rebuild that finds nothing here reads the database.
"""

from collections.abc import Sequence
from functools import partial
from threading import Timer
from typing import NamedTuple

from django.db import transaction

from tradecoach.ledger.activity import Activity

from .bulk import LARGE
from .models import Account, Import, SourceRow

_KEPT_SECONDS = 30


class Rows(NamedTuple):
    source: int
    activities: Sequence[Activity]


_waiting: dict[int, Rows] = {}  # by account


def offer(source: Import, account: Account, activities: Sequence[Activity]) -> None:
    """Call this in the transaction that stores them, and do not use them afterwards."""
    if len(activities) > LARGE:
        transaction.on_commit(partial(_keep, account.pk, Rows(source.pk, activities)))


def _keep(account: int, rows: Rows) -> None:
    for activity in rows.activities:
        activity.account = ""  # the file's name for it, which is not stored
    _waiting[account] = rows
    forget = Timer(_KEPT_SECONDS, _waiting.pop, (account, None))
    forget.daemon = True
    forget.start()


def take(account: Account) -> Rows | None:
    """None also if the import has been undone since."""
    rows = _waiting.pop(account.pk, None)
    return rows if rows and SourceRow.objects.filter(source=rows.source).exists() else None
