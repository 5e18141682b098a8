from functools import cached_property

from django.conf import settings
from django.db import models
from django.utils import timezone

from jobs import limits
from jobs.models.jobs import Job, Status
from jobs.models.options import between
from jobs.models.schedules import Schedule


class Which(models.TextChoices):
    MISSING = "missing", "Only missing or failed"
    ALL = "all", "All"


class Progress(models.TextChoices):
    WAITING = "waiting"
    LAUNCHED = "launched"
    COMPLETED = "completed"
    FAILED = "failed"
    CANCELLED = "cancelled"
    # Another job completed it meanwhile.
    SKIPPED = "skipped"


class Backfill(models.Model):
    """Runs a schedule for past dates. Whoever changes it holds the lock on its schedule."""

    schedule = models.ForeignKey(Schedule, models.CASCADE, related_name="backfills")
    start = models.CharField(max_length=50, help_text="The first day or time, in the schedule's zone.")
    end = models.CharField(max_length=50, help_text="The last day or time, which is included.")
    which = models.CharField(max_length=10, choices=Which, default=Which.MISSING)
    max_parallel = models.PositiveSmallIntegerField(
        default=1, validators=between(1, limits.PARALLEL_JOBS), help_text="How many of its jobs may run at once."
    )

    started_by = models.CharField(max_length=200)
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, blank=True, related_name="+")
    created_at = models.DateTimeField(default=timezone.now)
    ended_at = models.DateTimeField(null=True, blank=True)
    cancel_reason = models.TextField(blank=True)

    class Meta:
        ordering = ["-created_at", "-id"]
        constraints = [
            models.UniqueConstraint(fields=["schedule"], condition=models.Q(ended_at=None), name="one_backfill_at_once")
        ]

    def __str__(self) -> str:
        return f"Backfill {self.pk} ({self.schedule})"

    @cached_property
    def counts(self) -> dict[str, int]:
        """Of its dates, by their status."""
        counted = self.dates.values_list("status").annotate(count=models.Count("*"))
        return dict.fromkeys(Progress.values, 0) | dict(counted)

    @property
    def count(self) -> int:
        return sum(self.counts.values())

    @property
    def status(self) -> Status:
        if not self.ended_at:
            return Status.RUNNING
        if self.cancel_reason:
            return Status.CANCELLED
        return Status.FAILED if self.counts[Progress.FAILED] or self.counts[Progress.CANCELLED] else Status.COMPLETED


class BackfillDate(models.Model):
    """All are stored at the start, so the count holds whatever becomes of the schedule's timing."""

    backfill = models.ForeignKey(Backfill, models.CASCADE, related_name="dates", db_index=False)
    due_at = models.DateTimeField()
    previous_due_at = models.DateTimeField(null=True)
    status = models.CharField(max_length=10, choices=Progress, default=Progress.WAITING)
    job = models.ForeignKey(Job, models.SET_NULL, null=True, related_name="+")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["backfill", "due_at"], name="one_run_per_backfilled_date")]
        indexes = [models.Index(fields=["backfill", "status", "due_at"], name="backfill_date_by_status")]
