import os

from django.apps.registry import Apps
from django.conf import settings
from django.db import migrations


def keep_the_servers_days(apps: Apps, schema_editor: object) -> None:
    """Get system info goes by the schedule's day unless user.timezone is set. A stored load must not jump a day."""
    if "-Duser.timezone=" in os.environ.get("HOP_OPTIONS", ""):
        return
    elsewhere = apps.get_model("jobs", "Schedule").objects.exclude(time_zone=settings.TIME_ZONE)
    for project in set(elsewhere.values_list("project", flat=True)):
        supplied, _ = apps.get_model("jobs", "ProjectSettings").objects.get_or_create(project_id=project)
        if "user.timezone" not in supplied.variables | supplied.secrets:
            supplied.variables["user.timezone"] = settings.TIME_ZONE
            supplied.save()


class Migration(migrations.Migration):
    dependencies = [("jobs", "0006_occurrences_of_stored_jobs")]

    operations = [migrations.RunPython(keep_the_servers_days, migrations.RunPython.noop)]
