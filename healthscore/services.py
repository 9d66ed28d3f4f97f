"""What the pages and the API do with a report."""

from typing import NamedTuple

from django.conf import settings
from django.db import transaction
from django.http import HttpRequest
from django.utils import timezone

from tradecoach.users.models import User

from .analysis.checker import check
from .analysis.limits import MAX_BYTES, Refused
from .analysis.report import VERSION, Report
from .analysis.source import Source
from .models import Badge, Check

HISTORY_LENGTH = 200


@transaction.atomic
def remember(user: User, source: Source, report: Report) -> Check:
    name, title = ("".join(filter(str.isprintable, text)) for text in (source.name, report.title))
    kept = Check.objects.create(
        user=user,
        name=name[-200:],
        title=title[:80],
        source=source.as_kept().data,
        plain_sha256=source.plain_sha256,
        report=report.as_json(),
    )
    beyond = list(user.health_checks.values_list("pk", flat=True)[HISTORY_LENGTH:])
    user.health_checks.filter(pk__in=beyond).delete()
    return kept


def mint(user: User, source: Source, report: Report) -> Badge:
    if report.score is None:
        raise Refused(f"Code without a score gets no badge. {report.reason}")
    return Badge.objects.create(user=user, report=report.as_json(), plain_sha256=source.plain_sha256)


def recheck(badge: Badge) -> Badge:
    """Runs the current rules on an older badge's code, once, if it is still in its owner's history."""
    if not badge.has_older_rules or badge.rechecked_with == VERSION or badge.withdrawn_at:
        return badge
    kept = Check.objects.filter(user=badge.user_id, report__sha256=badge.report["sha256"]).first()
    if kept is None:
        return badge
    try:
        findings = check(kept.code, badge.report["platform"]).findings
    except Refused:
        return badge
    badge.rechecked_with = VERSION
    badge.later_criticals = [finding.rule for finding in findings if finding.severity == "critical"]
    Badge.objects.filter(pk=badge.pk).update(rechecked_with=VERSION, later_criticals=badge.later_criticals)
    return badge


def withdraw(badge: Badge) -> None:
    Badge.objects.filter(pk=badge.pk, withdrawn_at=None).update(withdrawn_at=timezone.now())


class Verdict(NamedTuple):
    same_code: bool
    withdrawn: bool
    sha256: str
    exact: bool  # False where the copy differs in line ends, a byte-order mark or its encoding

    @property
    def matches(self) -> bool:
        return self.same_code and not self.withdrawn


def verify(badge: Badge, source: Source, text: str | None = None) -> Verdict:
    """Text also matches as it was sent, before its line ends became LF: those are a file's exact bytes."""
    wanted = badge.report["sha256"]
    exact = wanted in [source.sha256, *([Source(text.encode()).sha256] if text else [])]
    same = exact or badge.plain_sha256 == source.plain_sha256
    same = same or (len(source.data) <= MAX_BYTES and wanted in source.fingerprints_as_saved())
    return Verdict(same, badge.withdrawn_at is not None, wanted if exact else source.sha256, exact)


def public_address(request: HttpRequest, path: str) -> str:
    return settings.PUBLIC_URL + path if settings.PUBLIC_URL else request.build_absolute_uri(path)
