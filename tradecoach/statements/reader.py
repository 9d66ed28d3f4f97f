"""Recognising a statement from its content, and handing it to its format."""

import re
from collections.abc import Callable, Iterable
from functools import cache, partial

from . import backtest_files, formats
from .collector import Collector, Format
from .files import archives, html_rows, one_column, workbooks
from .files.decoding import decode
from .files.pdf import tables as pdf_tables
from .files.pdf import text as pdf_text
from .files.table import CUT_SHORT, Table, column_name, tables
from .formats import any_table, own_csv
from .formats.metatrader import mt4, mt5
from .mapping import choosing
from .mapping.inference import Inference
from .mapping.sheet import UnmappedTable, describe, join_sheets
from .mapping.words import is_cost
from .model import MAX_BYTES, TOO_LARGE, Options, Question, Statement, StatementError, quoted
from .sheet import Sheet

_MODULES = sorted(formats.modules(), key=lambda module: (module is any_table, module is own_csv))
_BY_TITLE = sorted((module.FORMAT for module in _MODULES), key=lambda one: (not one.broker, one.title.casefold()))
FORMATS: dict[str, Format] = {layout.name: layout for layout in _BY_TITLE}
_TABLE_READERS = list(filter(None, map(formats.table_reader, _MODULES)))
_NO_TABLE = f"The PDF has no table of trades that we can read. {pdf_text.EXPORT}"


def read(data: bytes, options: Options | None = None) -> Statement:
    """Raises StatementError if the file is of no use as a whole. Single bad rows are in `problems`."""
    options = options or Options()
    if len(data) > MAX_BYTES:
        raise StatementError(TOO_LARGE)
    if archives.is_zip(data) or workbooks.is_xls(data):
        statement = _read_tables(_sheets(data), options)
    elif pdf_text.is_pdf(data):
        statement = _read_pdf(pdf_text.lines(data), options)
    else:
        statement = _read_text(decode(data), options)
    if statement.mapped and not statement.activities and (statement.problems or statement.ignored):
        reason = statement.problems[0].message if statement.problems else statement.ignored[-1].reason
        raise UnmappedTable(f"No row of the table could be read as a trade. {reason}", *statement.mapped[:2])
    if statement.problems and not statement.activities:
        line, message = statement.problems[0]
        raise StatementError(f"No trade in the file could be read. Line {line}: {message}")
    if statement.mapped and not statement.activities:
        raise StatementError("The table has a header, but no trades under it.")
    if not (statement.activities or statement.cancelled or (statement.cash and not options.needs_trades)):
        raise StatementError(f"The file reads as {statement.title}, but it has no trades in it.")
    return statement


def tables_in(data: bytes) -> list[Table]:
    """The tables of a file of no known format, before any is chosen or read."""
    if archives.is_zip(data) or workbooks.is_xls(data):
        return _sheets(data)
    return pdf_tables.tables(pdf_text.lines(data))[1] if pdf_text.is_pdf(data) else _text_tables(decode(data))


def _sheets(data: bytes) -> list[Table]:
    sheets = list(map(one_column.restored_sheet, join_sheets(workbooks.sheets(data))))
    for sheet in sheets:
        sheet.other_sheets = [other for other in sheets if other is not sheet]
    return sheets


def _read_text(text: str, options: Options) -> Statement:
    if not options.is_backtest:
        backtest_files.refuse_text(text)
    lines = cache(lambda: text.split("\n"))
    if fitting := [module for module in _MODULES if hasattr(module, "recognise_text") and module.recognise_text(text)]:
        _check_only_one(module.FORMAT for module in fitting)
        statement: Statement = fitting[0].read_text(text, options)
        statement.excerpt = statement.excerpt or (lambda line: "".join(lines()[line - 1 : line]))
        return statement
    return _read_tables(_text_tables(text), options)


def _text_tables(text: str) -> list[Table]:
    if html_rows.head(text).lines:  # often named .xls
        return [html_rows.whole(text)]
    text = one_column.restored_text(text)
    return list(tables(text)) or [Table(text, ",")]


def _read_pdf(lines: list[pdf_text.PrintedLine], options: Options) -> Statement:
    """MetaTrader's reports are read whole, with their summaries. Of any other PDF, one table is read."""
    whole, parts = pdf_tables.tables(lines)
    if not parts:
        raise StatementError(_NO_TABLE)
    try:
        table, read_table = _choose([whole] if mt4.recognise(whole) or mt5.recognise(whole) else parts, options)
    except Question:
        raise
    except StatementError:
        raise StatementError(_NO_TABLE) from None
    statement = read_table()
    pdf_tables.account_for_the_rest(statement, lines, table)
    return statement


def _read_tables(candidates: list[Table], options: Options) -> Statement:
    if not options.is_backtest:
        backtest_files.refuse_tables(candidates)
    return _choose(candidates, options)[1]()


def _choose(candidates: list[Table], options: Options) -> tuple[Table, Callable[[], Statement]]:
    """The table that holds the trades, and how to read it."""
    if fitting := [
        (reader, table)
        for reader in _TABLE_READERS
        for table in candidates
        if reader.recognise(table) and not _has_other_costs(table, reader.format)
    ]:
        _check_only_one(reader.format for reader, _ in fitting)
        reader, table = fitting[0]
        return table, partial(_read_as, reader.format, table, partial(reader.read, table), options)
    table, sheet = choosing.likeliest(candidates)
    return table, partial(_read_unknown, table, *choosing.settle(table, sheet, options))


def _check_only_one(fitting: Iterable[Format]) -> None:
    """Our own CSV takes the loosest headers, so it is last in line and gives way to any other."""
    titles = sorted({layout.title for layout in fitting if layout is not own_csv.FORMAT})
    if len(titles) > 1:
        raise StatementError(
            f"The file fits more than one format: {' and '.join(titles)}. If it joins exports, upload each by itself."
        )


def _has_other_costs(table: Table, layout: Format) -> bool:
    """Whether a column has costs that the format would leave out."""
    if layout.cost_columns is None or (sheet := describe(table)) is None:
        return False
    return any(
        is_cost(name)
        and not re.fullmatch(layout.cost_columns, column_name(name))
        and any(re.search("[1-9]", cell) for cell in sheet.words[at] or sheet.cells(at))
        for at, name in enumerate(sheet.names)
    )


def read_mapped(table: Table, sheet: Sheet, options: Options) -> Statement:
    return _read_unknown(table, *choosing.settle(table, sheet, options))


def _read_unknown(table: Table, found: Inference, options: Options) -> Statement:
    collect = partial(any_table.read_mapped, table, found.sample.sheet, found.reading)
    return choosing.confirm(found, _read_as(any_table.FORMAT, table, collect, options))


def _is_cut(table: Table, fault: str) -> bool:
    """A cut can damage only the last cell, so a fault that quotes a cell before it is a mistyped one."""
    *whole, last = table.lines[-1].cells
    return table.ends_mid_line and (quoted(last) in fault or not any(cell and quoted(cell) in fault for cell in whole))


def _read_as(layout: Format, table: Table, collect: Callable[[Collector], None], options: Options) -> Statement:
    table.check_quotes()
    collector = Collector(layout, options, table.cells, table.delimiter)
    collect(collector)
    statement = collector.finish()
    statement.excerpt = table.excerpt
    last = table.lines[-1]
    if (
        statement.activities
        and [problem.line for problem in statement.problems] == [last.number]
        and _is_cut(table, statement.problems[0].message)
    ):
        cause = f"its last line, {last.number}, is incomplete. {statement.problems[0].message[:-1]}"
        raise StatementError(CUT_SHORT.format(cause))
    return statement
