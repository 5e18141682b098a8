"""Deletes the commits and branches that are no longer used, and this machine's folders that no job needs."""

import shutil
from contextlib import suppress
from datetime import datetime, timedelta
from pathlib import Path
from uuid import uuid4

from django.conf import settings
from django.db import transaction
from django.db.models import Exists, F, Min, OuterRef, Q

from jobs import limits
from jobs.database import few_at_a_time
from jobs.models import ACTIVE, Chunk, Commit, Job, Project, Status
from jobs.models.projects import BRANCH_FOLDER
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
            used = project.jobs.filter(branch=None).order_by().values_list("commit", flat=True).distinct()
            unused = project.commits.filter(hash__in=set(old) - set(used), fetched_at__lt=now - _GRACE)
            unused.only("pk").delete()
    _delete_unused_chunks(now)


def delete_unused_branches(now: datetime) -> None:
    """And the old commits of those that are in use. Their jobs stay in the history."""
    limit, active = now - timedelta(days=limits.BRANCH_KEPT_DAYS), Job.objects.filter(status__in=ACTIVE)
    for branch in Project.with_branches.exclude(trunk=None):
        with transaction.atomic():
            # A launch has the same lock until its job is queued.
            if not (locked := Project.with_branches.select_for_update().filter(pk=branch.pk).first()):
                continue
            in_use = set(active.filter(branch=locked.name).order_by().values_list("commit", flat=True))
            if not in_use and locked.used_at and locked.used_at < limit:
                locked.delete()
            else:
                old = locked.commits.filter(fetched_at__lt=limit).exclude(hash__in={locked.commit, *in_use})
                old.only("pk").delete()


def delete_homes_of_deleted_branches() -> None:
    # Listed first, since a branch has its row before it has a folder.
    folders = set(settings.DATA_DIR.glob(f"projects/{BRANCH_FOLDER}*"))
    for folder in folders - {branch.data_folder for branch in Project.with_branches.exclude(trunk=None)}:
        shutil.rmtree(folder, ignore_errors=True)


def delete_unused_checkouts(now: datetime) -> None:
    delete_homes_of_deleted_branches()
    active = Job.objects.filter(status__in=ACTIVE, commit=OuterRef("hash"))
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
