from django.db import models

from jobs.models.jobs import Status


class Tally(models.Model):
    """How many jobs have ever ended in one way. Unlike a count of the history, it is cheap and never goes down."""

    status = models.CharField(max_length=10, choices=Status)
    bucket = models.PositiveIntegerField(help_text="The most seconds that they ran. 0 for those that ran longer.")
    jobs = models.PositiveBigIntegerField(default=0)
    seconds = models.FloatField(default=0)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["status", "bucket"], name="one_tally_per_bucket")]
