from typing import Any

from django.db import migrations, models


def rebuild_every_book(apps: Any, schema_editor: object) -> None:
    """Trades are derived, so they are dropped and each book is queued. Entries hang on the source rows."""
    model = apps.get_model
    model("journal", "Trade").objects.all().delete()
    raised = models.F("revision") + 1
    model("journal", "Book").objects.update(revision=raised, trades_revision=raised, failed=False)
    for book in model("journal", "Book").objects.all():
        for account in model("journal", "Account").objects.filter(user_id=book.user_id, kind=book.kind):
            model("journal", "PendingRebuild").objects.create(book=book, account=account)
        model("jobs", "Job").objects.create(kind="recompute-book", subject=book.pk, lock=f"book:{book.pk}")


def account() -> Any:
    return models.ForeignKey("journal.account", on_delete=models.CASCADE, related_name="+", db_index=False)


class Migration(migrations.Migration):
    dependencies = [("journal", "0001_initial"), ("jobs", "0001_initial")]

    operations = [
        migrations.RemoveField("trade", "steps"),
        *(
            migrations.AddField("trade", name, models.TextField(default=""), preserve_default=False)
            for name in ("step_text", "pnl_grains", "gross_grains")
        ),
        migrations.RemoveIndex("trade", "journal_tra_account_af8ae6_idx"),
        migrations.AddIndex(
            "trade",
            models.Index(fields=["account", "currency", "day", "closed_at"], name="journal_tra_account_bf62b9_idx"),
        ),
        migrations.AddField("book", "trades_revision", models.PositiveBigIntegerField(default=0)),
        migrations.AlterField("trade", "account", account()),
        migrations.AlterField("roundtrip", "account", account()),
        migrations.RunPython(rebuild_every_book),
    ]
