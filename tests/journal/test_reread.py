"""A line that two uploads read differently never counts twice."""

import io

import openpyxl
import pytest

HEADER = "Trade Date,Stock,Name,Buy/Sell,Shares,Unit Price"
TRADE = ["03/04/2024,KO,COKE,Buy,10,60", "03/05/2024,KO,COKE,Sell,10,62"]
LATER = "03/14/2024,PEP,PEPSI,Buy,5,170"


def text(*lines):
    return "\n".join([HEADER, *lines, ""]).encode()


def workbook(*lines):
    book, saved = openpyxl.Workbook(), io.BytesIO()
    for line in (HEADER, *lines):
        book.active.append(line.split(","))
    book.save(saved)
    return saved.getvalue()


@pytest.mark.parametrize("file", [text, workbook])
def test_a_longer_export_that_shows_the_other_date_order_is_refused(trader, file):
    first = trader.confirm(trader.upload(file(*TRADE), name="first"), date_order="dmy")
    refused = trader.upload(file(LATER, *TRADE))
    assert refused["status"] == "failed"
    assert "line 3 of this file, from “first”" in refused["message"]
    assert "on 3 April 2024, and here as a buy of 10 KO at 60 USD on 4 March 2024" in refused["message"]
    trader.undo(first)
    assert trader.upload(file(LATER, *TRADE))["added"] == 3


def test_a_line_that_is_stored_under_another_symbol_is_refused(trader):
    trader.upload(text(LATER))
    trader.user.accounts.get().instruments.update(symbol="PEPSI", underlying="PEPSI")
    assert "a buy of 5 PEPSI at 170 USD" in trader.upload(text(*TRADE, LATER))["message"]


def test_equal_figures_on_other_lines_and_a_twin_are_new_fills(trader):
    trader.upload(text(LATER))
    assert trader.upload(text(LATER.replace("PEP,PEPSI", "KO,COKE")))["added"] == 1
    assert trader.upload(text(LATER, LATER))["added"] == 1
