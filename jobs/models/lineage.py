"""Lineage. A dataset is stored as users see it: `connection:table`, a path from the project's home, or a URL."""

from django.db import models

from jobs.models.jobs import Job
from jobs.models.projects import Project


class DatasetKind(models.TextChoices):
    TABLE = "table"
    FILE = "file"
    URL = "url", "URL"


class FileCall(models.Model):
    """A step that runs another file. The check stores them."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="+", db_index=False)
    caller = models.TextField(help_text="From the project's home.")
    step = models.TextField()
    called = models.TextField(help_text="From the project's home.")

    class Meta:
        indexes = [models.Index(fields=["project", "called"], name="call_by_called")]


class Tracing(models.Model):
    """How far a project's lineage has been worked out. The next four models hold what was found."""

    project = models.OneToOneField(Project, models.CASCADE, primary_key=True, related_name="+")
    fingerprint = models.CharField(max_length=64, help_text="That of the Inspection which it goes with.")
    failure = models.TextField(blank=True, help_text="Why there is none.")
    tried_at = models.DateTimeField()
    gaps = models.JSONField(default=list, help_text="The file and the cause of each thing that was not followed.")
    digests = models.JSONField(default=dict, help_text="Of each file's bytes, by its path.")


class Traced(models.Model):
    project = models.ForeignKey(Project, models.CASCADE, related_name="+", db_index=False)

    class Meta:
        abstract = True


class DatasetName(Traced):
    """A dataset that some file names, or one of its columns."""

    dataset = models.TextField()
    kind = models.CharField(max_length=5, choices=DatasetKind)
    column = models.TextField(blank=True)
    folded = models.TextField(help_text="What a search is matched with, as SQLite knows the case of ASCII only.")

    class Meta:
        indexes = [models.Index(fields=["project", "dataset"], name="name_by_dataset")]


class DatasetAccess(Traced):
    """A step that reads or writes a dataset, going by its settings."""

    file = models.TextField()
    step = models.TextField()
    dataset = models.TextField()
    writes = models.BooleanField()

    class Meta:
        indexes = [
            models.Index(fields=["project", "dataset"], name="access_by_dataset"),
            models.Index(fields=["project", "file"], name="access_by_file"),
        ]


class Flow(Traced):
    """A step writes the target from the source. A blank column is the dataset as a whole."""

    file = models.TextField()
    step = models.TextField()
    source = models.TextField()
    source_column = models.TextField(blank=True)
    target = models.TextField()
    target_column = models.TextField(blank=True)

    class Meta:
        indexes = [
            models.Index(fields=["project", "source"], name="flow_by_source"),
            models.Index(fields=["project", "target"], name="flow_by_target"),
        ]


class StepText(Traced):
    """The texts that are set in a step, without secrets."""

    file = models.TextField()
    step = models.TextField()
    texts = models.JSONField(help_text="The label and the text of each.")
    folded = models.TextField()

    class Meta:
        indexes = [models.Index(fields=["project"], name="text_by_project")]


class JobDataset(models.Model):
    """A dataset that a step of a job really read or wrote, in all of that step's runs and copies."""

    job = models.ForeignKey(Job, models.CASCADE, related_name="datasets", db_index=False)
    number = models.PositiveIntegerField(help_text="In the order in which they were first touched.")
    # The job's, so that one index finds who last wrote a dataset. The row goes with the job.
    project = models.ForeignKey(
        Project, models.DO_NOTHING, null=True, related_name="+", db_constraint=False, db_index=False
    )
    file = models.TextField(help_text="The pipeline or workflow that has the step.")
    step = models.TextField()
    dataset = models.TextField()
    kind = models.CharField(max_length=5, choices=DatasetKind)
    writes = models.BooleanField()
    rows = models.BigIntegerField(null=True, help_text="Null unless the step's count is of this dataset alone.")
    namespace = models.TextField(help_text="After OpenLineage's conventions, as is the full name.")
    full_name = models.TextField()

    class Meta:
        ordering = ["job_id", "number"]
        constraints = [models.UniqueConstraint(fields=["job", "number"], name="one_dataset_per_number")]
        indexes = [
            models.Index(fields=["project", "dataset", "writes", "id"], name="job_dataset_by_name"),
            models.Index(fields=["project", "file", "id"], name="job_dataset_by_file"),
        ]
