from typing import Any

from django.db import migrations


def list_the_file(apps: Any, _: object) -> None:
    for settings in apps.get_model("jobs", "ProjectSettings").objects.exclude(environment_file=""):
        # It always was a path from the project's home, even with a slash in front.
        settings.environment_files = [settings.environment_file.lstrip("/")]
        settings.save(update_fields=["environment_files"])


class Migration(migrations.Migration):
    dependencies = [("jobs", "0007_days_of_stored_schedules")]

    operations = [migrations.RunPython(list_the_file, migrations.RunPython.noop)]
