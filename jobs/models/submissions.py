from django.db import models

from jobs.models.encrypted import EncryptedBinaryField, EncryptedJSONField


class Submission(models.Model):
    """What a client posted to be run, in place of a project's file or along with it. Any of it may hold passwords."""

    definition = EncryptedBinaryField(default=b"", help_text="The XML of a pipeline or workflow.")
    archive = EncryptedBinaryField(default=b"", help_text="Or an export zip.")
    entry = models.TextField(blank=True, help_text="The file to run in the zip.")
    metadata = EncryptedJSONField(default=dict, help_text="Hop's metadata export.")
    variables = EncryptedJSONField(default=dict)
    start_action = models.TextField(blank=True)
    previous_result = EncryptedBinaryField(default=b"", help_text="Hop's XML of the rows and files to start with.")
    log_file = models.JSONField(default=dict, help_text="Its `name`, `append` and `create_folder`.")
    answer = models.JSONField(default=dict, help_text="A web service's `transform`, `field` and `status_field`.")
    watched_variables = models.JSONField(default=list)
    trial = EncryptedJSONField(
        null=True, help_text="A preview's `step`, `rows` and `until`, or the unit `test`, and the unsaved `data_sets`."
    )
    created_at = models.DateTimeField(auto_now_add=True, db_index=True)
