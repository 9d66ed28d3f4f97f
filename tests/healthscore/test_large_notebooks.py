import base64
import hashlib
import json

import pytest
from django.core import signing
from django.core.files.uploadedfile import SimpleUploadedFile

from healthscore import services
from healthscore.analysis.checker import check
from healthscore.analysis.limits import MAX_BYTES, MAX_NOTEBOOK_BYTES, TooLarge
from healthscore.analysis.source import Source
from healthscore.models import Badge, Check

from .support import clean


def notebook(code, output):
    cells = [{"cell_type": "markdown", "source": "A test"}, {"cell_type": "code", "source": code, "outputs": [output]}]
    return json.dumps({"cells": cells}, indent=1).replace("\n", "\r\n").encode()


LARGE = notebook(clean("python"), "A" * 8 * MAX_BYTES)
SHA256 = hashlib.sha256(LARGE).hexdigest()


def upload(data=LARGE):
    return {"file": SimpleUploadedFile("a.ipynb", data)}


def test_the_limit_of_1_mb_is_on_a_notebooks_code():
    assert check(Source(LARGE)).verified
    for data in (
        notebook("#" * MAX_BYTES, ""),
        notebook("x = 1", "A" * MAX_NOTEBOOK_BYTES),
        notebook("x = 1", "[" * MAX_BYTES),
        json.dumps({"cells": [{"cell_type": "raw"}] * 100_000}).encode(),
    ):
        with pytest.raises(TooLarge):
            Source(data)


def test_the_api_takes_a_large_notebook_as_a_file(trader, client):
    assert client.post("/api/v1/health/validate/", upload()).json()["sha256"] == SHA256
    assert client.post("/api/v1/health/validate/", {"source": " " * 8 * MAX_BYTES}).status_code == 413


def test_the_outputs_are_not_kept_and_the_badge_names_the_upload(trader, client):
    client.post("/health/", client.post("/health/", upload()).context["sign_in_fields"])
    client.force_login(trader.user)
    client.get("/health/")
    trader.send("/health/", upload())
    assert Check.objects.count() == 2
    for kept in Check.objects.all():
        assert len(kept.source) < 5000
        assert check(kept.code).as_json() == kept.report == check(Source(LARGE)).as_json()
    trader.send(f"{kept.get_absolute_url()}mint/")
    badge = Badge.objects.get()
    assert badge.report["sha256"] == SHA256
    with_lf = upload(LARGE.replace(b"\r\n", b"\n"))
    assert client.post(badge.get_absolute_url(), with_lf).context["verdict"].matches


def test_the_fingerprint_outlasts_a_new_secret_key(trader, settings):
    kept = services.remember(trader.user, Source(LARGE), check(Source(LARGE)))
    settings.SECRET_KEY = "another key"
    assert Check.objects.get(pk=kept.pk).code.sha256 == SHA256


def test_the_uploads_fingerprint_cannot_be_put_on_other_code(trader, client):
    forged = signing.dumps([base64.b64encode(b"x = 1").decode(), SHA256, SHA256], key="a guess", salt="health_code")
    assert "did not arrive whole" in client.post("/health/", {"saved_code": forged}, follow=True).text
