"""What must hold among many users and processes."""

import time
from contextlib import ExitStack

import httpx
import pytest

from benchmarks import history
from tests.support.histories import EXAMPLE
from tests.support.installation import Installation, deployed, fresh_audit, upload

HUGE = 100_000


def with_account(site, email):
    api = site.api(email)
    return api, api.post("accounts/", json={"name": "Main", "kind": "paper"}).json()["id"]


def test_a_huge_upload_delays_nobodys_rescore(tmp_path):
    """With one process for each of the two workers that docs/deploying.md names."""
    with deployed(tmp_path, "services") as site, ExitStack() as workers:
        site.worker.terminate()
        site.worker.wait()
        for queues in ("scores,sweep", "imports,network,model"):
            workers.enter_context(site.process("worker", "--queues", queues, "--concurrency", "1"))
        (small, account), (large, other) = (with_account(site, f"{name}@example.org") for name in ("small", "large"))
        upload(small, account, EXAMPLE.read_bytes())
        fresh_audit(small)
        entry = f"trades/{small.get('trades/').json()['results'][0]['id']}/entry/"

        file, waits = history.write(tmp_path / "huge.csv", HUGE).read_bytes(), []
        large.post("imports/", files={"file": file}, data={"account": other, "confirm": "true"}).raise_for_status()
        began = time.monotonic()
        while not large.get("audit/?kind=paper").json()["closed_trades"]:
            asked = time.monotonic()
            assert asked - began < 900
            small.put(entry, json={"note": str(asked)}).raise_for_status()
            fresh_audit(small)
            waits.append(time.monotonic() - asked)
            time.sleep(0.5)
        took = time.monotonic() - began
    print(f"The upload took {took:.0f} s. The slowest of {len(waits)} re-scores took {max(waits):.1f} s.")
    assert max(waits) < took / 10


@pytest.fixture(scope="module")
def twins(tmp_path_factory):
    """Two web processes on one database, with Redis down."""
    with deployed(tmp_path_factory.mktemp("one"), "services", TRADECOACH_UPLOADS_A_MINUTE="4") as one:
        two = Installation(tmp_path_factory.mktemp("two"), **one.env)
        with two.serving():
            one.redis.stop()
            yield one, two


@pytest.mark.parametrize(("page", "allowed"), [("login", 30), ("signup", 20), ("password/reset", 20)])
def test_the_limits_on_signing_in_hold_across_processes_without_redis(twins, page, allowed):
    with httpx.Client(trust_env=False, timeout=60) as web:
        web.get(f"{twins[0].url}/accounts/login/")
        form = {"csrfmiddlewaretoken": web.cookies["csrftoken"]}
        statuses = [
            web.post(f"{twins[at % 2].url}/accounts/{page}/", data=form | {"email": f"{at}@example.org"}).status_code
            for at in range(allowed + 2)
        ]
    assert [status == 429 for status in statuses] == [False] * allowed + [True] * 2


def test_the_limit_on_uploads_holds_across_processes_without_redis(twins):
    api, account = with_account(twins[0], "trader@example.org")
    sent = [
        api.post(f"{site.url}/api/v1/imports/", files={"file": b"a"}, data={"account": account}) for site in twins * 3
    ]
    assert [reply.status_code for reply in sent] == [201] * 4 + [429] * 2
