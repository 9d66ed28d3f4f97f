"""Writing and reading many rows, a column at a time. The ORM takes several times as long, cell by cell."""

import json
from collections.abc import Callable, Collection, Iterable, Sequence
from datetime import date, datetime, timedelta
from decimal import Decimal
from functools import cache
from itertools import chain, islice
from operator import attrgetter
from sqlite3 import SQLITE_LIMIT_VARIABLE_NUMBER
from typing import Any

import msgspec
from django.core.exceptions import EmptyResultSet
from django.db import connection, models
from django.db.backends.utils import CursorWrapper
from django.db.models import F

from . import stamps
from .fields import ExactDecimalField

BATCH = 5000
LARGE = 10_000  # rows of one import or rebuild
_ROWS_TO_A_STATEMENT = 400

Columns = dict[str, Sequence[Any]]  # by attribute name, as `account_id`
_Convert = Callable[[Any], Any]


def columns_of(objects: Collection[object], names: Iterable[str]) -> Columns:
    return {name: list(map(attrgetter(name), objects)) for name in names}


def _converted(convert: _Convert, values: Iterable[Any], *, null: bool) -> list[Any]:
    return [None if value is None else convert(value) for value in values] if null else list(map(convert, values))


def _as_texts(values: Sequence[Decimal | date | None]) -> list[str | None]:
    """What `str` gives, a column at a time."""
    texts: list[str | None] = msgspec.json.decode(msgspec.json.encode(values))
    return texts


def _stored(field: "models.Field[Any, Any]", values: Sequence[Any]) -> Sequence[Any]:
    if isinstance(field, models.DateTimeField):
        return stamps.all_in_utc(values)  # as Django writes it on SQLite, and as PostgreSQL reads it in UTC
    if isinstance(field, ExactDecimalField | models.DateField):
        return _as_texts(values)
    if isinstance(field, models.JSONField):
        return _converted(json.dumps, values, null=field.null)
    if isinstance(field, models.DurationField):
        counts = [(span.days * 86400 + span.seconds) * 1_000_000 + span.microseconds for span in values]
        return counts if connection.vendor == "sqlite" else [f"{count} microseconds" for count in counts]
    return list(bytes(values)) if isinstance(field, models.BooleanField) else values


def as_stored(model: type[models.Model], columns: Columns) -> Columns:
    """Plain text and numbers, which the database takes as they are. Only a date, a Decimal or JSON can be null."""
    fields = {field.attname: field for field in model._meta.concrete_fields}
    return {name: _stored(fields[name], values) for name, values in columns.items()}


def insert(model: type[models.Model], stored: Columns, **same: str | int) -> None:
    """Call this in a transaction. `stored` is from `as_stored`, and `same` has the columns that all rows share."""
    count = len(next(iter(stored.values()), ()))
    if not count:
        return
    stored = stored | {name: [value] * count for name, value in same.items()}
    names = {field.attname: str(field.column) for field in model._meta.concrete_fields}
    quote = connection.ops.quote_name
    table = f"{quote(model._meta.db_table)} ({', '.join(quote(names[name]) for name in stored)})"
    with connection.cursor() as cursor:
        if connection.vendor == "postgresql":
            with connection.wrap_database_errors, cursor.copy(f"COPY {table} FROM STDIN") as copy:
                for row in zip(*stored.values(), strict=True):
                    copy.write_row(row)
        else:
            _insert_on_sqlite(cursor, table, list(stored.values()))


