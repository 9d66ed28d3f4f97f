"""The rows that a derived table should have, and writing only those that it lacks."""

import marshal
from collections import defaultdict
from hashlib import blake2b
from itertools import count
from typing import Any

from . import bulk
from .models import Account
from .models.derived import Derived

Row = dict[str, Any]
_AT_ONCE = 500  # converted while they are still in the processor's cache


class Table:
    def __init__(self, model: type[Derived]) -> None:
        self.model = model
        self._rows: list[Row] = []
        self._columns: dict[str, list[Any]] = defaultdict(list)

    def add(self, row: Row) -> None:
        """Every row has the same keys, in the same order."""
        self._rows.append(row)
        if len(self._rows) == _AT_ONCE:
            self._convert()

    def column(self, name: str) -> list[Any]:
        """As it is stored."""
        self._convert()
        return self._columns.get(name, [])

    def _convert(self) -> None:
        if not self._rows:
            return
        values = zip(*map(dict.values, self._rows), strict=True)
        stored = bulk.as_stored(self.model, dict(zip(self._rows[0], values, strict=True)))
        # Version 2 of `marshal` writes equal values alike, whichever objects hold them.
        texts = [marshal.dumps(row, 2) for row in zip(*stored.values(), strict=True)]
        stored["digest"] = [blake2b(text, digest_size=12).hexdigest() for text in texts]
        for name, column in stored.items():
            self._columns[name] += column
        self._rows.clear()

    def replace(self, existing: dict[int, str], account: Account, currency: str) -> None:
        """`existing` has the digests, by id, of the stored rows that this table stands for."""
        places, kept = dict(zip(self.column("digest"), count())), set(existing.values())
        bulk.delete(self.model, [pk for pk, digest in existing.items() if digest not in places])
        new: bulk.Columns = dict(self._columns)
        if kept or len(places) < len(self.column("digest")):
            wanted = [at for digest, at in places.items() if digest not in kept]
            new = {name: [values[at] for at in wanted] for name, values in new.items()}
        bulk.insert(self.model, new, account_id=account.pk, currency=currency)
