from django.db import models
from django.db.models.functions import Coalesce

from jobs.models.jobs import Job, Status
from jobs.models.projects import Project

BUCKET_SECONDS = (1, 10, 60, 600, 3600, 6 * 3600)


class Tally(models.Model):
    """How many jobs have ever ended in one way. Unlike a count of the history, it is cheap and never goes down."""

    # It outlasts the project, so that the service's totals never go down.
    project = models.ForeignKey(Project, models.DO_NOTHING, null=True, related_name="+", db_constraint=False)
    status = models.CharField(max_length=10, choices=Status)
    bucket = models.PositiveIntegerField(help_text="The most seconds that they ran. 0 for those that ran longer.")
    jobs = models.PositiveBigIntegerField(default=0)
    seconds = models.FloatField(default=0)

    class Meta:
        constraints = [
            models.UniqueConstraint(
                "status",
                "bucket",
                Coalesce("project", 0, output_field=models.BigIntegerField()),
                name="one_tally_per_bucket",
            )
        ]

    @classmethod
    def count_ending(cls, job: Job) -> None:
        seconds = max(job.duration_seconds or 0, 0)
        bucket = next((most for most in BUCKET_SECONDS if seconds <= most), 0)
        tally, _ = cls.objects.get_or_create(project_id=job.project_id, status=job.status, bucket=bucket)
        cls.objects.filter(pk=tally.pk).update(jobs=models.F("jobs") + 1, seconds=models.F("seconds") + seconds)
