"""What an archive holds. Each part comes after those that it refers to."""

from typing import Any, NamedTuple

from django.db import models
from django.db.models import Q

from leaks.models import Finding
from tradecoach.journal import models as journal
from tradecoach.narration.models import Extraction, SourceLine

FORMAT = 1


class Part(NamedTuple):
    name: str
    model: type[models.Model]
    owner: str  # the lookup that leads to its user
    left_out: tuple[str, ...] = ()  # derived, or the installation's own
    only: Q = Q()

    @property
    def fields(self) -> list["models.Field[Any, Any]"]:
        return [field for field in self.model._meta.concrete_fields if field.name not in ("user", *self.left_out)]


_SCORED = ("revision", "scored_revision", "failed", "closed_trades", "typed_fills", "edited_fills", "deleted_fills")

PARTS = (
    Part("accounts", journal.Account, "user"),
    Part(
        "imports",
        journal.Import,
        "user",
        ("batch", "decision", "question", "answers"),
        Q(status="done") & ~Q(origin="batch"),
    ),
    Part("extractions", Extraction, "user", only=Q(imported__status="done")),
    Part("extracted_lines", SourceLine, "extraction__user", only=Q(extraction__imported__status="done")),
    Part("instruments", journal.Instrument, "account__user", ("last_day",)),
    Part("rows", journal.SourceRow, "source__user"),
    Part("entries", journal.Entry, "account__user", ("trade_key",)),
    Part("screenshots", journal.Screenshot, "account__user"),
    Part("day_notes", journal.DayNote, "user"),
    Part("answers", journal.SavedAnswer, "user"),
    Part("books", journal.Book, "user", (*_SCORED, "labels")),
    Part("findings", Finding, "book__user"),
)
