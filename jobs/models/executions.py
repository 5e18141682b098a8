from typing import Any

from django.db import models

from engine.definitions.parsing import Definition, parse_definition
from jobs.models.encrypted import EncryptedBinaryField, EncryptedJSONField
from jobs.models.jobs import Job
from jobs.models.projects import Kind


class StoredDefinition(models.Model):
    """The bytes of a pipeline or workflow as it ran, kept once for all the jobs that ran it."""

    digest = models.CharField(primary_key=True, max_length=64)
    content = EncryptedBinaryField()


class Execution(models.Model):
    """A pipeline or workflow that a job ran: its own, which is number 0, or a nested one."""

    job = models.ForeignKey(Job, models.CASCADE, related_name="executions", db_index=False)
    number = models.PositiveIntegerField(help_text="In the order in which they started.")
    uid = models.CharField(max_length=36, db_index=True, help_text="The engine's id for it.")
    parent_uid = models.CharField(max_length=36, blank=True)
    caller_id = models.CharField(max_length=100, blank=True, help_text="In the parent's snapshot.")
    caller = models.TextField(blank=True, help_text="The action or transform that started it.")
    kind = models.CharField(max_length=10, choices=Kind)
    name = models.TextField()
    status = models.CharField(max_length=30, help_text="In Hop's words.")
    stored_definition = models.ForeignKey(StoredDefinition, models.PROTECT, related_name="executions")
    snapshot = models.JSONField(help_text="The engine's snapshot, with `samples`, `first_line` and `end_line`.")

    class Meta:
        ordering = ["job_id", "number"]
        constraints = [models.UniqueConstraint(fields=["job", "number"], name="one_execution_per_number")]

    @property
    def definition(self) -> Definition:
        return parse_definition(bytes(self.stored_definition.content), self.snapshot["uri"])

    @property
    def was_cut_off(self) -> bool:
        """A job that is killed sends no last word, so what is stored of its runs says that they go on."""
        return self.job.ended_at is not None and not self.status.startswith(("Finished", "Stopped"))

    @property
    def shown_status(self) -> str:
        return "Stopped" if self.was_cut_off else self.status

    @property
    def shown_snapshot(self) -> dict[str, Any]:
        if not (self.was_cut_off and self.job.ended_at):
            return self.snapshot
        snapshot = self.snapshot | {"status": "Stopped", "ended_at": self.job.ended_at.timestamp()}
        if "transforms" in snapshot:
            snapshot["transforms"] = [
                copy if copy["status"] == "Finished" else copy | {"status": "Stopped"}
                for copy in snapshot["transforms"]
            ]
        return snapshot


class Sniff(models.Model):
    """A request for rows on its way from a web process to a job, and the reply on its way back."""

    job = models.ForeignKey(Job, models.CASCADE, related_name="sniffs")
    request = models.JSONField()
    reply = EncryptedJSONField(null=True)
