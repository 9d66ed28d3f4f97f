import re
from datetime import UTC, date
from decimal import Decimal
from importlib import import_module
from zoneinfo import ZoneInfo

from django.apps import apps
from hypothesis import given
from hypothesis import strategies as st

from tests.support.histories import EXAMPLE, csv
from tests.support.trader import work
from tradecoach.journal import bulk, inserts, rows, stamps
from tradecoach.journal.models import Instrument, RoundTrip, SourceRow, Trade
from tradecoach.ledger.money import plain


@given(st.lists(st.datetimes(timezones=st.sampled_from([UTC, ZoneInfo("Asia/Kolkata")])), max_size=3), st.booleans())
def test_a_stamp_is_what_isoformat_writes(times, whole):
    """Rows' keys are made from these."""
    times = [time.replace(year=max(time.year, 2), microsecond=0 if whole else time.microsecond) for time in times]
    in_utc = [time.astimezone(UTC) for time in times]
    assert stamps.all_in_utc(times, "T", "+00:00") == [time.isoformat() for time in in_utc]
    assert stamps.all_in_utc(in_utc) == [time.replace(tzinfo=None).isoformat(" ") for time in in_utc]


@given(st.decimals(-(10**20), 10**20, places=12), st.integers(-20, 20), st.booleans())
def test_a_plain_number_has_no_exponent_and_no_spare_zeros(number, shift, normal):
    """So are these."""
    number = (number.normalize() if normal else number).scaleb(shift)
    assert Decimal(plain(number)) == number
    assert re.fullmatch(r"0|-?[1-9]\d*|-?(0|[1-9]\d*)\.\d*[1-9]", plain(number))


def test_a_rows_key_never_changes(trader):
    trader.user.accounts.create(pk=7001, name="Main", kind="paper")
    trader.upload(csv("2024-03-04 10:00:00.25,KO,buy,10.0,60\n2024-03-05,KO,sell,10,61.50"))
    assert list(SourceRow.objects.order_by("line").values_list("key", flat=True)) == [
        "c4e61d3c313ac755bde1767a",
        "6085f6ef1bca227d715f6a86",
    ]


def test_columns_read_back_as_the_orm_reads_them(trader):
    header = "time,symbol,side,quantity,price,note"
    trader.upload(EXAMPLE.read_bytes())
    trader.upload(csv('2024-03-04 10:00:00.25,%s|?,buy,0.000000001,1e3,"a ""b"" \\ ✓ [1]"', header))
    for model in (SourceRow, Trade, RoundTrip):
        names = [field.attname for field in model._meta.concrete_fields if field.name not in ("pnl_rank", "outline")]
        found = model.objects.order_by("-pk")
        assert bulk.select(found, *names) == list(found.values_list(*names)) != []
    assert [step["instrument"] for step in Trade.objects.latest("pk").steps] == ["%S|?"]


def test_the_migration_that_drops_trades_has_them_built_again(trader):
    trader.upload(EXAMPLE.read_bytes())
    trader.write(trader.trades()[0], note="Mine.", tags=["no-plan"])
    before = trader.audit(), trader.trades(tag="no-plan")
    import_module("tradecoach.journal.migrations.0002_step_text").rebuild_every_book(apps, None)
    assert trader.audit()["stale"]
    work()
    assert (trader.audit(), trader.trades(tag="no-plan")) == before


def test_identical_fills_have_their_own_keys_however_a_file_is_cut_up(trader, monkeypatch):
    def keys():
        upload = trader.upload(csv("2024-03-04,KO,buy,1,60\n" * 5))
        found = list(SourceRow.objects.order_by("line").values_list("key", flat=True))
        trader.undo(upload)
        return found

    whole = keys()
    monkeypatch.setattr(rows, "_AT_ONCE", 2)
    monkeypatch.setattr(inserts, "_ROWS_TO_A_STATEMENT", (2, 1))
    assert keys() == whole
    assert len(set(whole)) == 5


def test_an_instrument_knows_its_last_day_whatever_order_its_rows_came_in(trader):
    for day in ("2024-03-04", "2024-09-04", "2024-01-04"):
        trader.upload(csv(f"{day},KO,buy,1,60"))
    assert str(Instrument.objects.get().last_day) == "2024-09-04"
    Instrument.objects.update(last_day=date.max)
    import_module("tradecoach.journal.migrations.0004_last_days_and_rebuild").note_last_days(apps, None)
    assert str(Instrument.objects.get().last_day) == "2024-09-04"


def test_a_rate_of_zero_is_left_out_of_a_step(trader):
    """A plan's risk would otherwise be worth nothing."""
    fills = "2024-03-01 10:00:00,EURUSD,buy,1000,1.10,0\n2024-03-01 11:00:00,EURUSD,sell,1000,1.20,0.5"
    trader.upload(csv(fills, "time,symbol,side,quantity,price,quote_rate"))
    assert [step["fill"][3] for step in Trade.objects.get().steps] == [None, "0.5"]
