"""The rows that a derived table should have, and writing only those that it lacks."""

from collections import defaultdict
from collections.abc import Iterable
from hashlib import blake2b
from itertools import count
from typing import Any

from msgspec import msgpack

from . import bulk
from .models import Account
from .models.derived import Derived

Row = dict[str, Any]


class Table:
    def __init__(self, model: type[Derived]) -> None:
        self.model = model
        self.columns: dict[str, list[Any]] = defaultdict(list)  # as they are stored

    def add(self, columns: bulk.Columns) -> None:
        """Every call has the same names, in the same order."""
        stored = bulk.as_stored(self.model, columns)
        texts = map(msgpack.encode, zip(*stored.values(), strict=True))
        stored["digest"] = [blake2b(text, digest_size=12).hexdigest() for text in texts]
        for name, column in stored.items():
            self.columns[name] += column

    def add_rows(self, rows: Iterable[Row]) -> None:
        if every := list(rows):
            self.add({name: [row[name] for row in every] for name in every[0]})

    def replace(self, existing: dict[int, str], account: Account, currency: str) -> None:
        """`existing` has the digests, by id, of the stored rows that this table stands for."""
        places, kept = dict(zip(self.columns["digest"], count())), set(existing.values())
        bulk.delete(self.model, [pk for pk, digest in existing.items() if digest not in places])
        new: bulk.Columns = dict(self.columns)
        if kept or len(places) < len(self.columns["digest"]):
            wanted = [at for digest, at in places.items() if digest not in kept]
            new = {name: [values[at] for at in wanted] for name, values in new.items()}
        bulk.insert(self.model, new, account_id=account.pk, currency=currency)
