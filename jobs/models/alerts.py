from django.db import models
from django.utils import timezone

from jobs.models.jobs import Job
from jobs.models.projects import Project
from jobs.models.schedules import Schedule


class Trouble(models.Model):
    """Something that receivers have been told is wrong. The row goes when it is right again."""

    # Without constraints, whose checks would wait for a sync or a tick that has locked the row.
    project = models.ForeignKey(Project, models.CASCADE, null=True, related_name="+", db_constraint=False)
    schedule = models.ForeignKey(
        Schedule, models.SET_NULL, null=True, related_name="+", db_constraint=False, help_text="Whose own run failed."
    )
    file = models.CharField(max_length=1000, blank=True, db_index=True, help_text="Empty unless a job failed.")
    subject = models.CharField(max_length=200, db_index=True, help_text="The digest of a job's work, or a topic.")
    seen_at = models.DateTimeField(help_text="When the latest run that failed had started.")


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
    receiver = models.CharField(max_length=320, blank=True, help_text="An e-mail address, or a webhook's digest.")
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
        return self.receiver if self.channel == self.Channel.EMAIL else ""

    @classmethod
    def waiting(cls) -> models.QuerySet["Alert"]:
        """In the order in which they happened."""
        return cls.objects.filter(next_attempt_at__isnull=False).order_by("id")
