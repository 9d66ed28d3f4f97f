"""Finding a format's declared layouts in a file, which may have several tables, on one sheet or more."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise

from ...collector import Collector
from ...files.table import Line, Row, Table
from ...model import StatementError
from .base import Declared

_FIGURE = re.compile(r"\W{0,3}\d")
_FEWEST_HEADERS = 4


def recognise(layouts: Sequence[Declared], table: Table) -> bool:
    is_alone = not table.other_sheets
    return any((layout.has_trades or (layout.alone and is_alone)) and layout.header(table) for layout in layouts)


def read(layouts: Sequence[Declared], table: Table, collector: Collector) -> None:
    rows: dict[Declared, list[Row]] = defaultdict(list)
    sheets = _sheets(layouts, table)
    titles = "\n".join(_titles(layouts, sheet) for sheet in sheets)
    for sheet in sheets:
        for layout, header, part in _parts(layouts, sheet, collector):
            rows[layout] += layout.rows(part, header, titles, collector)
    if rows and all(layout.alone for layout in rows):
        raise StatementError(next(iter(rows)).alone)
    statement = collector.statement
    for layout in sorted(rows, key=layouts.index):
        collector.oldest_first |= layout.days_run_forwards
        layout.read(rows[layout], collector)
        statement.likely_zone = statement.likely_zone or layout.likely_zone
        if layout.notice:
            collector.notice(layout.notice)
        if layout.paper and statement.activities:
            statement.paper = all(re.match(layout.paper, row.account, re.IGNORECASE) for row in statement.activities)


def _titles(layouts: Sequence[Declared], table: Table) -> str:
    first = min(header.number for layout in layouts if (header := layout.header(table)))
    return "\n".join(" ".join(line.filled) for line in table.head if line.number < first)


def _sheets(layouts: Sequence[Declared], table: Table) -> list[Table]:
    """The table, and the other sheets of its workbook that have one of the layouts, numbered on from it."""
    sheets = [table]
    for other in table.other_sheets:
        if any(layout.header(other) for layout in layouts):
            last = sheets[-1].lines[-1].number
            sheets.append(Table.of([Line(last + line.number, line.cells) for line in other.lines]))
    if len(sheets) > 1:
        table.rivals = 0
    return sheets


def _parts(layouts: Sequence[Declared], table: Table, collector: Collector) -> Iterator[tuple[Declared, Line, Table]]:
    """Each table of a sheet: its layout, its header, and its lines from its title to the next table's."""
    lines, headers = table.lines, _headers(layouts, table.lines)
    starts = [0, *(at - (len(lines[at - 1].filled) == 1) for at, _ in headers[1:]), len(lines)]
    for (at, layout), (start, stop) in zip(headers, pairwise(starts), strict=True):
        if layout:
            yield layout, lines[at], table if len(headers) == 1 else table.part(start, stop)
            continue
        for line in lines[start:stop]:
            collector.ignore(line.number, "In a table that is not read.")
        if any(map(_has_figures, lines[at:stop])) and lines[start].filled != ["Summary"]:
            collector.notice(f"The table under the header on line {lines[at].number} is of a kind that is not read.")


def _headers(layouts: Sequence[Declared], lines: list[Line]) -> list[tuple[int, Declared | None]]:
    """Where each header is, and its layout if it has one."""
    found: list[tuple[int, Declared | None]] = []
    for at, line in enumerate(lines):
        previous, current = found[-1] if found else (0, None)
        if found and (_has_figures(line) or line.cells == lines[previous].cells):
            continue
        layout = next((layout for layout in layouts if layout.fits(line)), None)
        if layout or (found and (current is None or current.among_others) and len(line.filled) >= _FEWEST_HEADERS):
            found.append((at, layout))
    return found


def _has_figures(line: Line) -> bool:
    return any(map(_FIGURE.match, line.cells))
