from datetime import date
from importlib import import_module
from typing import Any

from django.db import migrations
from django.db.models import OuterRef, Subquery
from django.db.models.functions import Coalesce


def note_last_days(apps: Any, schema_editor: object) -> None:
    days = apps.get_model("journal", "SourceRow").objects.filter(instrument=OuterRef("pk")).order_by("-day")
    latest = Coalesce(Subquery(days.values("day")[:1]), date.min)
    apps.get_model("journal", "Instrument").objects.update(last_day=latest)


class Migration(migrations.Migration):
    dependencies = [("journal", "0003_outlines_and_studies")]

    operations = [
        migrations.RunPython(note_last_days),
        migrations.RunPython(import_module(".0002_step_text", __package__).rebuild_every_book),
    ]
