from django.db import models

from jobs.models.encrypted import EncryptedJSONField
from jobs.models.jobs import Job


class WrittenFile(models.Model):
    """A file that a job wrote, as the job left it."""

    job = models.ForeignKey(Job, models.CASCADE, related_name="files", db_index=False)
    number = models.PositiveIntegerField()
    name = models.TextField(help_text="As its dataset is named, without secrets.")
    # As JSON, which keeps a name that is not UTF-8.
    path = EncryptedJSONField(
        null=True, help_text="Without links, and from the project's home if it is there. Null on a server."
    )
    host = models.CharField(max_length=300)
    is_link = models.BooleanField(default=False, help_text="It was written through a link.")
    size = models.BigIntegerField(null=True)
    modified_ns = models.BigIntegerField(null=True)

    class Meta:
        ordering = ["job_id", "number"]
        constraints = [models.UniqueConstraint(fields=["job", "number"], name="one_file_per_number")]
