from django.db import models


class TaskOutcome(models.Model):
    """How an internal task last ran. Beat's own rows tell only when it was sent, whether or not a worker took it."""

    task = models.CharField(max_length=200, primary_key=True, help_text="Its name in Celery.")
    ran_at = models.DateTimeField()
    runs = models.PositiveBigIntegerField(default=1)
    error = models.TextField(blank=True, help_text="Of the last run.")
