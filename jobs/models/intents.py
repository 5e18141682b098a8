from django.db import models
from django.utils import timezone


class Intent(models.Model):
    """A request that came with an Idempotency-Key, and what it made."""

    key = models.CharField(primary_key=True, max_length=64, help_text="A digest of the user and their key.")
    request = models.CharField(max_length=64, help_text="A digest of what was asked for.")
    # No reference, or deleting a job would let a late retry run it again.
    made = models.BigIntegerField(null=True, help_text="The id of the job or the schedule.")
    created_at = models.DateTimeField(default=timezone.now, db_index=True)
