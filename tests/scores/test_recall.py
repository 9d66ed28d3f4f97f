import pytest

from tradecoach.journal import bulk, recall
from tradecoach.journal.models import Book, RoundTrip

from .trips import statement


@pytest.mark.parametrize("batch", [1, 100])
def test_a_reader_follows_what_other_workers_wrote(trader, monkeypatch, batch):
    reader = recall.Reader(["pnl"], int)
    first = trader.upload(statement([100]))
    trader.upload(statement([200], start=1))
    assert sorted(reader.read(RoundTrip.objects.all(), {})) == [100, 200]
    trader.undo(first)
    trader.upload(statement([300, 400], start=2))
    monkeypatch.setattr(bulk, "BATCH", batch)
    oldest, *others = reader.read(RoundTrip.objects.all(), {"of a row that is not scored": 500})
    assert (oldest, sorted(others)) == (200, [300, 400])


def test_only_the_latest_books_are_kept_and_for_one_scoring_at_a_time(monkeypatch):
    monkeypatch.setattr(recall, "_books", {})
    kept = {Book(pk=pk): recall.Kept() for pk in (1, 2, 3)}
    for book, things in kept.items():
        recall.keep(book, things)
    assert [recall.take(book) is things for book, things in kept.items()] == [False, True, True]
    assert not any(recall.take(book) is things for book, things in kept.items())
