"""Deletes the commits that no job could be relaunched on, and this machine's checkouts that no job needs."""

import shutil
from contextlib import suppress
from datetime import datetime, timedelta
from pathlib import Path
from uuid import uuid4

from django.db.models import Exists, F, Min, OuterRef, Q

from jobs.database import few_at_a_time
from jobs.models import ACTIVE, Chunk, Commit, Job, Project, Status
from jobs.projects.commits import checkouts_folder, entries_of
from jobs.projects.git import scratch_folder

# Longer than any sync, which needs its chunks and its checkout before the commit is saved.
_GRACE = timedelta(minutes=30)
_BATCH = 100


def delete_unused_commits(now: datetime) -> None:
    for project in Project.objects.exclude(commit=""):
        # The one before stays too: a job may be on its way to the queue with it.
        old = list(project.commits.order_by("-fetched_at").values_list("hash", flat=True)[2:])
        if old:
            used = project.jobs.order_by().values_list("commit", flat=True).distinct()
            unused = project.commits.filter(hash__in=set(old) - set(used), fetched_at__lt=now - _GRACE)
            unused.only("pk").delete()
    _delete_unused_chunks(now)


def delete_unused_checkouts(now: datetime) -> None:
    active = Job.objects.filter(status__in=ACTIVE, project=OuterRef("project"), commit=OuterRef("hash"))
    needed = set(Commit.objects.filter(Q(hash=F("project__commit")) | Exists(active)).values_list("digest", flat=True))
    # A running job may read a parent project's commit, which it checked out as it started.
    oldest = Job.objects.filter(status=Status.RUNNING).aggregate(start=Min("started_at"))["start"]
    unused_since = (min(now, oldest or now) - _GRACE).timestamp()
    # A sync that was killed leaves its scratch folder.
    for folder in (*checkouts_folder().iterdir(), *scratch_folder().iterdir()):
        with suppress(FileNotFoundError):
            if folder.name not in needed and folder.stat().st_mtime < unused_since:
                _delete_folder(folder)


def _delete_unused_chunks(now: datetime) -> None:
    idle = Chunk.objects.filter(needed_at__lt=now - _GRACE)
    unused = set(idle.values_list("digest", flat=True))
    for commit in few_at_a_time(Commit.objects.only("entries"), 10):
        unused.difference_update(*(entry.chunks for entry in entries_of(commit).values()))
    digests = list(unused)
    for start in range(0, len(digests), _BATCH):
        idle.filter(digest__in=digests[start : start + _BATCH]).delete()


def _delete_folder(folder: Path) -> None:
    # Renamed first, so that half of a checkout never passes for a whole one.
    shutil.rmtree(folder.rename(folder.with_name(uuid4().hex)), ignore_errors=True)
