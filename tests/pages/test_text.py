"""A formula, markup and template syntax in every field that a user writes, looked for on every route."""

import csv
import io
import json
import re
from html import unescape
from html.parser import HTMLParser

from django.urls import reverse

from leaks.detectors import DETECTORS
from tests.support import routes
from tests.support.routes import API_METHODS, address_of
from tests.support.things import statement, things_of
from tradecoach.jobs.models import Job
from tradecoach.users import services

# In capitals and short, to be a symbol too.
WORD = """=ZZ"' ZQ=1><ZZ>{{7}}{%IF%}%{Y}&Z"""
# Each of these must have shown it, or the sweep proves nothing.
SHOWN_ON = {
    "dashboard", "trades", "trade", "review", "positions", "loose_ends", "day", "analytics", "metric", "leak", "imports", "import",
    "undo_import", "settings", "edit_account", "tokens", "cohorts", "health_check", "health_history", "extractions",
    "connections", "export_trades", "export_fills", "admin:cohorts_membership_export", "admin:users_user_change",
    "admin:cohorts_cohort_invite", "admin:cohorts_cohort_delete", "admin:journal_import_changelist", "api-trade-list",
}  # fmt: skip


class Page(HTMLParser):
    """The texts that a browser would show or pass on, from HTML or SVG."""

    def __init__(self, markup):
        super().__init__()
        self.texts, self.in_json = [], False
        self.feed(markup)

    def handle_starttag(self, tag, attributes):
        assert tag != "zz"
        assert "zq" not in dict(attributes)
        self.in_json = ("type", "application/json") in attributes
        self.texts += [value for _, value in attributes if value]

    def handle_endtag(self, tag):
        self.in_json = False

    def handle_data(self, data):
        if not self.in_json:
            self.texts.append(data)
            return
        assert "<" not in data
        for label in strings(json.loads(data)):  # a chart's, which Plotly reads as markup once more
            assert "<zz" not in label.lower()
            self.texts.append(unescape(label))


def strings(value):
    if isinstance(value, str):
        return [value]
    parts = [*value, *value.values()] if isinstance(value, dict) else value if isinstance(value, list) else []
    return [text for part in parts for text in strings(part)]


def texts(reply):
    kind, content = reply["Content-Type"].partition(";")[0], reply.getvalue()
    assert reply["X-Content-Type-Options"] == "nosniff"
    for name, value in reply.headers.items():
        if "zz" in value.lower() and "zq" in value.lower():
            assert name == "Content-Disposition"
            assert re.fullmatch(r'attachment; filename="([^"\\]|\\.)*"', value)
    if kind in ("text/html", "image/svg+xml"):
        return Page(content.decode()).texts
    if kind == "text/csv":
        cells = [cell for row in csv.reader(io.StringIO(content.decode("utf-8-sig"))) for cell in row]
        assert [cell for cell in cells if cell.startswith("=")] == []
        return cells
    return strings(json.loads(content)) if kind == "application/json" else []


def shows(reply):
    """Whether it has the word. Wherever the word starts, all of it must follow, unless it is visibly cut short."""
    found = [rest for text in texts(reply) for rest in text.upper().split('=ZZ"')[1:]]
    for rest in found:
        assert rest.startswith(WORD[4:]) or ("…" in rest and WORD[4:].startswith(rest.partition("…")[0])), rest
    return bool(found)


def test_a_users_text_stays_text_on_every_route(trader, settings, mailoutbox):
    services.make_admin(trader.user)
    things = things_of(trader, trader, WORD, round_trips=24)
    shown = set()
    for name in routes.ROUTES.keys() - routes.SLOW:
        if "get" in API_METHODS.get(name, "get"):
            door = trader.api if name in API_METHODS else trader.web
            if shows(door.get(address_of(name, things), {"kind": "paper"} if name == "api-audit" else {})):
                shown.add(name)
    if any([shows(trader.web.get(reverse("leak", args=[name]))) for name in DETECTORS]):  # noqa: C419  (see them all)
        shown.add("leak")
    assert SHOWN_ON - shown == set()

    # What is echoed: filters, a refused form, a message, a review, and a file that cannot be read.
    for name in ("trades", "calendar", "analytics"):
        assert shows(trader.web.get(reverse(name), {"tag": WORD, "q": WORD, "weekday": WORD}))
    account, form = address_of("edit_account", things), {"name": WORD, "kind": "paper", "currency": "USD"}
    assert shows(trader.web.post(account, form | {"timezone": WORD}))
    Job.objects.all().delete()  # the extraction's, since no language model is set up
    for data in (statement(WORD, 25), f"{WORD},b,c,d,e\n{WORD},{WORD},1,2,3\n".encode()):
        page = trader.drop(data, f"{WORD}.csv")
        assert shows(trader.web.get(page))
    assert shows(trader.web.post(f"{page}undo/", follow=True))

    settings.EMAIL_URL = "smtp://set-up"  # the tests' own backend keeps the mail
    trader.send(address_of("admin:cohorts_cohort_invite", things), {"emails": "new@example.org"})
    (mail,) = mailoutbox
    assert (mail.message().get_content_type(), WORD in mail.body) == ("text/plain", True)
    assert "ZQ" not in str(mail.message().items())
