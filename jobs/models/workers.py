from datetime import timedelta
from uuid import uuid4

from django.db import models
from django.db.models.functions import Now

from jobs.models.projects import Project

# A worker that has missed this much of its heartbeat is no longer counted on.
ALIVE_WITHIN = timedelta(seconds=15)
SHUTTING_DOWN = "It is shutting down"


class WorkerQuerySet(models.QuerySet["Worker"]):
    def alive(self) -> "WorkerQuerySet":
        return self.filter(seen_at__gte=Now() - ALIVE_WITHIN)

    def taking_jobs(self) -> "WorkerQuerySet":
        return self.alive().filter(holding="")


class Worker(models.Model):
    """One worker process, from its start to its end. Its heartbeat stands for all of its jobs."""

    id = models.UUIDField(primary_key=True, default=uuid4)
    name = models.CharField(max_length=300)
    # Workers of one machine or container share its CPU and memory, which are counted once.
    machine = models.CharField(max_length=300)
    started_at = models.DateTimeField(auto_now_add=True)
    # By the database's clock, which is the only one that all machines share.
    seen_at = models.DateTimeField(db_default=Now())
    suspected_at = models.DateTimeField(null=True, help_text="When the reaper found it silent.")
    holding = models.CharField(max_length=100, blank=True, help_text="Why it takes no jobs, if it does not.")
    confinement_gaps = models.TextField(blank=True, help_text="Empty if it confines its jobs in full.")
    cores = models.FloatField(default=0)
    cores_used = models.FloatField(default=0)
    memory_bytes = models.BigIntegerField(default=0)
    memory_used_bytes = models.BigIntegerField(default=0)
    homes = models.JSONField(default=list, help_text="The projects whose served folder or written home it has.")

    # Known only in its own process: the projects whose home it has waited for in vain.
    lost_homes: frozenset[int] = frozenset()

    objects = WorkerQuerySet.as_manager()

    class Meta:
        ordering = ["name"]

    def __str__(self) -> str:
        return self.name


class WrittenHome(models.Model):
    """The copy of a project's home that counts, since jobs have written to it or to that of its parent."""

    project = models.OneToOneField(Project, models.CASCADE, primary_key=True, related_name="written_home")
    identity = models.CharField(max_length=32, unique=True, help_text="Also kept beside that copy.")
    host = models.CharField(max_length=300, help_text="Where it was first written.")
    since = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return f"The home of {self.project}"
