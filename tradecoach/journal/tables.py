"""The rows that a derived table should have, and writing only those that it lacks."""

from collections import defaultdict
from collections.abc import Iterable
from itertools import count
from typing import Any

from msgspec import msgpack

from . import bulk, fingerprints, inserts
from .models import Account
from .models.derived import Derived

Row = dict[str, Any]


class Table:
    """Rows are added and written, in any number of turns. Those that were stored but not added are then deleted."""

    def __init__(self, model: type[Derived], account: Account, currency: str) -> None:
        self._model, self._shared = model, {"account_id": account.pk, "currency": currency}
        self._unwritten: dict[str, list[Any]] = defaultdict(list)
        self._added: set[str] = set()
        self._earlier: dict[int, str] = {}
        self._stored: set[str] = set()

    def add(self, columns: inserts.Columns) -> list[str]:
        """Gives the rows' digests, which depend on the order of the columns. Every call has the same ones."""
        stored = inserts.as_stored(self._model, columns)
        rows = zip(*stored.values(), strict=True)
        stored["digest"] = digests = [fingerprints.of_bytes(msgpack.encode(row)) for row in rows]
        for name, column in stored.items():
            self._unwritten[name] += column
        return digests

    def add_rows(self, rows: Iterable[Row]) -> None:
        if every := list(rows):
            self.add({name: [row[name] for row in every] for name in every[0]})

    def stand_for(self, earlier: dict[int, str]) -> None:
        """Before any writing: the digests, by id, of the stored rows that this table replaces."""
        self._earlier, self._stored = earlier, set(earlier.values())

    def write(self, insert: inserts.Insert) -> None:
        columns, self._unwritten = self._unwritten, defaultdict(list)
        digests = columns.get("digest", [])
        new = {digest: at for digest, at in zip(digests, count()) if digest not in self._stored}
        self._added.update(digests)
        self._stored.update(new)
        if len(new) < len(digests):
            columns = {name: [values[at] for at in new.values()] for name, values in columns.items()}
        if new:
            insert(self._model, {**columns, **{name: [value] * len(new) for name, value in self._shared.items()}})

    def delete_others(self) -> None:
        bulk.delete(self._model, [pk for pk, digest in self._earlier.items() if digest not in self._added])
