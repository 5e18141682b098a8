from pathlib import Path

from django.conf import settings
from django.db import models


class Kind(models.TextChoices):
    PIPELINE = "pipeline"
    WORKFLOW = "workflow"


class Project(models.Model):
    name = models.CharField(max_length=200, unique=True)
    folder = models.TextField(blank=True, help_text="The folder that `serve --project` named.")
    commit = models.CharField(max_length=64, blank=True, help_text="The commit that new jobs run.")
    run_configurations = models.JSONField(default=dict, help_text="Their names for each kind, the default first.")
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["name"]

    def __str__(self) -> str:
        return self.name

    @property
    def home(self) -> Path:
        """${PROJECT_HOME}, which lasts from job to job."""
        return Path(self.folder) if self.folder else settings.DATA_DIR / "projects" / str(self.pk)


class DefinitionFile(models.Model):
    """A pipeline or workflow that can be launched."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="files")
    path = models.CharField(max_length=1000, help_text="From the project's home.")
    kind = models.CharField(max_length=10, choices=Kind)
    name = models.TextField()
    description = models.TextField(blank=True)
    parameters = models.JSONField(default=list, help_text="The name, default and description of each.")
    problems = models.JSONField(default=list, help_text="Why it cannot run.")
    # Tells whether the file has changed since it was read.
    fingerprint = models.CharField(max_length=100, blank=True)

    class Meta:
        ordering = ["path"]
        constraints = [models.UniqueConstraint(fields=["project", "path"], name="one_file_per_path")]

    def __str__(self) -> str:
        return self.path
