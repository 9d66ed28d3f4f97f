"""Which of a date's numbers is its day, its month and its year."""

import pytest

from tests.support.histories import csv, read
from tests.support.samples import sample
from tradecoach.statements import Question


def statement(written, **options):
    return read(csv("\n".join(f"{day},KO,buy,1,60" for day in written.split())), **options)


def days(found):
    return " ".join(str(fill.day) for fill in found.fills)


def assumptions(found):
    return [notice for notice in found.notices if "two-digit year" in notice]


@pytest.mark.parametrize(
    ("written", "meant", "example"),
    [
        ("24-03-01 24-03-04 24-03-15", "2024-03-01 2024-03-04 2024-03-15", "“24-03-01” is 1 March 2024"),
        ("24/03/01 24/03/28 24/04/30", "2024-03-01 2024-03-28 2024-04-30", "“24/03/01” is 1 March 2024"),
        ("23.12.28 24.01.02 24.01.15", "2023-12-28 2024-01-02 2024-01-15", "“23.12.28” is 28 December 2023"),
        ("24-Mar-01 24-Mar-04 24-Mar-15", "2024-03-01 2024-03-04 2024-03-15", "“24-Mar-01” is 1 March 2024"),
        ("13-03-24 28-03-24", "2024-03-13 2024-03-28", "“13-03-24” is 13 March 2024"),
        ("13/03/24", "2024-03-13", "“13/03/24” is 13 March 2024"),
        ("28-Mar-24", "2024-03-28", "“28-Mar-24” is 28 March 2024"),
    ],
)
def test_the_place_of_a_two_digit_year_is_taken_from_the_whole_file_and_said(written, meant, example):
    found = statement(written)
    assert days(found) == meant
    assert assumptions(found) == [f"The dates have a two-digit year, and were read so that {example}."]


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        ("03/04/24 03/15/24", "2024-03-04 2024-03-15"),
        ("4/3/24 15/3/24", "2024-03-04 2024-03-15"),
        ("24/3/1 24/3/4 24/3/15", "2024-03-01 2024-03-04 2024-03-15"),
        ("99-12-30", "1999-12-30"),
        ("01/15/20 06/20/22 03/04/24 03/05/24 03/06/24", "2020-01-15 2022-06-20 2024-03-04 2024-03-05 2024-03-06"),
    ],
)
def test_dates_that_have_one_reading_need_no_notice(written, meant):
    found = statement(written)
    assert (days(found), assumptions(found)) == (meant, [])


@pytest.mark.parametrize(
    ("written", "year_first", "day_first"),
    [
        ("24-03-01", "2024-03-01", "2001-03-24"),
        ("24/03/01", "2024-03-01", "2001-03-24"),
        ("15-03-24", "2015-03-24", "2024-03-15"),
        ("24.03.23 24.03.24", "2024-03-23 2024-03-24", "2023-03-24 2024-03-24"),
    ],
)
def test_a_year_that_the_file_leaves_open_is_asked(written, year_first, day_first):
    with pytest.raises(Question, match="could begin or end with its year") as asked:
        statement(written)
    assert asked.value.topic == "date_order"
    assert days(statement(written, date_order="ymd")) == year_first
    assert days(statement(written, date_order="dmy")) == day_first


@pytest.mark.parametrize(("written", "answer"), [("03/04/2024", "ymd"), ("24-03-01", "mdy")])
def test_an_answer_that_the_dates_do_not_allow_settles_nothing(written, answer):
    with pytest.raises(Question):
        statement(written, date_order=answer)


def test_one_impossible_date_does_not_turn_the_others_round():
    found = statement("24-02-01 24-02-30 24-03-04 24-03-15 24-13-01")
    assert days(found) == "2024-02-01 2024-03-04 2024-03-15"
    assert [problem.line for problem in found.problems] == [3, 6]


def test_a_month_first_format_saved_again_with_the_year_first_reads_the_same():
    clean = saved = sample("thinkorswim.csv")
    for day in range(28, 0, -1):
        saved = saved.replace(b"3/%d/24" % day, b"24-03-%02d" % day)
    assert [fill.time for fill in read(saved).fills] == [fill.time for fill in read(clean).fills]
