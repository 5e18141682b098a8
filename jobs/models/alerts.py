from django.db import models
from django.utils import timezone

from jobs.models.jobs import Job
from jobs.models.projects import Project
from jobs.models.schedules import Schedule


class Trouble(models.Model):
    """Something that is wrong, or was within the last hour."""

    # Without constraints, whose checks would wait for a sync or a tick that has locked the row.
    project = models.ForeignKey(Project, models.CASCADE, null=True, related_name="+", db_constraint=False)
    schedule = models.ForeignKey(Schedule, models.SET_NULL, null=True, related_name="+", db_constraint=False)
    topic = models.CharField(max_length=20, blank=True, db_index=True, help_text="Empty if a job failed.")
    file = models.CharField(max_length=1000, blank=True, db_index=True, help_text="Empty unless a job failed.")
    subject = models.CharField(max_length=200, db_index=True, help_text="The digest of a job's work, or a topic.")
    seen_at = models.DateTimeField(help_text="Only what comes after this can make up for it.")
    due_at = models.DateTimeField(null=True, help_text="The latest date for which a schedule's job failed.")
    message = models.JSONField(default=dict, help_text="What was last found about a topic, as in an Alert.")
    created_at = models.DateTimeField(default=timezone.now)
    well_since = models.DateTimeField(null=True, help_text="Empty while it is wrong.")
    returns = models.PositiveSmallIntegerField(default=0, help_text="How often it came back soon after its end.")


class Watch(models.Model):
    """How far the search for what did not happen has come. There is one row."""

    looked_at = models.DateTimeField(default=timezone.now, help_text="When the last look began.")
    checked_until = models.DateTimeField(default=timezone.now, help_text="When the last look that ended began.")
    unbroken_since = models.DateTimeField(default=timezone.now, help_text="When the last gap between looks ended.")
    worker_seen_at = models.DateTimeField(default=timezone.now)
    pinged_at = models.DateTimeField(null=True, help_text="When the outside monitor last answered.")
    ping_problem = models.TextField(blank=True, help_text="Why the last ping was not sent, or did not arrive.")

    @classmethod
    def load(cls) -> "Watch":
        return cls.objects.get_or_create(pk=1)[0]


class Alert(models.Model):
    """A message for one receiver. It is stored with what it tells of and sent afterwards, so that none is lost."""

    class Event(models.TextChoices):
        FAILED = "failed"
        RECOVERED = "recovered"
        TROUBLE = "trouble"
        RESOLVED = "resolved"
        TEST = "test"
        LINEAGE = "lineage"

    class Channel(models.TextChoices):
        EMAIL = "email"
        WEBHOOK = "webhook"
        APPRISE = "apprise"
        LINEAGE = "lineage", "OpenLineage"

    event = models.CharField(max_length=10, choices=Event)
    message = models.JSONField(default=dict, help_text="The fields of a jobs.alerts.messages.Message.")
    run = models.JSONField(null=True, help_text="What an OpenLineage event tells, until it is sent.")
    created_at = models.DateTimeField(default=timezone.now)
    job = models.ForeignKey(Job, models.SET_NULL, null=True, related_name="alerts")
    trouble = models.ForeignKey(Trouble, models.SET_NULL, null=True, related_name="alerts")
    recovery = models.ForeignKey(
        "self", models.SET_NULL, null=True, related_name="failures", help_text="The alert that says it is over."
    )

    channel = models.CharField(max_length=10, choices=Channel)
    receiver = models.CharField(max_length=320, blank=True, help_text="Its key, such as an e-mail address.")
    attempts = models.PositiveIntegerField(default=0)
    # None once it is sent or given up.
    next_attempt_at = models.DateTimeField(null=True, default=timezone.now)
    held_until = models.DateTimeField(null=True, help_text="By the worker that is sending it.")
    tried_at = models.DateTimeField(null=True, help_text="When the last attempt ended.")
    sent_at = models.DateTimeField(null=True)
    error = models.TextField(blank=True)

    class Meta:
        indexes = [
            models.Index(
                fields=["receiver", "id"], name="alert_by_turn", condition=models.Q(next_attempt_at__isnull=False)
            ),
            models.Index(fields=["receiver", "tried_at"], name="alert_by_attempt"),
        ]

    @property
    def address(self) -> str:
        """An e-mail address, or a named receiver's name."""
        return self.receiver.removeprefix("@") if self.channel in (self.Channel.EMAIL, self.Channel.APPRISE) else ""

    @property
    def occasion(self) -> str:
        """What it tells of its job."""
        return {"slow": "was slow", "rows": "wrote too few rows"}.get(self.message.get("topic"), self.event)

    @classmethod
    def waiting(cls) -> models.QuerySet["Alert"]:
        """In the order in which they happened."""
        return cls.objects.filter(next_attempt_at__isnull=False).order_by("id")
