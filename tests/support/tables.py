"""Reading a table as one of no known format."""

import pytest

from tradecoach.statements import Options, reader
from tradecoach.statements.files.decoding import decode
from tradecoach.statements.files.table import tables
from tradecoach.statements.mapping import choosing
from tradecoach.statements.mapping.sheet import UnmappedTable

from .histories import text


def infer(table, **options):
    """No format is asked whether it knows the table."""
    return reader.read_mapped(*choosing.likeliest(list(tables(decode(text(table))))), Options(**options))


def asked(table, **options):
    with pytest.raises(UnmappedTable) as question:
        infer(table, **options)
    return question.value
