from django.db import models
from django.utils import timezone

from jobs.models.jobs import Job


class Alert(models.Model):
    """A message about a job. It is stored with the job's end and sent afterwards, so that none is lost."""

    class Event(models.TextChoices):
        FAILED = "failed"
        RECOVERED = "recovered"

    class Channel(models.TextChoices):
        EMAIL = "email"
        WEBHOOK = "webhook"

    job = models.ForeignKey(Job, models.CASCADE, related_name="alerts")
    event = models.CharField(max_length=10, choices=Event)
    channel = models.CharField(max_length=10, choices=Channel)
    attempts = models.PositiveSmallIntegerField(default=0)
    # None once it is sent or given up.
    next_attempt_at = models.DateTimeField(null=True, default=timezone.now, db_index=True)
    sent_at = models.DateTimeField(null=True)
    error = models.TextField(blank=True)
