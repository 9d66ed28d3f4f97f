"""A signed-in user, with the worker's jobs run in the test's own thread."""

import html
import re

from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client
from django.utils import timezone
from rest_framework.test import APIClient

from tradecoach.jobs import runner
from tradecoach.jobs.models import Job
from tradecoach.users import services

PASSWORD = "correct horse 9"


def work():
    """Run jobs until none is left. One that raises fails the test."""
    while job := Job.objects.filter(state=Job.State.QUEUED).order_by("pk").first():
        assert not job.error, job.error
        runner.run(job.pk)


def attempt(job):
    """Run it now, even if it is waiting after a failed attempt."""
    Job.objects.filter(pk=job.pk).update(due_at=timezone.now())
    runner.run(job.pk)


def words(response):
    """A page's text."""
    assert response.status_code == 200
    markup = re.sub(r"<(script|svg)\b.*?</\1>", " ", response.content.decode(), flags=re.DOTALL)
    return " ".join(html.unescape(re.sub(r"<[^>]+>", " ", markup)).split())


class Trader:
    def __init__(self, email, *, staff=False):
        self.user = services.add(email, PASSWORD)
        if staff:
            self.user.is_staff = True
            self.user.save()
        self.web = Client()
        self.web.force_login(self.user)
        self.api = APIClient(headers={"Authorization": f"Bearer {services.issue_token(self.user)}"})

    def account(self, kind="paper", **fields):
        made = self.api.post("/api/v1/accounts/", {"name": "Main", "kind": kind, **fields}, format="json")
        assert made.status_code == 201, made.content
        return made.json()["id"]

    def upload(self, data, account=None, name="statement.csv", **fields):
        """Through the API, by default into the first account. Gives the import once the worker is idle."""
        account = account or self.user.accounts.values_list("pk", flat=True).first() or self.account()
        form = {"file": SimpleUploadedFile(name, data), "account": account, "confirm": "true", **fields}
        made = self.api.post("/api/v1/imports/", form)
        assert made.status_code == 201, made.content
        return self.settled(made.json()["id"])

    def confirm(self, upload, **answers):
        reply = self.api.post(f"/api/v1/imports/{upload['id']}/confirm/", answers, format="json")
        assert reply.status_code == 200, reply.content
        return self.settled(upload["id"])

    def settled(self, number):
        work()
        return self.api.get(f"/api/v1/imports/{number}/").json()

    def undo(self, upload):
        assert self.api.delete(f"/api/v1/imports/{upload['id']}/").status_code == 204
        work()

    def drop(self, data, name="statement.csv", **fields):
        """Through the upload form. Gives the address of the import's page."""
        sent = self.web.post("/imports/", {"file": SimpleUploadedFile(name, data), **fields})
        work()
        return sent.url

    def send(self, address, form=None):
        sent = self.web.post(address, form or {})
        assert sent.status_code == 302, words(sent)
        work()
        return sent.url

    def page(self, address):
        return words(self.web.get(address))

    def audit(self, kind="paper", **query):
        return self.api.get("/api/v1/audit/", {"kind": kind, **query}).json()

    def trades(self, **query):
        return self.api.get("/api/v1/trades/", query).json()["results"]

    def write(self, trade, **entry):
        reply = self.api.put(f"/api/v1/trades/{trade['id']}/entry/", entry, format="json")
        assert reply.status_code == 200, reply.content
        work()
