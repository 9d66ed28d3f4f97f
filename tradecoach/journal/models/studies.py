from django.db import models

from .accounts import Book


class StoredStudy(models.Model):
    """See `journal/studies.py`. It is derived, and can be deleted."""

    book = models.ForeignKey(Book, on_delete=models.CASCADE, related_name="studies")
    name = models.CharField(max_length=40)
    revision = models.PositiveBigIntegerField(default=0)  # of the book, when it was worked out
    result = models.JSONField(null=True)  # null if the worker gave up

    class Meta:
        constraints = [models.UniqueConstraint(fields=["book", "name"], name="one_study_of_a_name")]

    def __str__(self) -> str:
        return self.name
