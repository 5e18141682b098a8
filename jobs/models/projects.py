from pathlib import Path

from django.conf import settings
from django.db import models

from jobs import limits
from jobs.models.encrypted import EncryptedJSONField
from jobs.models.options import between
from jobs.models.receivers import receiver_names

BRANCH_FOLDER = "branch-"


class Kind(models.TextChoices):
    PIPELINE = "pipeline"
    WORKFLOW = "workflow"


class Reach(models.TextChoices):
    STANDARD = "standard", "Standard: all of the machine but the service and other projects"
    NARROW = "narrow", "Narrow: only its home, the system's programs and the paths below"
    OFF = "off", "Off: all that the service's user can reach"


class WithoutBranches(models.Manager["Project"]):
    def get_queryset(self) -> models.QuerySet["Project"]:
        return super().get_queryset().filter(trunk=None)


class Project(models.Model):
    """A branch that a developer launches has a row too, for its own commits, files and home. `objects` hides those."""

    name = models.CharField(max_length=200)
    trunk = models.ForeignKey(
        "self",
        models.CASCADE,
        null=True,
        blank=True,
        related_name="+",
        help_text="The project of which it is a branch.",
    )
    used_at = models.DateTimeField(null=True, blank=True, help_text="When a branch was last fetched or launched.")
    folder = models.TextField(blank=True, help_text="The folder that `serve --project` named.")
    commit = models.CharField(max_length=64, blank=True, help_text="The commit that new jobs run.")
    run_configurations = models.JSONField(default=dict, help_text="Their names for each kind, the default first.")
    max_parallel = models.PositiveSmallIntegerField(
        null=True,
        blank=True,
        validators=between(0, limits.PARALLEL_JOBS),
        help_text="How many of its jobs may run at once. Empty for no limit of its own.",
    )
    declared_max_parallel = models.PositiveSmallIntegerField(
        null=True, blank=True, help_text="The limit in its hopcontrol.yaml. The lower of the two holds."
    )
    receivers = receiver_names("The names of those who get its alerts.")
    declared_receivers = receiver_names("Those that its hopcontrol.yaml adds to them.")
    created_at = models.DateTimeField(auto_now_add=True)

    objects = WithoutBranches()
    with_branches = models.Manager["Project"]()

    class Meta:
        ordering = ["name"]
        constraints = [
            models.UniqueConstraint(fields=["name"], condition=models.Q(trunk=None), name="one_project_per_name"),
            models.UniqueConstraint(fields=["trunk", "name"], name="one_branch_per_name"),
        ]

    def __str__(self) -> str:
        return f"{self.trunk}@{self.name}" if self.trunk else self.name

    @classmethod
    def or_branch(cls, project_id: int | None, branch: str | None) -> "Project | None":
        rows = cls.with_branches
        return (rows.filter(trunk=project_id, name=branch) if branch else rows.filter(pk=project_id)).first()

    @property
    def main(self) -> "Project":
        """Whose name and settings its jobs have."""
        return self.trunk or self

    @property
    def limit(self) -> int | None:
        """The one that the queue keeps to."""
        return min((each for each in (self.max_parallel, self.declared_max_parallel) if each is not None), default=None)

    @property
    def all_receivers(self) -> list[str]:
        return sorted({*self.receivers, *self.declared_receivers})

    @property
    def data_folder(self) -> Path:
        return settings.DATA_DIR / "projects" / f"{BRANCH_FOLDER if self.trunk_id else ''}{self.pk}"

    @property
    def home(self) -> Path:
        """${PROJECT_HOME}, which lasts from job to job."""
        return Path(self.folder) if self.folder else self.data_folder / "home"


class ProjectSettings(models.Model):
    """What the project's files lack."""

    project = models.OneToOneField(Project, models.CASCADE, primary_key=True, related_name="+")
    environment_files = models.JSONField(default=list, help_text="Absolute, or from the project's home. The last wins.")
    variables = EncryptedJSONField(default=dict)
    secrets = EncryptedJSONField(default=dict)
    connections = EncryptedJSONField(default=dict, help_text="The fields of a Connection, by its name.")
    path_prefixes = EncryptedJSONField(default=dict, help_text="What each prefix is replaced by.")
    confinement = models.CharField(max_length=10, choices=Reach, default=Reach.STANDARD)
    readable_paths = models.JSONField(default=list)
    writable_paths = models.JSONField(default=list)
    worker_secrets = models.JSONField(default=list, help_text="Names or patterns of the HOP_* secrets that it gets.")
    revision = models.PositiveIntegerField(default=0)

    @classmethod
    def of(cls, project: Project) -> "ProjectSettings":
        return cls.objects.filter(project=project.main).first() or cls(project=project.main)


class Inspection(models.Model):
    """What the latest check found in the project as a whole."""

    project = models.OneToOneField(Project, models.CASCADE, primary_key=True, related_name="+")
    fingerprint = models.CharField(max_length=64, help_text="Of the files and the settings that were checked.")
    failure = models.TextField(blank=True, help_text="Why no job can start at all.")
    obstacles = models.JSONField(default=list, help_text="The fields of each Obstacle.")
    environment_files = models.JSONField(default=list, help_text="Those that can be chosen.")
    connections = EncryptedJSONField(default=dict, help_text="Those of its metadata.")
    run_configurations = EncryptedJSONField(default=dict, help_text="For each kind, the default first.")
    broken_schedules = models.JSONField(default=list, help_text="The ids of those that an alert has gone out for.")

    @classmethod
    def of(cls, project: Project) -> "Inspection":
        return cls.objects.filter(project=project).first() or cls(project=project)


class DefinitionFile(models.Model):
    """A pipeline or workflow that can be launched."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="files")
    path = models.CharField(max_length=1000, help_text="From the project's home.")
    kind = models.CharField(max_length=10, choices=Kind)
    name = models.TextField()
    description = models.TextField(blank=True)
    parameters = models.JSONField(default=list, help_text="The name, default and description of each.")
    is_readable = models.BooleanField(default=True)
    problems = models.JSONField(default=list, help_text="Why it cannot run.")
    warnings = models.JSONField(default=list, help_text="What may be a mistake.")

    class Meta:
        ordering = ["path"]
        constraints = [models.UniqueConstraint(fields=["project", "path"], name="one_file_per_path")]

    def __str__(self) -> str:
        return self.path
