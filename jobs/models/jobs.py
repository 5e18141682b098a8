from datetime import datetime
from uuid import uuid4
from zoneinfo import ZoneInfo

from django.conf import settings
from django.db import models
from django.utils import timezone

from jobs.models.encrypted import EncryptedJSONField
from jobs.models.options import LaunchOptions
from jobs.models.projects import Kind, Project
from jobs.models.schedules import Schedule
from jobs.models.submissions import Submission
from jobs.models.workers import Worker


class Status(models.TextChoices):
    QUEUED = "queued"
    RUNNING = "running"
    COMPLETED = "completed"
    FAILED = "failed"
    CANCELLED = "cancelled"


ACTIVE = (Status.QUEUED, Status.RUNNING)
FINISHED = (Status.COMPLETED, Status.FAILED, Status.CANCELLED)


class Trigger(models.TextChoices):
    PAGE = "page", "Page"
    API = "api", "REST API"
    HOP = "hop", "Hop client"
    SCHEDULE = "schedule", "Schedule"
    RETRY = "retry", "Retry"
    BACKFILL = "backfill", "Backfill"


class Purpose(models.TextChoices):
    """What a job is to its schedule."""

    OCCURRENCE = "occurrence"
    # Run now, at none of the schedule's own times.
    EXTRA = "extra"
    # Run now with other parameters, which says nothing of the schedule's own work.
    OTHER_WORK = "other_work"


class DraftUse(models.TextChoices):
    PREVIEW = "preview", "Preview of a draft"
    RUN = "run", "Run of a draft"
    TEST = "test", "Unit test of a draft"


