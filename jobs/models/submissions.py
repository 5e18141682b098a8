from django.db import models

from jobs.models.encrypted import EncryptedBinaryField, EncryptedJSONField


class Submission(models.Model):
    """What a client posted to be run, in place of a project's file. Any of it may hold passwords."""

    definition = EncryptedBinaryField(default=b"", help_text="The XML of a pipeline or workflow.")
    archive = EncryptedBinaryField(default=b"", help_text="Or an export zip.")
    entry = models.TextField(blank=True, help_text="The file to run in the zip.")
    metadata = EncryptedJSONField(default=dict, help_text="Hop's metadata export.")
    variables = EncryptedJSONField(default=dict)
    start_action = models.TextField(blank=True)
    created_at = models.DateTimeField(auto_now_add=True, db_index=True)
