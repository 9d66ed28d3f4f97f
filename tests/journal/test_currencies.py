"""An account's currency: the one proposed for it, and a change between two uploads."""

import re

import pytest

from tests.support.histories import csv

BUY, SELL = "2024-03-04 10:00:00,KO,buy,10,60\n", "2024-03-05 11:00:00,KO,sell,10,61\n"


def change_to(trader, currency):
    form = {"name": "Main", "kind": "paper", "timezone": "UTC", "currency": currency, "in_scores": "on"}
    trader.send(f"/settings/accounts/{trader.user.accounts.get().pk}/", form)


def books(trader):
    return dict(trader.user.books.filter(is_empty=False).values_list("currency", "closed_trades"))


def test_known_fills_in_another_currency_are_refused_until_their_import_is_undone(trader):
    first = trader.upload(csv(BUY + SELL), name="march.csv")
    change_to(trader, "EUR")
    assert "Fills already imported stay in USD" in trader.page("/settings/")
    again = trader.upload(csv(BUY + SELL + "2024-03-06,PEP,buy,1,160"))
    assert (again["status"], books(trader)) == ("failed", {"USD": 1})
    assert "Main already has 2 of this file's fills in USD, from “march.csv”" in again["message"]
    trader.undo(first)
    assert trader.upload(csv(BUY + SELL))["added"] == 2
    assert books(trader) == {"EUR": 1}


def test_a_file_that_names_another_currency_for_known_fills_is_refused_too(trader):
    trader.upload(csv(BUY))
    assert (
        trader.upload(csv("2024-03-04,KO,buy,10,60,GBP", "time,symbol,side,quantity,price,currency"))["status"]
        == "failed"
    )


def test_a_file_that_names_its_currency_counts_once_whatever_the_accounts(trader):
    file = csv("2024-03-04,KO,buy,10,60,USD", "time,symbol,side,quantity,price,currency")
    trader.upload(file)
    change_to(trader, "EUR")
    assert trader.upload(file)["duplicates"] == 1


def test_a_sale_that_cannot_close_a_position_in_another_currency_is_mentioned(trader):
    trader.upload(csv(BUY + "2024-03-04,PEP,buy,1,160\n2024-03-05,PEP,sell,1,161"))
    change_to(trader, "EUR")
    later = trader.upload(csv(SELL + "2024-03-06,PEP,buy,1,160"))
    assert later["added"] == 2
    assert [notice[:42] for notice in later["notices"] if "USD" in notice] == [
        "KO is open in USD, and this file trades it"
    ]


@pytest.mark.parametrize(
    ("traded", "proposed"),
    [(["SAP,EUR"], "EUR"), (["SAP,EUR", "KO,GBP"], "USD"), (["KO,"], "USD"), (["/FDAXH25,"], "USD")],
)
def test_a_new_account_is_proposed_in_the_only_currency_of_its_shares(trader, traded, proposed):
    rows = "".join(f"2024-03-04 10:00:00,buy,10,60,{one}\n" for one in traded)
    address = trader.drop(f"time,side,quantity,price,symbol,currency\n{rows}".encode())
    assert re.search(r'name="a0-currency" value="(\w+)"', trader.web.get(address).text)[1] == proposed