class Job(LaunchOptions):
    """One run of a pipeline or workflow. Only jobs.queue.transitions changes its status."""

    uuid = models.UUIDField(default=uuid4, unique=True, editable=False)
    project = models.ForeignKey(Project, models.CASCADE, null=True, blank=True, related_name="jobs", db_index=False)
    submission = models.ForeignKey(Submission, models.PROTECT, null=True, blank=True, related_name="jobs")
    kind = models.CharField(max_length=10, choices=Kind)
    name = models.CharField(max_length=1000, help_text="Of the pipeline or workflow.")
    commit = models.CharField(max_length=64, blank=True)
    branch = models.CharField(max_length=200, null=True, blank=True, help_text="If not what is in service.")
    draft = models.CharField(
        max_length=10, choices=DraftUse, null=True, blank=True, help_text="If it comes from the editor: what for."
    )

    trigger = models.CharField(max_length=10, choices=Trigger)
    started_by = models.CharField(max_length=200, blank=True, help_text="The user's or the schedule's name.")
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, blank=True, related_name="+")
    schedule = models.ForeignKey(Schedule, models.SET_NULL, null=True, blank=True, related_name="jobs", db_index=False)
    due_at = models.DateTimeField(
        null=True, blank=True, help_text="Its date: the occurrence of its schedule, or when it was first launched."
    )
    time_zone = models.CharField(max_length=100, null=True, blank=True, help_text="Of its date: its schedule's.")
    previous_due_at = models.DateTimeField(null=True, blank=True, help_text="Its schedule's time before its date.")
    dated_parameters = EncryptedJSONField(null=True, blank=True, help_text="Those that gave its date, as written.")
    purpose = models.CharField(max_length=10, choices=Purpose, default=Purpose.OCCURRENCE)
    # Nothing looks old jobs up by it, so they need neither an index nor to hear of its deletion.
    backfill = models.ForeignKey(
        "Backfill", models.DO_NOTHING, null=True, blank=True, related_name="+", db_constraint=False, db_index=False
    )
    origin = models.ForeignKey(
        "self", models.SET_NULL, null=True, blank=True, related_name="+", help_text="The job that this one repeats."
    )
    continues = models.BooleanField(default=False, help_text="It takes over what had succeeded in its origin.")
    attempt = models.PositiveSmallIntegerField(default=1)

    status = models.CharField(max_length=10, choices=Status, default=Status.QUEUED)
    reason = models.TextField(blank=True, help_text="Why it has this status.")
    created_at = models.DateTimeField(default=timezone.now)
    not_before = models.DateTimeField(null=True, blank=True)
    started_at = models.DateTimeField(null=True, blank=True)
    ended_at = models.DateTimeField(null=True, blank=True)

    # Workers that have left are deleted, and a million old jobs need not hear of it.
    worker = models.ForeignKey(
        Worker, models.DO_NOTHING, null=True, blank=True, related_name="+", db_constraint=False, db_index=False
    )
    worker_name = models.CharField(max_length=300, blank=True)
    cancel_reason = models.TextField(blank=True, help_text="Set once someone has asked to cancel it.")
    paused = models.BooleanField(default=False)
    held = models.BooleanField(default=False, help_text="It is paused, and nothing of it is at work any more.")
    resumed_at = models.DateTimeField(null=True, blank=True, help_text="When its last pause ended.")

    usual_seconds = models.FloatField(
        null=True, blank=True, help_text="The median of its file's latest completed runs."
    )
    cpu_seconds = models.FloatField(null=True, blank=True)
    peak_memory_bytes = models.BigIntegerField(null=True, blank=True)
    rows_written = models.BigIntegerField(null=True, blank=True, help_text="Empty when it is not known.")
    log_lines = models.PositiveIntegerField(default=0)
    first_error_line = models.PositiveIntegerField(null=True, blank=True, help_text="Lines count from 0.")
    failure_line = models.PositiveIntegerField(null=True, blank=True, help_text="Where the log tells of its `reason`.")
    failure_execution = models.PositiveIntegerField(null=True, blank=True, help_text="The run in which it failed.")
    failure_step = models.TextField(blank=True, help_text="The action or transform of that run.")
    executions_omitted = models.PositiveIntegerField(default=0, help_text="Nested runs of which nothing is kept.")
    datasets_omitted = models.BooleanField(default=False, help_text="It touched more datasets than are listed.")

    class Meta:
        ordering = ["-created_at", "-id"]
        # Each filter of the history reads its page straight from an index.
        indexes = [
            models.Index(fields=["created_at", "id"], name="job_by_time"),
            models.Index(fields=["status", "created_at", "id"], name="job_by_status"),
            models.Index(fields=["project", "created_at", "id"], name="job_by_project"),
            models.Index(fields=["project", "status", "created_at", "id"], name="job_by_project_and_status"),
            models.Index(fields=["schedule", "status", "created_at", "id"], name="job_by_schedule_and_status"),
            models.Index(fields=["schedule", "created_at", "id"], name="job_by_schedule"),
            models.Index(fields=["file", "created_at", "id"], name="job_by_file"),
            models.Index(fields=["file", "status", "created_at", "id"], name="job_by_file_and_status"),
            models.Index(fields=["file", "project", "created_at", "id"], name="job_by_project_file"),
            models.Index(
                fields=["file", "project", "status", "created_at", "id"], name="job_by_project_file_and_status"
            ),
            models.Index(fields=["name", "created_at", "id"], name="job_by_name"),
            # These two are partial, or PostgreSQL would take a shallower index while it believes the queue to be empty.
            models.Index(
                fields=["status", "pools", "project", "-priority", "id"],
                condition=models.Q(status=Status.QUEUED),
                name="job_by_lane",
            ),
            models.Index(
                fields=["status", "attempt"],
                condition=models.Q(status=Status.QUEUED, attempt__gt=1),
                name="queued_retries",
            ),
        ]
        constraints = [
            models.UniqueConstraint(
                fields=["schedule", "due_at"], condition=models.Q(trigger="schedule"), name="one_job_per_occurrence"
            )
        ]

    def __str__(self) -> str:
        return f"Job {self.pk} ({self.file})"

    @property
    def source(self) -> Project | None:
        """Whose commits, files and home it uses: its project, or its branch until that is cleaned up."""
        return Project.or_branch(self.project_id, self.branch) if self.branch else self.project

    @property
    def is_active(self) -> bool:
        return self.status in ACTIVE

    @property
    def is_in_service(self) -> bool:
        """A branch's or a draft's job says nothing of how its project's work is going."""
        return not (self.branch or self.draft)

    @property
    def due(self) -> datetime:
        """Its date, on the clocks of its zone."""
        return (self.due_at or self.created_at).astimezone(ZoneInfo(self.time_zone or settings.TIME_ZONE))

    @property
    def written_parameters(self) -> dict[str, str]:
        """As they were before its date was put in, and so the same for each date."""
        return self.parameters | (self.dated_parameters or {})

    @property
    def is_behind_its_project(self) -> bool:
        """Whether the project has another commit by now."""
        # Only a fetch can tell for a branch.
        return bool(self.branch or (self.commit and self.project and self.commit != self.project.commit))

    @property
    def failed_with_retries_left(self) -> bool:
        return self.status == Status.FAILED and self.attempt <= self.retries

    @property
    def carries_on(self) -> bool:
        """Of a retry: it has yet to end, or another follows it. The job before it then needs no relaunch."""
        return self.is_active or self.failed_with_retries_left

    @property
    def duration_seconds(self) -> float | None:
        """So far, for one that is running."""
        return ((self.ended_at or timezone.now()) - self.started_at).total_seconds() if self.started_at else None
