from django.db import models

from jobs.models.encrypted import EncryptedBinaryField, EncryptedJSONField
from jobs.models.jobs import Job


class Checkpoint(models.Model):
    """What a workflow has done so far. It passes to the job that continues it, so only one job can."""

    job = models.OneToOneField(Job, models.CASCADE, related_name="+")
    obstacle = models.TextField(blank=True, help_text="Why the job cannot be continued, if so.")
    dates = models.JSONField(default=dict, help_text="The variables of its date, as its first job had them.")
    secrets = EncryptedJSONField(default=list, help_text="Those that its variables may hold, for masking.")


class CheckpointPage(models.Model):
    """What the engine has added to a checkpoint at one time."""

    checkpoint = models.ForeignKey(Checkpoint, models.CASCADE, related_name="pages", db_index=False)
    number = models.PositiveIntegerField()
    content = EncryptedBinaryField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["checkpoint", "number"], name="one_page_per_number")]
