from pathlib import PurePosixPath

from django.conf import settings
from django.db import models

from engine.definitions.parsing import KINDS
from jobs.models.encrypted import EncryptedBinaryField
from jobs.models.projects import Project


class Draft(models.Model):
    """One user's copy of one file of a project."""

    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="+")
    project = models.ForeignKey(Project, models.CASCADE, related_name="+")
    path = models.CharField(max_length=1000, help_text="From the project's home.")
    saved_with = models.ForeignKey(
        "self",
        models.CASCADE,
        null=True,
        blank=True,
        related_name="companions",
        help_text="Of a unit test's or a data set's file: the draft of its pipeline.",
    )
    base = EncryptedBinaryField(default=b"", help_text="The file that it started from. Empty for a new one.")
    content = EncryptedBinaryField(default=b"")
    is_changed = models.BooleanField(default=False, help_text="Whether the content differs from the base.")
    version = models.PositiveIntegerField(default=1)
    branch = models.CharField(max_length=250, blank=True, help_text="Where its base is, if not in service.")
    trunk_base = EncryptedBinaryField(default=b"", help_text="With a branch: its last base that was in service.")
    # Old jobs are deleted by the thousand, and no draft needs to hear of it.
    job = models.ForeignKey(
        "Job", models.DO_NOTHING, null=True, blank=True, related_name="+", db_constraint=False, db_index=False
    )
    changed_at = models.DateTimeField(auto_now=True)

    class Meta:
        ordering = ["path"]
        constraints = [
            models.UniqueConstraint(
                fields=["user", "project", "path"], condition=models.Q(saved_with=None), name="one_draft_per_file"
            ),
            models.UniqueConstraint(fields=["saved_with", "path"], name="one_companion_per_file"),
        ]

    def __str__(self) -> str:
        return self.path

    @property
    def kind(self) -> str:
        """Empty for a companion."""
        return KINDS.get(PurePosixPath(self.path).suffix.lower(), "")

    def base_on(self, branch: str) -> bytes:
        """What it takes the file to be there. The empty branch is the one in service."""
        return bytes(self.trunk_base if self.branch and branch != self.branch else self.base)


class DraftState(models.Model):
    """What undo brings back, or redo. The newest row of each sort is the next."""

    draft = models.ForeignKey(Draft, models.CASCADE, related_name="states")
    is_undone = models.BooleanField(default=False)
    content = EncryptedBinaryField(help_text="Compressed.")
