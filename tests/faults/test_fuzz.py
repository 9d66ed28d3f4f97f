"""Schemathesis on our schema, with a token and real ids. `scripts/fuzz-api` runs it."""

import json
import os
import subprocess
from collections import Counter
from urllib.parse import urlsplit

import pytest
from django.conf import settings

from tests.brokers.server import serving
from tests.brokers.stand_ins import Alpaca
from tests.support import bad_input
from tests.support.histories import EXAMPLE
from tests.support.installation import deployed, fresh_audit, upload
from tests.support.needs import absent

AWKWARD = ["\0", "a\0b", "9" * 30, "1e999999", "NaN", "-Infinity", "²", "0001-01-01", "9999-12-31", "x" * 5000]
# Schemathesis makes none of these.
VALUES = ["\ud800", 10**400, None, [["\ud800"]], {"\ud800": "\0"}, {"\ud800": "a"}, {"\0": "a"}]
BODIES = ["[" * 100_000, f'{{"kind": {"[" * 900}{"]" * 900}}}', "9" * 5000, "[]", "null", '"a"', b"\xff"]


@pytest.fixture(params=["embedded", "services"])
def site(request, tmp_path):
    """Every broker's address leads to a stand-in. No price provider or language model is set."""
    with serving(Alpaca()) as broker:
        brokers = {f"TRADECOACH_{name.upper()}_URL": broker.url for name in settings.BROKER_URLS}
        with deployed(tmp_path, request.param, DJANGO_SETTINGS_MODULE="tests.faults.unlimited", **brokers) as site:
            yield site
    for log in tmp_path.glob("*.log"):
        assert "Traceback" not in log.read_text(), log.read_text()


def real_ids(api):
    """One of each thing, by the start of its routes."""

    def made(route, **fields):
        return api.post(route, json=fields).raise_for_status().json()["id"]

    account, connected = (made("accounts/", name="Main", kind="paper") for _ in range(2))
    upload(api, account, EXAMPLE.read_bytes())
    fresh_audit(api)
    return {
        "accounts": account,
        "imports": upload(api, account, b"a,b,c,d,e\n2024-03-04,KO,buy,1,60\n")["id"],  # asks which column is which
        "trades": api.get("trades/", params={"account": account}).json()["results"][0]["id"],
        "connections": made("connections/", broker="alpaca", account=connected, credentials=Alpaca.credentials),
        "health/badges": made("health/badges/", source="plot a = close;"),
    }


def configuration(kept, spare):
    """Most requests name a real thing. DELETE gets spare ones, so that the others keep theirs."""
    lines = [
        f"dictionaries.awkward.values = {json.dumps(AWKWARD)}",
        'generation.dictionaries.string = { dictionary = "awkward", probability = 0.15 }',
        f"dictionaries.accounts.values = [{kept['accounts']}]",
        'parameters."body.account" = { dictionary = "accounts", probability = 0.8 }',
    ]
    for ids, methods in ((kept, "exclude"), (spare, "include")):
        for route, value in ids.items():
            lines += [
                "[[operations]]",
                f'include-path-regex = "^/api/v1/{route}/.id"',
                f'{methods}-method = "DELETE"',
                f'parameters."path.id" = {json.dumps(value)}',
            ]
    return "\n".join(lines)


def test_no_generated_request_fails_on_our_side(site):
    program = os.environ.get("SCHEMATHESIS") or absent("SCHEMATHESIS")
    api = site.api("trader@example.org")
    (site.folder / "schemathesis.toml").write_text(configuration(real_ids(api), real_ids(api)))
    options = {
        "--header": f"Authorization: {api.headers['Authorization']}",
        "--checks": "not_a_server_error",
        "--max-examples": os.environ.get("FUZZ_EXAMPLES", "50"),
        "--max-redirects": "0",
        "--warnings": "off",
        "--suppress-health-check": "all",
        "--report-har-path": "requests.har",
    }
    command = [program, "run", f"{site.url}/api/v1/schema/", "--continue-on-failure", *map("=".join, options.items())]
    done = subprocess.run(command, cwd=site.folder, env=os.environ | {"NO_PROXY": "127.0.0.1"})

    sent = json.loads((site.folder / "requests.har").read_text())["log"]["entries"]
    statuses = Counter(one["response"]["status"] for one in sent)
    print(f"{len(sent):,} requests, by status: {dict(sorted(statuses.items()))}")
    assert [status for status in statuses if status >= 500 or status == 429] == []
    assert done.returncode == 0
    reached = {urlsplit(one["request"]["url"]).path.split("/")[-2] for one in sent if one["response"]["status"] < 300}
    assert reached >= {"entry", "plan", "sync", "verify"}, "the real ids were not used"


def test_no_awkward_value_in_any_field_fails_on_our_side(site):
    api = site.api("trader@example.org")
    sent = list(bad_input.requests(real_ids(api), texts=AWKWARD, values=VALUES, bodies=BODIES))
    sent += [("post", "/api/v1/accounts/?a=b", "{}", f"application/json; charset={name}") for name in ("hex", "idna")]
    statuses = Counter()
    for method, address, body, kind in sent:
        status = api.request(method, site.url + address, content=body, headers={"Content-Type": kind}).status_code
        assert status < 500 and status != 429, (method, address, body[:200])  # noqa: PT018
        statuses[status] += 1
    print(f"{len(sent):,} requests, by status: {dict(sorted(statuses.items()))}")
