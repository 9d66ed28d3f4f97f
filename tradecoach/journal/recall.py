"""What a process keeps of a large book from one scoring to the next."""

from collections.abc import Callable, Sequence
from itertools import filterfalse
from threading import Lock
from typing import Any, Generic, TypeVar, cast

from django.db.models import QuerySet

from . import bulk
from .models import Book

T = TypeVar("T")

_MOST_BOOKS = 2


class Kept:
    """One scoring has it at a time. It may be out of date, so whoever keeps something here checks it on each use."""

    def __init__(self) -> None:
        self._things: dict[Callable[[], object], object] = {}

    def of(self, make: Callable[[], T]) -> T:
        """What `make` gave at an earlier scoring, or else gives now."""
        if make not in self._things:
            self._things[make] = make()
        return cast(T, self._things[make])


_books: dict[int, Kept] = {}  # the latest scored last
_lock = Lock()


def take(book: Book) -> Kept:
    with _lock:
        return _books.pop(book.pk, None) or Kept()


def keep(book: Book, kept: Kept) -> None:
    with _lock:
        _books[book.pk] = kept
        for pk in list(_books)[:-_MOST_BOOKS]:
            del _books[pk]


class Reader(Generic[T]):
    """A derived row's digest covers all of its columns, so what was made of it once holds for good."""

    def __init__(self, names: Sequence[str], make: Callable[..., T]) -> None:
        self._names, self._make = names, make
        self._known: dict[str, T] = {}

    def read(self, rows: QuerySet[Any], just_written: dict[str, T]) -> list[T]:
        """`just_written` is by digest. Rows that were read before come first, in the order they had."""
        known = self._known
        if not known and not just_written:
            known |= self._convert(rows)
            return list(known.values())
        stored = bulk.select_lines(rows, "digest")
        new = set(filterfalse(known.__contains__, stored))
        if len(known) + len(new) != len(stored):
            for gone in known.keys() - stored:
                del known[gone]
        known |= {digest: made for digest, made in just_written.items() if digest in new}
        if unread := new.difference(just_written):
            known |= self._convert(rows if len(unread) > bulk.BATCH else rows.filter(digest__in=unread))
        return list(known.values())

    def _convert(self, rows: QuerySet[Any]) -> dict[str, T]:
        digests, *columns = bulk.select_columns(rows, "digest", *self._names)
        return dict(zip(digests, map(self._make, *columns), strict=True))
