import csv
import io
import re
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.histories import read
from tests.support.samples import SAMPLES, expected, figures, realized, sample, workbook
from tradecoach.statements import FORMATS, StatementError

TABLES = [path for path in SAMPLES if path.suffix == ".csv"]


def each(paths):
    return pytest.mark.parametrize("path", paths, ids=lambda path: path.name)


@each(SAMPLES)
def test_each_sample_gives_its_figures(path):
    assert figures(read(path.read_bytes())) == expected(path)


def test_every_format_has_a_sample():
    assert {expected(path)["format"] for path in SAMPLES} == set(FORMATS)


@each(TABLES)
def test_no_row_with_a_number_in_it_vanishes(path):
    statement = read(path.read_bytes())
    told = {row.line for row in [*statement.activities, *statement.ignored, *statement.problems]}
    reader, start = csv.reader(io.StringIO(path.read_text("utf-8-sig"))), 1
    for cells in reader:
        assert start in told or not any(re.fullmatch(r"\W*[\d.,]+\W*", cell) for cell in cells), cells
        start = reader.line_num + 1


def rewritten(text, cell=str, **dialect):
    out = io.StringIO()
    csv.writer(out, **dialect).writerows([cell(one) for one in row] for row in csv.reader(io.StringIO(text)))
    return out.getvalue()


def with_decimal_comma(cell):
    return cell.replace(",", "").replace(".", ",") if re.fullmatch(r"[-+($]*[\d,]*\.?\d+\)?", cell) else cell


def padded(rows, **dialect):
    rows, out = list(rows), io.StringIO()
    csv.writer(out, **dialect).writerows(row + [""] * (max(map(len, rows)) - len(row)) for row in rows)
    return out.getvalue()


def in_one_column(text):
    """As a spreadsheet that expects semicolons opens it."""
    return (line.split(";") for line in text.splitlines())


SAVES = {
    "windows": lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
    "old mac": lambda text: text.replace("\n", "\r").encode(),
    "no last newline": lambda text: text.rstrip("\n").encode(),
    "unicode text": lambda text: rewritten(text, delimiter="\t").encode("utf-16"),
    "all quoted": lambda text: rewritten(text, quoting=csv.QUOTE_ALL).encode(),
    "decimal commas": lambda text: rewritten(text, with_decimal_comma, delimiter=";").encode(),
    "padded rows": lambda text: padded(csv.reader(io.StringIO(text))).encode(),
    "one column": lambda text: padded(in_one_column(text), delimiter=";").encode(),
    "one quoted column": lambda text: padded(([line] for line in text.splitlines()), quoting=csv.QUOTE_ALL).encode(),
    "workbook of one column": lambda text: workbook(in_one_column(text)),
    "workbook": lambda text: workbook(csv.reader(io.StringIO(text))),
    "title rows": lambda text: f"My trades\n\n{text}\n\n".encode(),
}


@pytest.mark.parametrize("save", SAVES)
@each(TABLES)
def test_a_file_as_people_save_it_reads_like_the_clean_one(path, save):
    assert figures(read(SAVES[save](path.read_text("utf-8-sig")))) == expected(path)


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "empty"),
        (b"\xef\xbb\xbf \r\n", "empty"),
        (bytes(range(256)) * 4, "binary"),
        (b"\x89PNG\r\n", "binary image"),
        (b"Dear diary, today I traded.\n", "not recognised"),
        (b"time,symbol,side,quantity,price\n", "no trades"),
        (b"time,symbol,side,quantity\n2024-03-01,KO,buy,1\n", "price"),
        (b'<!DOCTYPE x [<!ENTITY a "aa">]><FlexQueryResponse>&a;</FlexQueryResponse>', "entities"),
        (b"x" * (50 * 2**20 + 1), "larger than 50 MB"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_an_unusable_file_gets_its_cause(data, cause):
    with pytest.raises(StatementError, match=cause):
        read(data)


@pytest.mark.parametrize(
    ("name", "after"),
    [
        ("thinkorswim.csv", b"SOLD -100 PEP @16"),
        ("thinkorswim.csv", b"59.50,59.50,MKT\n"),
        ("tastytrade.csv", b"Put 60.00 @ 0.80,8"),
        ("ibkr-activity-csv.csv", b"339.73,50,C;P\n"),
        ("ibkr-flex-xml.xml", b'tradePrice="12.4'),
        ("tradecoach-csv.csv", b"buy,2,1.7"),
    ],
)
def test_a_truncated_file_is_refused(name, after):
    data = sample(name)
    with pytest.raises(StatementError, match="truncated"):
        read(data[: data.index(after) + len(after)])


SCRAPS = [b"", b",", b'"', b"\n", b"-", b"0", b"NaN", b"1e999", b"9" * 30, b"/", b" ", b"<", b"\xff", b".", b"1e-20"]


@each(SAMPLES)
@given(st.lists(st.tuples(st.floats(0, 1), st.integers(0, 12), st.sampled_from(SCRAPS)), min_size=1, max_size=4))
def test_any_damage_gives_rows_or_a_clear_error(path, edits):
    data = path.read_bytes()
    for place, length, scrap in edits:
        at = int(place * len(data))
        data = data[:at] + scrap + data[at + length :]
    with suppress(StatementError):
        statement = read(data)
        assert all(row.quantity > 0 and row.price.is_finite() for row in statement.fills)
        assert "NaN" not in realized(statement).values()
