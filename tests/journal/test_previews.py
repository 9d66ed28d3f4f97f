import gzip
import json
from itertools import islice

from django.core.files.base import ContentFile

from benchmarks import history
from tests.support.histories import csv
from tradecoach.journal.models import Import

LONG = history.as_csv(islice(history.rows(), 1030))


def rows(trader, upload, query):
    page = trader.web.get(f"/imports/{upload['id']}/{query}").context["page"]
    return page.paginator.count, list(page)


def test_a_long_file_shows_the_same_rows_reviewed_or_not(trader):
    account = trader.account(timezone="Asia/Tokyo")
    reviewed, stored = trader.upload(LONG, account, confirm="false"), trader.upload(LONG, account)
    assert (reviewed["status"], stored["status"]) == ("review", "done")
    for page, first, last in ((1, 2, 51), (20, 952, 1001), (21, 1002, 1031)):
        count, found = rows(trader, reviewed, f"?page={page}")
        assert (count, found[0].line, found[-1].line) == (1030, first, last)
        assert rows(trader, stored, f"?page={page}") == (count, found)
    assert rows(trader, stored, "?rows=events") == (0, [])


def test_a_preview_in_gzip_opens_too(trader):
    upload = trader.upload(csv("2024-03-04 10:00:00,KO,buy,10,60.50"))
    before = rows(trader, upload, "")
    fills = [[2, "2024-03-04 10:00:00", "buy", "KO", "10", "60.50", "0", "USD", ""]]
    lines = "\n".join(map(json.dumps, [fills, [], [], []]))
    Import.objects.get().preview.save("", ContentFile(gzip.compress(lines.encode())))
    assert rows(trader, upload, "") == before
