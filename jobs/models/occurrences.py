from django.db import models

from jobs.models.jobs import Job, Status
from jobs.models.schedules import Schedule


class Occurrence(models.Model):
    """How a schedule's work for one date last ended. It outlasts the job. Only jobs.queue.occurrences writes it."""

    schedule = models.ForeignKey(Schedule, models.CASCADE, related_name="occurrences", db_index=False)
    due_at = models.DateTimeField()
    extra = models.BooleanField(default=False, help_text="Run now made it, at none of the schedule's own times.")

    status = models.CharField(max_length=10, choices=Status)
    job = models.ForeignKey(Job, models.SET_NULL, null=True, blank=True, related_name="+")
    ended_at = models.DateTimeField()
    seconds = models.FloatField(null=True, blank=True)
    rows_written = models.BigIntegerField(null=True, blank=True)
    succeeded_at = models.DateTimeField(
        null=True, blank=True, help_text="When a job for this date last completed. A later failure leaves it."
    )

    class Meta:
        constraints = [models.UniqueConstraint(fields=["schedule", "due_at"], name="one_outcome_per_date")]
