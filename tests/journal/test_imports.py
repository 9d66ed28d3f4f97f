import pytest
from django.core.files.storage import default_storage
from django.core.files.uploadedfile import SimpleUploadedFile

from tests.support.histories import EXAMPLE, EXAMPLE_AUDIT, assert_agrees, audit_of, csv
from tests.support.samples import SAMPLES, expected, sample
from tests.support.trader import attempt, work
from tradecoach.jobs import runner
from tradecoach.jobs.models import Job
from tradecoach.journal import books
from tradecoach.journal.models import Import, SourceRow

BUY, SELL = "2024-03-01 10:00:07,KO,buy,10,60\n", "2024-03-01 11:31:09,KO,sell,10,61\n"


def test_the_api_gives_the_audit_of_the_command_line(trader):
    upload = trader.upload(EXAMPLE.read_bytes())
    assert (upload["status"], upload["added"], upload["duplicates"], upload["problems"]) == ("done", 129, 0, [])
    assert_agrees(trader.audit(), EXAMPLE_AUDIT | {"stale": False})
    assert_agrees(trader.audit(), audit_of(EXAMPLE.read_bytes()))


@pytest.mark.parametrize("path", SAMPLES, ids=lambda path: path.name)
def test_each_format_is_stored_whole_and_only_once(trader, path):
    first, again = trader.upload(path.read_bytes()), trader.upload(path.read_bytes())
    assert (first["added"], first["events_added"]) == (expected(path)["fills"], expected(path)["events"])
    assert (again["added"], again["events_added"], again["duplicates"]) == (0, 0, expected(path)["fills"])
    stored = [trader.audit(currency=book.currency)["realized_by_underlying"] for book in trader.user.books.all()]
    assert {name: pnl for book in stored for name, pnl in book.items()} == expected(path)["realized"]


def test_an_overlap_adds_only_what_is_new_and_twins_both_count(trader):
    assert trader.upload(csv(BUY * 2))["added"] == 2
    second = trader.upload(csv(BUY * 2 + SELL * 2))
    assert (second["added"], second["duplicates"], trader.audit()["realized_pnl"]) == (2, 2, "20.00")


def test_two_layouts_of_one_broker_count_once(trader):
    trader.upload(sample("ibkr-activity-csv.csv"))
    trader.upload(sample("ibkr-flex-xml.xml"))
    assert trader.audit()["realized_by_underlying"] == {"F": "339.73", "KO": "78.90", "MNQ": "97.76"}
    assert [account.number for account in trader.user.accounts.all()] == ["U7654321", "U7654322"]


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "empty"),
        (b"\0\1\2" * 50, "binary"),
        (sample("ibkr-flex-xml.xml")[:400], "truncated"),
        (b"Dear diary\n", "not recognised"),
    ],
    ids=["empty", "binary", "truncated", "unknown"],
)
def test_an_unusable_file_names_the_cause_and_stores_nothing(trader, data, cause, django_capture_on_commit_callbacks):
    before = default_storage.listdir("imports")[1] if default_storage.exists("imports") else []
    with django_capture_on_commit_callbacks(execute=True):
        address = trader.drop(data)
    assert cause in trader.page(address)
    assert (SourceRow.objects.count(), trader.user.accounts.count(), trader.user.books.count()) == (0, 0, 0)
    assert set(default_storage.listdir("imports")[1]) == set(before)


def test_an_unreadable_row_holds_the_import_for_review(trader):
    upload = trader.upload(csv(BUY + "2024-03-01,KO,buy,ten,60\n" + SELL))
    assert (upload["status"], upload["problems"][0]["line"], SourceRow.objects.count()) == ("review", 3, 0)
    assert trader.confirm(upload)["added"] == 2
    assert trader.confirm(upload)["added"] == SourceRow.objects.count() == 2


def test_without_confirm_an_import_waits(trader):
    assert trader.upload(csv(BUY), confirm="false")["status"] == "review"


def test_an_open_question_is_answered_through_the_api(trader):
    upload = trader.upload(csv("03/04/2024,KO,buy,1,60"))
    assert (upload["status"], upload["question"]["topic"]) == ("review", "date_order")
    assert trader.api.post(f"/api/v1/imports/{upload['id']}/confirm/").status_code == 400
    assert trader.confirm(upload, date_order="dmy")["status"] == "done"
    assert trader.trades()[0]["opened_on"] == "2024-04-03"


@pytest.mark.parametrize(("answer", "pnl"), [("same", "10.00"), ("different", "20.00")])
def test_the_same_fills_hours_apart_go_to_review(trader, answer, pnl):
    trader.upload(csv(BUY + SELL))
    upload = trader.upload(csv((BUY + SELL).replace(" 10:", " 15:").replace(" 11:", " 16:")))
    assert (upload["status"], upload["question"]["topic"]) == ("review", "overlap")
    trader.confirm(upload, overlap=answer)
    assert trader.audit()["realized_pnl"] == pnl


def test_an_import_that_breaks_halfway_stores_nothing(trader, monkeypatch):
    upload = trader.upload(sample("ibkr-flex-xml.xml"), confirm="false")
    monkeypatch.setattr(books, "rows_changed", lambda *arguments, size: 1 / 0)
    trader.api.post(f"/api/v1/imports/{upload['id']}/confirm/")
    for _ in range(runner.MAX_ATTEMPTS):
        attempt(Job.objects.get())
    assert (Import.objects.get().status, SourceRow.objects.count(), trader.user.accounts.count()) == ("failed", 0, 1)


def test_scores_are_stale_until_the_worker_has_run(trader):
    trader.upload(csv(BUY + SELL))
    trader.api.put(f"/api/v1/trades/{trader.trades()[0]['id']}/entry/", {"emotion": "calm"}, format="json")
    assert trader.audit()["stale"]
    work()
    assert not trader.audit()["stale"]


def test_an_upload_past_the_limit_is_refused_before_it_is_read(trader):
    form = {"file": SimpleUploadedFile("big.csv", b"x" * (50 * 2**20 + 1)), "account": trader.account()}
    reply = trader.api.post("/api/v1/imports/", form)
    assert (reply.status_code, Import.objects.count()) == (400, 0)
    assert "larger than 50 MB" in reply.json()["file"][0]


def test_undo_keeps_what_another_import_also_had(trader):
    first, second = trader.upload(csv(BUY + SELL)), trader.upload(csv(BUY))
    trader.undo(first)
    assert [trade["status"] for trade in trader.trades()] == ["open"]
    trader.undo(second)
    assert (trader.trades(), trader.audit()["realized_pnl"]) == ([], "0.00")
