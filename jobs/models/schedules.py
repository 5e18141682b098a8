from django.conf import settings
from django.core.validators import MaxLengthValidator
from django.db import models
from django.utils import timezone

from engine.masking import masked_value
from jobs import limits
from jobs.models.encrypted import EncryptedTextField
from jobs.models.options import LaunchOptions, between
from jobs.models.projects import Project
from jobs.models.receivers import receiver_names


class Unit(models.TextChoices):
    MINUTES = "minutes"
    HOURS = "hours"
    DAYS = "days"


class Overlap(models.TextChoices):
    SKIP = "skip", "Skip the new run"
    QUEUE = "queue", "Queue it behind"
    ALLOW = "allow", "Allow both at once"


class CatchUp(models.TextChoices):
    LATEST = "latest", "Run the latest missed"
    ALL = "all", "Run all that were missed"
    NONE = "none", "Run none of them"


class When(models.TextChoices):
    SUCCEEDED = "succeeded", "All of them have succeeded"
    FAILED = "failed", "One of them has failed"


ALERT_SETTINGS = ("receivers", "finish_by", "min_rows", "min_rows_percent")


def servers_zone() -> str:
    return str(settings.TIME_ZONE)


class Schedule(LaunchOptions):
    """Has one of `cron`, `every`, `after` and `on_file`. Only jobs.schedules changes it."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="schedules")
    name = models.CharField(max_length=200, db_index=True)
    enabled = models.BooleanField(default=True)

    cron = models.CharField(max_length=400, blank=True, help_text="Minute, hour, day of month, month, day of week.")
    every = models.PositiveIntegerField(null=True, blank=True, validators=between(1, limits.INTERVAL_UNITS))
    unit = models.CharField(max_length=10, choices=Unit, blank=True)
    starts_at = models.DateTimeField(null=True, blank=True, help_text="Intervals count from it. Empty for now.")
    time_zone = models.CharField(max_length=100, default=servers_zone)

    when = models.CharField(
        max_length=10, choices=When, default=When.SUCCEEDED, help_text="How the schedules in `after` must end."
    )
    on_file = EncryptedTextField(
        blank=True, default="", validators=[MaxLengthValidator(1000)], help_text="A glob. Each file gets a job."
    )
    settle_seconds = models.PositiveIntegerField(
        default=limits.SETTLE_SECONDS,
        validators=between(1, limits.LONGEST_SETTLE_SECONDS),
        help_text="How long a file must stay as it is.",
    )
    _after: list[str] | None = None

    overlap = models.CharField(
        max_length=10, choices=Overlap, default=Overlap.SKIP, help_text="When a job of its own has not ended yet."
    )
    catch_up = models.CharField(
        max_length=10, choices=CatchUp, default=CatchUp.LATEST, help_text="When the service was down at its time."
    )

    receivers = receiver_names("The names of those who get its alerts, beside its project's.")
    finish_by = models.TimeField(
        null=True, blank=True, help_text="Alert if it has not completed by this time of day, in its zone."
    )
    min_rows = models.PositiveBigIntegerField(
        null=True, blank=True, validators=between(1, 2**63 - 1), help_text="Alert if a job writes fewer rows."
    )
    min_rows_percent = models.PositiveSmallIntegerField(
        null=True,
        blank=True,
        validators=between(1, 100),
        help_text="Alert if a job writes less than this percentage of its usual rows.",
    )

    declared = models.JSONField(
        null=True, blank=True, help_text="What hopcontrol.yaml last said of its switch and its zone. Null if hand-made."
    )
    next_run_at = models.DateTimeField(
        null=True, blank=True, db_index=True, help_text="Its first occurrence that has neither a job nor a skip."
    )
    created_at = models.DateTimeField(default=timezone.now)
    changed_at = models.DateTimeField(auto_now=True)

    def __str__(self) -> str:
        return self.name

    @property
    def managed(self) -> bool:
        return self.declared is not None

    @property
    def is_timed(self) -> bool:
        return bool(self.cron or self.every)

    @property
    def upstreams(self) -> list["Schedule"]:
        """For many schedules, prefetch `dependencies__upstream__project`."""
        follows = self.pk and not (self.is_timed or self.on_file)
        return [each.upstream for each in self.dependencies.all()] if follows else []

    @property
    def followers(self) -> models.QuerySet["Schedule"]:
        return Schedule.objects.filter(dependencies__upstream=self).select_related("project").order_by("name", "id")

    @property
    def after(self) -> list[str]:
        """The names of its upstreams. Those that are set here are stored by jobs.schedules.upstreams."""
        return [self.name_for(each) for each in self.upstreams] if self._after is None else self._after

    @after.setter
    def after(self, names: list[str]) -> None:
        self._after = list(names)

    def name_for(self, other: "Schedule") -> str:
        return other.name if other.project_id == self.project_id else f"{other.project}/{other}"

    @property
    def shown_on_file(self) -> str:
        return masked_value(self.on_file)


class Skip(models.Model):
    """Occurrences in a row that made no job, all for one reason."""

    schedule = models.ForeignKey(Schedule, models.CASCADE, related_name="skips", db_index=False)
    first_due_at = models.DateTimeField()
    last_due_at = models.DateTimeField()
    count = models.PositiveIntegerField(default=1)
    reason = models.TextField()
    created_at = models.DateTimeField(default=timezone.now, db_index=True)

    class Meta:
        ordering = ["-created_at", "-id"]
        indexes = [models.Index(fields=["schedule", "created_at", "id"], name="skip_by_schedule")]
