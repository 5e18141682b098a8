from django.apps.registry import Apps
from django.db import migrations
from django.utils import timezone


def fetch_again(apps: Apps, schema_editor: object) -> None:
    """The commits whose notices say that submodules or files in Git LFS were left out."""
    commits = apps.get_model("jobs", "Commit").objects
    signs = ("is left out: it is a submodule", "is left out: it is in Git LFS", " more are left out")
    for number, project, notices in list(commits.values_list("pk", "project", "notices")):
        if any(sign in notice for notice in notices for sign in signs):
            commits.filter(pk=number).update(is_whole=False)
            apps.get_model("jobs", "Repository").objects.filter(project=project).update(next_sync_at=timezone.now())


class Migration(migrations.Migration):
    dependencies = [("jobs", "0004_alerts_for_each_receiver")]

    operations = [migrations.RunPython(fetch_again, migrations.RunPython.noop)]
