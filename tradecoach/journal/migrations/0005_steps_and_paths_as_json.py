from importlib import import_module
from typing import Any

from django.db import migrations


def rebuild(apps: Any, schema_editor: object) -> None:
    apps.get_model("journal", "RoundTrip").objects.all().delete()
    import_module(".0002_step_text", __package__).rebuild_every_book(apps, schema_editor)


class Migration(migrations.Migration):
    dependencies = [("journal", "0004_last_days_and_rebuild")]

    operations = [migrations.RunPython(rebuild)]
