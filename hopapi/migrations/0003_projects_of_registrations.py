from django.apps.registry import Apps
from django.db import migrations
from django.db.models import OuterRef, Subquery


def take_from_jobs(apps: Apps, schema_editor: object) -> None:
    """Only what was posted had its project. It now decides who sees an id."""
    jobs = apps.get_model("jobs", "Job").objects.filter(pk=OuterRef("job")).order_by()
    lacking = apps.get_model("hopapi", "Registration").objects.filter(project=None, job__isnull=False)
    lacking.update(project=Subquery(jobs.values("project")))


class Migration(migrations.Migration):
    dependencies = [("hopapi", "0002_projects_of_postings")]
    operations = [migrations.RunPython(take_from_jobs, migrations.RunPython.noop)]
