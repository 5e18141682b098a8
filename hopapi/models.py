from uuid import uuid4

from django.db import models
from django.db.models.functions import Coalesce
from django.utils import timezone

from jobs.models import Job, Kind, Project, Submission
from jobs.models.encrypted import EncryptedJSONField

ID_CHARACTERS = 200
# For a constraint, to which no two nulls are alike.
_PROJECT = Coalesce("project", 0, output_field=models.BigIntegerField())


def _project() -> "models.ForeignKey[Project | None, Project | None]":
    """Without an index, which SQLite would take for a team's every lookup, and read whole."""
    return models.ForeignKey(Project, models.CASCADE, null=True, related_name="+", db_index=False)


class Phase(models.TextChoices):
    REGISTERED = "registered"
    PREPARED = "prepared"
    REFUSED = "refused", "Could not be prepared"
    ABANDONED = "abandoned", "Stopped before its start"
    STARTED = "started"
    STOPPED = "stopped", "Stopped through /hop"


UNSTARTED = (Phase.REGISTERED, Phase.PREPARED, Phase.REFUSED, Phase.ABANDONED)


class Registration(models.Model):
    """What a /hop id stands for. Each start makes a new job, and it points at the latest.

    A job that was launched in another way has its own uuid as its id, and gets a row only once /hop changes it.
    """

    id = models.UUIDField(primary_key=True, default=uuid4)
    kind = models.CharField(max_length=10, choices=Kind)
    name = models.CharField(max_length=1000)
    phase = models.CharField(max_length=10, choices=Phase, default=Phase.REGISTERED)
    removed = models.BooleanField(default=False)
    created_at = models.DateTimeField(default=timezone.now)
    job = models.OneToOneField(Job, models.SET_NULL, null=True, related_name="registration")

    project = _project()

    # What was posted.
    submission = models.ForeignKey(Submission, models.CASCADE, null=True, related_name="+")
    parameters = EncryptedJSONField(default=dict)
    run_configuration = models.CharField(max_length=200, blank=True)
    log_level = models.CharField(max_length=10, blank=True)

    prepared_at = models.DateTimeField(null=True)
    transforms = models.JSONField(default=list, help_text="Their snapshots, once it is prepared.")
    problem = models.TextField(blank=True, help_text="Why it could not be prepared.")

    class Meta:
        indexes = [
            models.Index(fields=["name", "created_at"], name="registration_by_name"),
            models.Index(fields=["phase", "created_at"], name="registration_by_phase"),
        ]

    @classmethod
    def standing_for(cls, job: Job, **fields: object) -> "Registration":
        """Unsaved."""
        alike = {name: getattr(job, name) for name in ("kind", "name", "project_id", "created_at")}
        return cls(id=job.uuid, phase=Phase.STARTED, job=job, **alike, **fields)

    @property
    def current_job(self) -> Job | None:
        return None if self.phase in UNSTARTED else self.job


class PostedExecution(models.Model):
    """Execution information that a client keeps here. Its definition and metadata may hold passwords."""

    project = _project()
    location = models.CharField(max_length=ID_CHARACTERS)
    uid = models.CharField(max_length=ID_CHARACTERS)
    parent_uid = models.CharField(max_length=ID_CHARACTERS, blank=True)
    type = models.CharField(max_length=ID_CHARACTERS, blank=True)
    name = models.TextField(blank=True)
    execution = EncryptedJSONField(null=True)
    state = EncryptedJSONField(null=True)
    created_at = models.DateTimeField(default=timezone.now, db_index=True)

    class Meta:
        ordering = ["-created_at"]
        indexes = [models.Index(fields=["location", "parent_uid", "created_at"], name="posted_by_parent")]
        constraints = [models.UniqueConstraint("location", "uid", _PROJECT, name="one_posted_execution_per_id")]


class PostedData(models.Model):
    """Sampled rows of a posted execution, kept as they came."""

    project = _project()
    location = models.CharField(max_length=ID_CHARACTERS)
    parent_uid = models.CharField(max_length=ID_CHARACTERS)
    owner_uid = models.CharField(max_length=ID_CHARACTERS, blank=True)
    content = EncryptedJSONField()
    created_at = models.DateTimeField(default=timezone.now, db_index=True)

    class Meta:
        constraints = [models.UniqueConstraint("location", "parent_uid", "owner_uid", _PROJECT, name="one_per_owner")]
