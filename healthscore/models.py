import secrets
from typing import Any

from django.db import models
from django.urls import reverse

from tradecoach.users.models import User

from .analysis import report
from .analysis.source import Source


def new_id() -> str:
    """Unguessable, so that a badge is public only to those who are given its address."""
    return secrets.token_hex(10)


def display_name(name: str, record: dict[str, Any]) -> str:
    return name or f"{report.PLATFORMS.get(record['platform'], 'Text')} {record['sha256'][:8]}"


class Result(models.Model):
    id = models.CharField(primary_key=True, max_length=20, default=new_id, editable=False)
    report = models.JSONField(editable=False)  # as the API gives it
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        abstract = True

    @property
    def platform_title(self) -> str:
        return report.PLATFORMS.get(self.report["platform"], "Not recognised")


class Check(Result):
    """An entry in a user's history. Its source is shown to nobody else."""

    user = models.ForeignKey(User, on_delete=models.CASCADE, related_name="health_checks")
    name = models.CharField(max_length=200, blank=True)
    title = models.CharField(max_length=80, blank=True)  # the name that the code gives itself
    source = models.BinaryField()  # of a large notebook, only its code
    plain_sha256 = models.CharField(max_length=64, blank=True, editable=False)  # of the upload, for its badge

    class Meta:
        ordering = ["-created_at"]

    def __str__(self) -> str:
        return display_name(self.name or self.title, self.report)

    def get_absolute_url(self) -> str:
        return reverse("health_check", args=[self.pk])

    @property
    def code(self) -> Source:
        uploaded_as = (self.report["sha256"], self.plain_sha256) if self.plain_sha256 else None
        return Source(bytes(self.source), self.name, uploaded_as)


class Badge(Result):
    """A public record of one report. It holds no source, and its report never changes."""

    user = models.ForeignKey(User, on_delete=models.CASCADE, related_name="badges")
    withdrawn_at = models.DateTimeField(null=True, editable=False)
    plain_sha256 = models.CharField(max_length=64, blank=True, editable=False)  # of the text with LF line ends
    rechecked_with = models.CharField(max_length=10, blank=True, editable=False)  # a later version of the rules
    later_criticals = models.JSONField(default=list, editable=False)  # the critical rules that fired then

    class Meta:
        ordering = ["-created_at"]

    def __str__(self) -> str:
        return f"Badge {self.pk}"

    def save(self, *args: Any, **kwargs: Any) -> None:
        if not self._state.adding:
            raise TypeError("A badge's record never changes.")
        super().save(*args, **kwargs)

    def get_absolute_url(self) -> str:
        return reverse("badge", args=[self.pk])

    @property
    def is_verified(self) -> bool:
        return bool(self.report["verified"]) and not self.withdrawn_at

    @property
    def has_older_rules(self) -> bool:
        return bool(self.report["rules_version"] != report.VERSION)

    @property
    def is_green(self) -> bool:
        return self.is_verified and not self.later_criticals

    @property
    def is_strategy(self) -> bool:
        return bool(self.report.get("is_strategy", True))  # older records do not say

    @property
    def title(self) -> str:
        return "strategy health" if self.is_strategy else "code health, no orders"

    @property
    def label(self) -> str:
        return "Withdrawn" if self.withdrawn_at else report.label(self.report["score"], self.report["verified"])
