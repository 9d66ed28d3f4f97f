from typing import Any

from django.db import models
from django.db.backends.base.schema import BaseDatabaseSchemaEditor
from django.db.backends.ddl_references import Statement


class CoveringIndex(models.Index):
    """On SQLite it also holds the columns to `cover`, which spares a pass over a whole book from reading its wide rows.

    PostgreSQL goes without them: it is quick enough, and limits the length of an index's entries.
    """

    def __init__(self, *, fields: list[str], cover: list[str], name: str) -> None:
        super().__init__(fields=fields, name=name)
        self.cover = cover

    def create_sql(
        self, model: type[models.Model], schema_editor: BaseDatabaseSchemaEditor, using: str = "", **kwargs: Any
    ) -> Statement:
        fields = [*self.fields, *(self.cover if schema_editor.connection.vendor == "sqlite" else ())]
        return models.Index(fields=fields, name=self.name).create_sql(model, schema_editor, using, **kwargs)

    def deconstruct(self) -> tuple[str, tuple[Any, ...], dict[str, Any]]:
        path, arguments, options = super().deconstruct()
        return path, tuple(arguments), options | {"cover": self.cover}
