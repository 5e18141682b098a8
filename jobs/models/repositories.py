from django.db import models
from django.utils import timezone

from jobs import limits
from jobs.models.encrypted import EncryptedBinaryField, EncryptedTextField
from jobs.models.options import between
from jobs.models.projects import Project

NO_COMMIT = "The repository has no commit yet"


class Repository(models.Model):
    """Where a project is synced from, and how the last sync went."""

    project = models.OneToOneField(Project, models.CASCADE, primary_key=True)
    url = models.CharField(max_length=2000, help_text="HTTPS, SSH or file://.")
    branch = models.CharField(max_length=250, blank=True, help_text="Empty follows the default branch.")
    folder = models.CharField(max_length=1000, blank=True, help_text="The project's home inside the repository.")
    username = models.CharField(max_length=200, blank=True, help_text="Only if the token needs a particular one.")
    token = EncryptedTextField(blank=True, help_text="For HTTPS.")
    ssh_key = EncryptedTextField(blank=True, help_text="A private key without a passphrase.")
    host_keys = models.TextField(blank=True, help_text="Lines of known_hosts. Empty trusts the first key seen.")
    webhook_secret = EncryptedTextField(blank=True)
    sync_seconds = models.PositiveIntegerField(
        default=60, validators=between(0, limits.LONGEST_SECONDS), help_text="0 turns the timer off."
    )

    next_sync_at = models.DateTimeField(null=True, blank=True)
    synced_at = models.DateTimeField(null=True, blank=True, help_text="The last sync that succeeded.")
    sync_error = models.TextField(blank=True, help_text="Why the last sync failed.")
    # Syncs are numbered as they begin, so that a slow one never undoes a later one.
    last_sync_begun = models.PositiveBigIntegerField(default=0)
    last_sync_ended = models.PositiveBigIntegerField(default=0)

    def __str__(self) -> str:
        return self.url

    @property
    def is_empty(self) -> bool:
        """And never had a commit, so that nothing is wrong. The editor can make the first."""
        return self.sync_error == NO_COMMIT and not self.synced_at


class Commit(models.Model):
    """A project's files at one commit. They are kept here, as a force-push can take them from the repository."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="commits")
    hash = models.CharField(max_length=64)
    branch = models.CharField(max_length=250)
    folder = models.CharField(max_length=1000, blank=True)
    subject = models.TextField(blank=True)
    author = models.TextField(blank=True)
    notices = models.JSONField(default=list, help_text="What was left out, and why.")
    is_whole = models.BooleanField(default=True, help_text="False if it lacks submodules or files in Git LFS.")
    entries = models.JSONField(help_text="The fields of an Entry, by its path.")
    digest = models.CharField(max_length=64, help_text="Of the entries.")
    fetched_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "hash"], name="one_commit_per_hash")]

    def __str__(self) -> str:
        return self.hash


class Chunk(models.Model):
    """A piece of a file, stored once for all the commits that have it."""

    digest = models.CharField(max_length=64, unique=True)
    needed_at = models.DateTimeField(default=timezone.now, db_index=True)
    content = EncryptedBinaryField(help_text="Compressed.")
