"""An archive is a user's file like any other: every value in it is checked, and no id or key in it is trusted."""

import json
import zipfile
from collections import defaultdict
from collections.abc import Iterator
from datetime import date
from decimal import Decimal, InvalidOperation
from functools import partial
from itertools import groupby
from typing import Any

from django.core.exceptions import ValidationError
from django.core.files.base import ContentFile
from django.db import DataError, IntegrityError, models, transaction

from tradecoach.journal import books, rows
from tradecoach.journal.fingerprints import fingerprint
from tradecoach.journal.models import Account, DayNote, Import, Instrument, Screenshot, SourceRow
from tradecoach.journal.scopes import link
from tradecoach.ledger.activity import Activity, Kind, Precision
from tradecoach.ledger.notes import distinct
from tradecoach.statements import StatementError, archives
from tradecoach.statements.collector import LARGEST_AMOUNT
from tradecoach.statements.model import MAX_BYTES
from tradecoach.statements.times import FIRST_YEAR, LAST_YEAR
from tradecoach.users.models import User

from .parts import FORMAT, PARTS, Part

MOST_UNPACKED = 20 * MAX_BYTES
_DAMAGE = (
    ValidationError,
    KeyError,
    TypeError,
    ValueError,
    AttributeError,
    InvalidOperation,
    IntegrityError,
    DataError,
)
_PICTURES = ("image/png", "image/jpeg", "image/webp", "image/gif")
Record = dict[str, Any]


def restore(user: User, data: bytes) -> None:
    """All or nothing, into a user who has no accounts. Raises StatementError with the cause."""
    with archives.opened(data, MOST_UNPACKED) as archive:
        if "archive.json" not in archive.namelist():
            raise StatementError("This is not a TradeCoach archive. Statements are uploaded under Imports.")
        restoring = _Restoring(user, archive)
        try:
            with transaction.atomic():
                restoring.run()
        except _DAMAGE:
            restoring.discard_files()
            raise StatementError(f"The archive is damaged, in {restoring.place}. Nothing was restored.") from None


class _Restoring:
    def __init__(self, user: User, archive: zipfile.ZipFile) -> None:
        self.place = "archive.json"
        self._user, self._archive = user, archive
        self._made: dict[type[models.Model], dict[object, Any]] = defaultdict(dict)  # by the id in the archive
        self._keys: dict[str, str] = {}  # a row's key is made from its account's id, so each changes
        self._files: list[Any] = []

    def run(self) -> None:
        user = self._user
        if json.loads(self._archive.read("archive.json"))["format"] > FORMAT:
            raise StatementError("The archive is from a newer TradeCoach than this one.")
        books.lock_journal(user.pk)
        if user.accounts.exists() or user.books.exists():
            raise StatementError("An archive is restored only where there are no trading accounts yet.")
        for part in PARTS:
            if part.model is SourceRow:
                self._store_rows(part)
            else:
                for record in self._records(part):
                    self._store(part, record)
        for account in self._made[Account].values():
            link(account, {one.underlying for one in self._made[Instrument].values() if one.linked})
            books.rebuild_all(account)
        for book in user.books.all():
            books.changed(user.pk, book.kind, book.currency)

    def discard_files(self) -> None:
        for file in self._files:
            file.storage.delete(file.name)

    def _records(self, part: Part) -> Iterator[Record]:
        """A part that an older archive lacks is empty, and a field that it lacks takes its default."""
        self.place = name = f"{part.name}.jsonl"
        fields = {field.name: field for field in part.fields}
        if name in self._archive.namelist():
            with self._archive.open(name) as file:
                for line in iter(partial(file.readline, MAX_BYTES), b""):
                    yield {name: self._value(fields[name], value) for name, value in json.loads(line).items()}

    def _value(self, field: "models.Field[Any, Any]", value: Any) -> Any:
        if value is None or field.primary_key or isinstance(field, models.FileField | models.JSONField):
            return value
        if isinstance(field.related_model, type):
            return self._made[field.related_model][value]
        value = field.to_python(value)
        field.run_validators(value)
        if field.choices and value and value not in dict(field.flatchoices):
            raise ValueError(value)
        if isinstance(value, Decimal) and not (abs(value) < LARGEST_AMOUNT and value.adjusted() > -60):
            raise ValueError(value)
        if isinstance(value, date) and field.model is not DayNote and not FIRST_YEAR - 1 <= value.year <= LAST_YEAR + 1:
            raise ValueError(value)
        return value

    def _store(self, part: Part, record: Record) -> None:
        old = record.pop("id")
        files = {f.name: record.pop(f.name, "") for f in part.fields if isinstance(f, models.FileField)}
        if "anchor" in record:
            record["anchor"] = self._new_key(record["account"], record["anchor"])
        made = self._made[part.model][old] = part.model(
            **record, **({"user": self._user} if part.owner == "user" else {})
        )
        if isinstance(made, Instrument):
            made.as_ledger()  # it is stored with its first row
            return
        if isinstance(made, Screenshot) and made.content_type not in _PICTURES:
            raise ValueError(made.content_type)
        if isinstance(made, DayNote):  # beside what is already written for that day
            earlier = self._user.day_notes.filter(day=made.day)
            made.text = "\n\n".join(distinct([*earlier.values_list("text", flat=True), made.text]))
            earlier.delete()
        if isinstance(made, Import):
            for stored in made.summary.get("stored", []):
                stored["account"] = getattr(self._made[Account].get(stored["account"]), "pk", 0)
        for name, stored_as in files.items():
            if stored_as and f"files/{stored_as}" in self._archive.NameToInfo:
                getattr(made, name).save("", ContentFile(self._archive.read(f"files/{stored_as}")), save=False)
                self._files.append(getattr(made, name))
        if part.name == "answers":
            self._user.saved_answers.filter(topic=record["topic"], subject=record["subject"]).delete()
        made.save_base(raw=True)  # which keeps its timestamps

    def _new_key(self, account: Account, old: str) -> str:
        return self._keys.get(old) or fingerprint(f"{account.pk}|{old}")

    def _store_rows(self, part: Part) -> None:
        ledger = {id(one): one.as_ledger() for one in self._made[Instrument].values()}
        for (source, account, role), group in groupby(
            self._records(part), lambda row: (row.pop("source"), row["instrument"].account, row.pop("role"))
        ):
            activities, old_keys = [], []
            for row in group:
                del row["id"]
                old_keys.append(row.pop("key"))
                row |= {
                    "kind": Kind(row["kind"]),
                    "precision": Precision(row["precision"]),
                    "note": rows.note_from_json(row["note"]),
                }
                row |= {name: ledger.get(id(row[name])) for name in ("instrument", "target")}
                activities.append(Activity(**row))
            if role in (SourceRow.Role.VOID, SourceRow.Role.REPLACEMENT):  # these have the key of the row they override
                for activity, old in zip(activities, old_keys, strict=True):
                    activity.key = self._new_key(account, old)
            rows.store(source, account, activities, role)
            self._keys.update(zip(old_keys, (activity.key for activity in activities), strict=True))
