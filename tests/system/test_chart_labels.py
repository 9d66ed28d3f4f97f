import pytest
from playwright.sync_api import expect

from tests.support.browser import confirm, drop, sign_up
from tests.support.histories import csv

# Plotly reads tags and entities in any label, and fills in %{…} in its templates.
WORD = "<b>b</b><a href='/'>a</a><br>&lt;%{y}$x$"


@pytest.mark.parametrize("site", ["embedded"], indirect=True)
def test_plotly_shows_a_traders_words_as_text(page):
    sign_up(page, "charts@example.org")
    rows = f"2024-03-04,KO,buy,1,60,{WORD}\n2024-03-05,KO,sell,1,61"
    drop(page, csv(rows, "time,symbol,side,quantity,price,strategy"))
    confirm(page)
    page.goto("/readiness/strategy_concentration/")
    expect(page.locator(".chart .xtick text")).to_have_text([WORD])
    page.locator(".chart .barlayer .point").hover(force=True)
    expect(page.locator(".chart .hovertext .line").first).to_have_text(WORD)
