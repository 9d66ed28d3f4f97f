from leaks.models import LeakCheck
from tests.support.histories import EXAMPLE, csv

BUY, SELL = "2024-03-04 10:00:00,KO,buy,10,60\n", "2024-03-05 11:00:00,KO,sell,10,61\n"


def test_an_entry_moves_the_readiness_score(trader):
    trader.upload(EXAMPLE.read_bytes())
    trade = next(trade for trade in trader.trades() if trade["status"] == "closed" and not trade["entry"])
    trader.send(f"/trades/{trade['id']}/", {"emotion": "FOMO", "tags": "late, Late", "note": "Chased it."})
    assert trader.audit()["readiness"]["metrics"]["rule_discipline"]["value"] == 0.2571  # 9 of 35
    assert trader.api.get(f"/api/v1/trades/{trade['id']}/").json()["entry"]["tags"] == ["late"]


def test_an_entry_survives_an_undo_and_a_second_import(trader):
    upload = trader.upload(csv(BUY + SELL))
    trader.write(trader.trades()[0], note="Mine.")
    trader.undo(upload)
    trader.upload(csv(BUY + SELL))
    assert trader.trades()[0]["entry"]["note"] == "Mine."


def test_an_entry_and_its_address_survive_a_richer_statement(trader):
    first = trader.upload(csv("2024-03-04,KO,buy,10,60\n2024-03-05,KO,sell,10,61"))
    (before,) = trader.trades()
    trader.write(before, note="Mine.")
    trader.upload(csv(BUY + SELL))
    assert "Mine." in trader.page(f"/trades/{before['id']}/")
    trader.undo(first)
    assert [trade["entry"]["note"] for trade in trader.trades()] == ["Mine."]


def test_a_merged_trade_shows_every_entry(trader):
    trader.upload(csv(BUY + SELL + (BUY + SELL).replace("-03-0", "-04-0")))
    for trade, note in zip(trader.trades(), ["Second.", "First."], strict=True):
        trader.write(trade, note=note)
    trader.upload(csv("2024-02-01 10:00:00,KO,buy,5,50"))
    (trade,) = trader.trades()
    assert set(trade["entry"]["note"].split()) == {"First.", "Second."}


def test_the_users_entry_overrides_the_files_and_can_clear_it(trader):
    trader.upload(csv("2024-03-04,KO,buy,10,60,revenge", "time,symbol,side,quantity,price,emotion"))
    assert trader.trades()[0]["entry"]["emotion"] == "revenge"
    trader.write(trader.trades()[0])
    assert trader.trades()[0]["entry"] is None


def test_an_entry_spares_the_coach_unless_trades_came_with_it(trader):
    trader.upload(EXAMPLE.read_bytes())
    before, checks = trader.audit(), set(LeakCheck.objects.values_list("pk"))
    trade = trader.trades()[0]
    trader.write(trade, note="Mine.")
    assert (trader.audit()["coach"], trader.audit()["stale"]) == (before["coach"], False)
    assert checks == set(LeakCheck.objects.values_list("pk")) != set()

    assert trader.api.delete(f"/api/v1/imports/{trader.user.imports.get().pk}/").status_code == 204
    trader.write(trade, note="Written before the undo was worked on.")
    assert (trader.audit()["coach"]["score"], trader.audit()["realized_pnl"]) == (None, "0.00")
