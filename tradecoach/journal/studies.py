"""What a page shows of a whole book, where that is too slow to work out with every score or while the page waits.

A small book's is worked out on the spot. A large book's is left to a worker, and holds until the book changes.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

from django.db import transaction
from django.http import HttpRequest

from tradecoach.jobs.queue import JobKind, Saving, enqueue, unfinished

from .books import lock_journal
from .models import Book, StoredStudy
from .pages import at_hand, redraw_after

Result = dict[str, Any]  # JSON. A change to its form needs a migration that deletes the stored ones.


@dataclass(frozen=True)
class Study:
    name: str
    compute: Callable[[Book], Result]
    small: int = 2000  # the most closed trades of a small book

    @property
    def job(self) -> JobKind:
        """Register it in the app's `tasks`, which is what a worker loads."""
        return JobKind(f"study-{self.name}", "imports", self._run, self._give_up)

    def of(self, request: HttpRequest, book: Book) -> Result | None:
        """For a large book, None until it is scored and a worker has done this, or if either gave up."""
        if book.closed_trades <= self.small:
            return at_hand(book, self.name, partial(self.compute, book))
        if found := self._current(book):
            result: Result | None = found.result
            return result
        if book.stale:
            request.META["progress"]["studying"] = not book.failed
            return None
        if not unfinished(self.job.name).filter(subject=book.pk).exists():
            with transaction.atomic():
                self.prepare(book)
        redraw_after(request, self.job.name)
        return None

    def ready(self, book: Book) -> Result | None:
        """For a page that would rather do the work itself than wait."""
        return found.result if (found := self._current(book)) else None

    def prepare(self, book: Book, *, at_leisure: bool = False) -> None:
        enqueue(self.job.name, book.pk, lock=f"{self.job.name}:{book.pk}", at_leisure=at_leisure)

    def _current(self, book: Book) -> StoredStudy | None:
        return book.studies.filter(name=self.name, revision=book.revision).first()

    def _run(self, book_id: int, saving: Saving) -> None:
        """The trades of a stale book may not yet be those of its revision."""
        book = Book.objects.filter(pk=book_id).first()
        if book and not book.stale and not self._current(book):
            result = self.compute(book)
            with saving():
                self._keep(book, result)

    def _give_up(self, book_id: int) -> None:
        if (book := Book.objects.filter(pk=book_id).first()) and not book.stale:
            self._keep(book, None)

    def _keep(self, book: Book, result: Result | None) -> None:
        lock_journal(book.user_id)
        if Book.objects.filter(pk=book.pk, revision=book.revision).exists():
            book.studies.update_or_create(name=self.name, defaults={"revision": book.revision, "result": result})
