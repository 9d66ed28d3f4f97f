from typing import Any

from django.db import migrations


def drop_evidence(apps: Any, schema_editor: object) -> None:
    """The journal's migration has queued every book, and scoring it writes the evidence again."""
    apps.get_model("leaks", "LeakCheck").objects.update(evidence=[])


class Migration(migrations.Migration):
    dependencies = [("leaks", "0001_initial"), ("journal", "0002_step_text")]

    operations = [migrations.RunPython(drop_evidence)]