def _insert_on_sqlite(cursor: CursorWrapper, table: str, columns: list[Sequence[Any]]) -> None:
    """Many rows to a statement. `OR FAIL` leaves undoing one to the transaction, and spares it a journal of its own."""
    marks, count = list(map(_mark, columns)), len(columns[0])
    bound = [values for mark, values in zip(marks, columns, strict=True) if mark == "%s"]
    cells = chain.from_iterable(zip(*bound, strict=True))
    most = min(_ROWS_TO_A_STATEMENT, connection.connection.getlimit(SQLITE_LIMIT_VARIABLE_NUMBER) // len(columns))
    for size, statements in ((most, count // most), (1, count % most)):
        if statements:
            sql = f"INSERT OR FAIL INTO {table} VALUES " + ", ".join([f"({', '.join(marks)})"] * size)
            cursor.executemany(sql, (tuple(islice(cells, size * len(bound))) for _ in range(statements)))  # type: ignore[arg-type]


def _mark(values: Sequence[Any]) -> str:
    """Binding is much of an insert's time. A column that is blank, or one whole number, goes into the SQL instead."""
    first = values[0]
    if (first in (None, "") or type(first) is int) and first == values[-1] and values.count(first) == len(values):
        return "NULL" if first is None else "''" if first == "" else str(first)
    return "%s"


def delete(model: type[models.Model], pks: list[int]) -> None:
    for start in range(0, len(pks), BATCH):
        model._default_manager.filter(pk__in=pks[start : start + BATCH]).delete()


def select(rows: "models.QuerySet[Any]", *names: str) -> list[tuple[Any, ...]]:
    """As `values_list`, for any field but a float or bytes."""
    return list(zip(*select_columns(rows, *names), strict=True))


def _inner(rows: "models.QuerySet[Any]", names: Sequence[str]) -> tuple[str, Any]:
    return rows.values(**{f"c{at}": F(name) for at, name in enumerate(names)}).query.sql_with_params()


def select_lines(rows: "models.QuerySet[Any]", name: str) -> list[str]:
    """Every line of a column of text."""
    try:
        sql, parameters = _inner(rows, [name])
    except EmptyResultSet:
        return []
    with connection.cursor() as cursor:
        cursor.execute(
            f"SELECT group_concat(c0, char(10)) FROM ({sql})" if connection.vendor == "sqlite" else sql, parameters
        )
        texts = [text for (text,) in cursor.fetchall() if text is not None]
    return "\n".join(texts).split("\n") if texts else []


def select_records(rows: "models.QuerySet[Any]", binary: str, text: str | None) -> tuple[bytes, list[str]]:
    """A column of bytes, joined end to end, and any column of text."""
    try:
        sql, parameters = _inner(rows, [binary, text] if text else [binary])
    except EmptyResultSet:
        return b"", []
    with connection.cursor() as cursor:
        if connection.vendor == "sqlite":
            joined = "group_concat(c1, char(0))" if text else "NULL"  # no stored text has a NUL
            cursor.execute(f"SELECT CAST(group_concat(c0, '') AS BLOB), {joined} FROM ({sql})", parameters)
            records, texts = cursor.fetchone()
            return records or b"", [] if texts is None else texts.split("\0")
        cursor.execute(sql, parameters)
        found = cursor.fetchall()
    return b"".join([row[0] for row in found]), [row[1] for row in found] if text else []


def select_columns(rows: "models.QuerySet[Any]", *names: str) -> list[Sequence[Any]]:
    """A name may also be that of an annotation that gives text or a whole number."""
    try:
        sql, parameters = _inner(rows, names)
    except EmptyResultSet:
        return [() for _ in names]
    with connection.cursor() as cursor:
        # SQLite gives a column as one text in half the time of its cells, and keeps the inner query's order.
        if connection.vendor == "sqlite":
            gathered = ", ".join(f"json_group_array(c{at})" for at in range(len(names)))
            cursor.execute(f"SELECT {gathered} FROM ({sql})", parameters)
            found: list[Sequence[Any]] = list(map(json.loads, cursor.fetchone()))
        else:
            cursor.execute(sql, parameters)
            found = list(zip(*cursor.fetchall(), strict=True)) or [() for _ in names]
    for at, name in enumerate(names):
        if name not in rows.query.annotations and (convert := _reader(field := rows.model._meta.get_field(name))):
            found[at] = _converted(convert, found[at], null=field.null)
    return found


def _reader(field: object) -> _Convert | None:
    if isinstance(field, models.JSONField):
        return json.loads
    if connection.vendor != "sqlite":
        return None
    if isinstance(field, ExactDecimalField):
        return Decimal
    if isinstance(field, models.BooleanField):
        return bool
    if isinstance(field, models.DateTimeField):
        return lambda text: datetime.fromisoformat(text + "Z")
    if isinstance(field, models.DateField):
        return cache(date.fromisoformat)
    return (lambda count: timedelta(0, 0, count)) if isinstance(field, models.DurationField) else None
