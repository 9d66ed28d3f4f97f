"""Reading a large book's derived rows again without converting those that have not changed."""

from collections.abc import Callable, Sequence
from threading import Lock
from typing import Any, Generic, TypeVar

from django.db.models import QuerySet

from tradecoach import memory

from . import bulk
from .models import Book

T = TypeVar("T")

_MOST_BOOKS = 2


class Reader(Generic[T]):
    """A derived row's digest covers all of its columns, so what was made of it once holds for good."""

    def __init__(self, names: Sequence[str], make: Callable[..., T]) -> None:
        self._names, self._make = names, make
        self._books: dict[int, dict[str, T]] = {}  # the latest read last
        self._lock = Lock()

    def read(self, book: Book, rows: QuerySet[Any], just_written: dict[str, T]) -> list[T]:
        """`just_written` is by digest."""
        with self._lock:
            known = self._books.pop(book.pk, {})
        known |= just_written
        ids, digests = bulk.select_columns(rows, "id", "digest") if known else ((), ())
        new = [pk for pk, digest in zip(ids, digests, strict=True) if digest not in known]
        if not known or len(new) > bulk.BATCH:
            known = self._convert(rows)
        else:
            for gone in known.keys() - digests:
                del known[gone]
            known |= self._convert(rows.model._default_manager.filter(pk__in=new))
        if len(known) >= memory.WORTH_KEEPING:
            with self._lock:
                self._books = dict([*self._books.items(), (book.pk, known)][-_MOST_BOOKS:])
        return list(known.values())

    def _convert(self, rows: QuerySet[Any]) -> dict[str, T]:
        digests, *columns = bulk.select_columns(rows, "digest", *self._names)
        return dict(zip(digests, map(self._make, *columns), strict=True))
