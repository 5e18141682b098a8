from django.db import models

from jobs.models.jobs import Job


class ParameterDigest(models.Model):
    """Finds a job by one of its parameters, which are encrypted. jobs.records.parameters writes and reads it."""

    job = models.ForeignKey(Job, models.CASCADE, related_name="parameter_digests", db_index=False)
    digest = models.BigIntegerField(help_text="Of the name and the value, keyed with the secret key.")
    # The job's, so that one index gives a page of the history, however many jobs have the value.
    created_at = models.DateTimeField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["job", "digest"], name="one_digest_per_parameter")]
        indexes = [models.Index(fields=["digest", "created_at", "job"], name="job_by_parameter")]
