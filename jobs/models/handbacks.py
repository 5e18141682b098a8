from django.db import models

from jobs.models.encrypted import EncryptedBinaryField, EncryptedJSONField
from jobs.models.jobs import Job


class Handback(models.Model):
    """What a job has for Hop's clients and servers, or for the editor. Most jobs have nothing, and so no row."""

    job = models.OneToOneField(Job, models.CASCADE, primary_key=True, related_name="+")
    result = EncryptedJSONField(default=dict, help_text="Its rows and files, as the tags of Hop's XML.")
    variables = EncryptedJSONField(default=dict, help_text="Those that its submission watches.")
    answer = EncryptedBinaryField(default=b"", help_text="A web service's, until it is sent.")
    answer_status = models.PositiveSmallIntegerField(default=200)
    sampled_rows = EncryptedJSONField(null=True, help_text="By the engine's id for each pipeline that has some.")
    remote_runs = EncryptedJSONField(null=True, help_text="Those that may still go on, by their id on the server.")
    preview = EncryptedJSONField(null=True, help_text="Its rows, until the draft's next job.")

    class Meta:
        indexes = [models.Index(fields=["job"], condition=models.Q(remote_runs__isnull=False), name="has_remote_runs")]
