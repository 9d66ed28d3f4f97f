"""Writing many rows, a column at a time. The ORM takes several times as long, cell by cell."""

import json
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from itertools import chain, islice, repeat
from operator import attrgetter, is_
from sqlite3 import SQLITE_LIMIT_VARIABLE_NUMBER, Connection
from typing import Any

import msgspec
from django.db import connection, models

from . import stamps
from .fields import ExactDecimalField

_ROWS_TO_A_STATEMENT = (400, 20, 1)  # few sizes, since SQLite keeps each statement that it has prepared

Columns = dict[str, Sequence[Any]]  # by attribute name, as `account_id`
Insert = Callable[[type[models.Model], Columns], None]


def columns_of(objects: Collection[object], names: Iterable[str]) -> Columns:
    return {name: list(map(attrgetter(name), objects)) for name in names}


def as_stored(model: type[models.Model], columns: Columns) -> Columns:
    """Plain text and numbers, which the database takes as they are. A time, a span or a flag cannot be null."""
    fields = {field.attname: field for field in model._meta.concrete_fields}
    return {name: _stored(fields[name], values) for name, values in columns.items()}


def _stored(field: "models.Field[Any, Any]", values: Sequence[Any]) -> Sequence[Any]:
    if len(values) > 1 and all(map(is_, values, repeat(values[0]))):
        return [*_stored(field, values[:1])] * len(values)
    if isinstance(field, models.DateTimeField):
        return stamps.all_in_utc(values)  # as Django writes it on SQLite, and as PostgreSQL reads it in UTC
    if isinstance(field, ExactDecimalField | models.DateField):
        texts: list[str | None] = msgspec.json.decode(msgspec.json.encode(values))  # what `str` gives
        return texts
    if isinstance(field, models.JSONField):
        return [None if value is None else json.dumps(value) for value in values]
    if isinstance(field, models.DurationField):
        counts = [(span.days * 86400 + span.seconds) * 1_000_000 + span.microseconds for span in values]
        return counts if connection.vendor == "sqlite" else [f"{count} microseconds" for count in counts]
    return list(bytes(values)) if isinstance(field, models.BooleanField) else values


def insert(model: type[models.Model], stored: Columns) -> None:
    """Call this in a transaction. `stored` is from `as_stored`."""
    table, columns = _named(model, stored)
    with connection.wrap_database_errors:
        if connection.vendor == "sqlite":
            _on_sqlite(connection.connection, table, columns)
        elif any(columns.values()):
            with connection.cursor() as cursor, cursor.copy(f"COPY {table} ({', '.join(columns)}) FROM STDIN") as copy:
                for row in zip(*columns.values(), strict=True):
                    copy.write_row(row)


def can_overlap() -> bool:
    return connection.vendor == "sqlite"


@contextmanager
def in_background(*, when: bool) -> Iterator[Insert]:
    """An `insert` that returns at once, so that the next rows are made while SQLite works on another core.

    The block must leave the database and the given columns alone. When it ends, all is written or it raises.
    """
    if not (when and can_overlap()):
        yield insert
        return
    database, thread = connection.connection, ThreadPoolExecutor(1, "inserts")
    latest: Future[None] | None = None

    def write(earlier: Future[None] | None, table: str, columns: Columns) -> None:
        if earlier:
            earlier.result()  # an error can end the transaction, and later rows would then be stored for good
        _on_sqlite(database, table, columns)

    def send(model: type[models.Model], stored: Columns) -> None:
        nonlocal latest
        latest = thread.submit(write, latest, *_named(model, stored))

    try:
        thread.submit(int).result()  # Ctrl-C while it starts would leave it running, so it starts with no rows
        yield send
        if latest:
            with connection.wrap_database_errors:
                latest.result()
    finally:
        thread.shutdown(cancel_futures=True)


def _named(model: type[models.Model], stored: Columns) -> tuple[str, Columns]:
    """The table and the columns, under their names in SQL."""
    names = {field.attname: str(field.column) for field in model._meta.concrete_fields}
    quote = connection.ops.quote_name
    return quote(model._meta.db_table), {quote(names[name]): values for name, values in stored.items()}


def _on_sqlite(database: Connection, table: str, columns: Columns) -> None:
    """Many rows to a statement. Binding is much of its time, so a column of one value is bound only once.

    `OR FAIL` leaves undoing a statement to the transaction, and spares it a journal of its own.
    """
    first, *others = columns
    left = len(columns[first])
    same = {name: columns[name][0] for name in others if left and _is_uniform(columns[name])}
    varying = {name: values for name, values in columns.items() if name not in same}
    head = f"INSERT OR FAIL INTO {table} ({', '.join([*same, *varying])}) SELECT {'?, ' * len(same)}*"
    row, cells = f"({', '.join('?' * len(varying))})", chain.from_iterable(zip(*varying.values(), strict=True))
    for size in _ROWS_TO_A_STATEMENT:
        size = min(size, database.getlimit(SQLITE_LIMIT_VARIABLE_NUMBER) // len(columns))
        statements, left = divmod(left, size)
        if statements:
            bound = ((*same.values(), *islice(cells, size * len(varying))) for _ in range(statements))
            database.executemany(f"{head} FROM (VALUES {', '.join([row] * size)})", bound)


def _is_uniform(values: Sequence[Any]) -> bool:
    return values[0] == values[-1] and values.count(values[0]) == len(values)
