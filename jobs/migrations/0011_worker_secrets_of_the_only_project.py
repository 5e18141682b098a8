from typing import Any

from django.db import migrations


def grant_to_the_only_project(apps: Any, _: object) -> None:
    """They can have been meant for no other."""
    projects = list(apps.get_model("jobs", "Project").objects.filter(trunk=None)[:2])
    if len(projects) == 1:
        # With a wrong secret key this raises, before a row is encrypted with that key.
        apps.get_model("jobs", "Preferences").objects.first()
        settings = apps.get_model("jobs", "ProjectSettings").objects
        settings.update_or_create(project=projects[0], defaults={"worker_secrets": ["*"]})


class Migration(migrations.Migration):
    dependencies = [("jobs", "0010_grants_of_stored_users")]

    operations = [migrations.RunPython(grant_to_the_only_project, migrations.RunPython.noop)]
