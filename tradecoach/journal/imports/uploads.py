"""Moving an import between its states."""

from collections.abc import Iterable
from dataclasses import replace
from datetime import date
from decimal import Decimal
from functools import partial
from typing import Any, NotRequired, TypedDict
from zoneinfo import ZoneInfo

from django.db import transaction
from django.db.models.signals import post_delete
from django.dispatch import receiver

from tradecoach import statements
from tradecoach.jobs.queue import enqueue

from ..models import Import, ImportStatus

READ, STORE = "read-import", "store-import"


class Target(TypedDict, total=False):
    """Where one of a file's accounts goes: an account's `id`, or the fields of a new one."""

    id: int
    name: str
    kind: str
    timezone: str
    currency: str


class Decision(TypedDict):
    accounts: dict[str, Target]  # by the name that the file gives each
    expire: NotRequired[list[list[str]]]  # that name and an option's key, for each option to close as expired
    splits: NotRequired[list[dict[str, str]]]  # those of the summary's suspected splits that are to be applied
    file_zone: NotRequired[str]  # of the file's times, where that is not the account's
    rest_too: NotRequired[bool]  # the batch's other files of the same accounts follow unreviewed


def answer(upload: Import, answers: dict[str, Any], *, skip_review: bool = False) -> None:
    """Settle an open question. The file is read again, or, if it was asked after the review, stored.

    A multiplier, a mapping or a second account is settled for all the files of its batch that ask the same.
    """
    others: Iterable[Import] = ()
    if upload.batch and upload.question and upload.question["topic"] in ("multiplier", "mapping", "second_account"):
        others = [one for one in upload.batch.parts.exclude(pk=upload.pk) if one.question == upload.question]
    for one in (upload, *others):
        kept = {name: one.answers.get(name, {}) | answers.get(name, {}) for name in ("multipliers", "mappings")}
        _resume(one, STORE if one.decision else READ, answers=one.answers | answers | kept, skip_review=skip_review)


def reopen_mapping(upload: Import) -> None:
    """Back from the review to the columns."""
    question = {"topic": "mapping", "subject": next(iter(upload.summary["mapping"]))}
    Import.objects.filter(pk=upload.pk, status=ImportStatus.REVIEW, decision__isnull=True).update(question=question)


def confirm(upload: Import, decision: Decision) -> None:
    _resume(upload, STORE, decision=decision)


@transaction.atomic
def _resume(upload: Import, job: str, **changes: Any) -> None:
    """Only once, though the form may be sent from two tabs."""
    waiting = Import.objects.filter(pk=upload.pk, status=ImportStatus.REVIEW)
    if waiting.update(status=ImportStatus.QUEUED, progress=0, question=None, message="", **changes):
        start(job, upload)
    upload.refresh_from_db()


def store_again(upload: Import) -> None:
    """For an import whose rows were taken back."""
    counts = dict.fromkeys(("added", "duplicates", "events_added", "progress"), 0)
    Import.objects.filter(pk=upload.pk).update(status=ImportStatus.QUEUED, **counts)
    start(STORE, upload)


def start(job: str, upload: Import) -> None:
    # One at a time for a user, so that each import sees the rows of those before it.
    enqueue(job, upload.pk, lock=f"imports:{upload.user_id}")


def begin(import_id: int) -> Import | None:
    """The import, marked as running, unless it has been discarded or dealt with."""
    busy = Import.objects.filter(pk=import_id, status__in=Import.BUSY)
    return busy.select_related("account").first() if busy.update(status=ImportStatus.RUNNING) else None


def report_progress(upload: Import, percent: float) -> None:
    Import.objects.filter(pk=upload.pk).update(progress=int(percent))


def options_for(upload: Import, zone: str, currency: str) -> statements.Options:
    answers = upload.answers
    file_zone = (upload.decision or {}).get("file_zone") or answers.get("file_zone")
    return statements.Options(
        zone=ZoneInfo(file_zone or zone),
        overrules_format=bool(file_zone),
        currency=currency,
        needs_trades=False,
        date_order=answers.get("date_order", ""),
        decimal=answers.get("decimal", ""),
        short_sales=answers.get("short_sales", ""),
        day=date.fromisoformat(answers["day"]) if "day" in answers else None,
        multipliers={root: Decimal(size) for root, size in answers.get("multipliers", {}).items()},
        mappings=answers.get("mappings", {}),
    )


def parse(upload: Import, zone: str, currency: str) -> statements.Statement:
    """Reading is about the first half of either job."""
    data = contents(upload)
    lines = max(data.count(b"\n"), len(data) // 200, 1)
    options = replace(
        options_for(upload, zone, currency), progress=lambda rows: report_progress(upload, 50 * min(rows / lines, 1))
    )
    return statements.read(data, options)


def contents(upload: Import) -> bytes:
    with upload.file.storage.open(str(upload.file.name)) as file:
        data: bytes = file.read()
    return data


def ask(upload: Import, message: str, topic: str, subject: str = "") -> None:
    question = {"topic": topic, "subject": subject}
    Import.objects.filter(pk=upload.pk).update(
        status=ImportStatus.REVIEW, message=message, question=question, summary=upload.summary
    )


def fail(upload: Import, message: str) -> None:
    """Nothing of a failed import is kept but its name and the reason."""
    Import.objects.filter(pk=upload.pk).update(status=ImportStatus.FAILED, message=message, file="", preview="")
    _delete_files(Import, upload)


def give_up(import_id: int) -> None:
    if upload := Import.objects.filter(pk=import_id, status__in=Import.BUSY).first():
        fail(upload, "Something went wrong on our side, and nothing was imported. Please upload the file again.")


@receiver(post_delete, sender=Import)
def _delete_files(sender: type[Import], instance: Import, **kwargs: Any) -> None:
    for file in (instance.file, instance.preview):
        if file.name:
            transaction.on_commit(partial(file.storage.delete, file.name))


def as_answers(topic: str, subject: str, reply: str) -> dict[str, Any]:
    """The reply to a question, as an import stores it."""
    return {"multipliers": {subject: reply}} if topic == "multiplier" else {topic: reply}
