"""Turns the rows of a backup into a database that a service can start on."""

from pathlib import Path

from django.conf import settings
from django.db import connection
from django.utils import timezone

from hopcontrol.backups import tables
from hopcontrol.backups.manifest import DATABASE, BackupError, Manifest
from jobs.models import Checkpoint, Job, Project, Status, Worker
from jobs.projects.cleaning import delete_homes_of_deleted_branches
from jobs.projects.whereabouts import renew_identities
from jobs.queue.transitions import cancel_queued, finish


def restore_database(backup: Path, manifest: Manifest) -> int:
    """Returns how many jobs it had to end."""
    if connection.introspection.table_names():
        raise BackupError(f"The database {connection.settings_dict['NAME']} is not empty. Create a new one")
    with tables.all_or_nothing(), (backup / DATABASE).open() as file:
        tables.load(manifest.migrations, file)
        tables.upgrade()
        _set_aside_homes_of_deleted_projects()
        delete_homes_of_deleted_branches()
        renew_identities()
        return _end_jobs_in_doubt()


def _set_aside_homes_of_deleted_projects() -> None:
    """Numbers go on from the highest that is left, so a new project could get such a home for its own."""
    kept = {str(number) for number in Project.objects.values_list("pk", flat=True)}
    for folder in list(settings.DATA_DIR.glob("projects/*/")):
        if folder.name.isdecimal() and folder.name not in kept:
            folder.rename(folder.with_name(f"{folder.name}-deleted-{timezone.now():%Y%m%d%H%M%S}"))


def _end_jobs_in_doubt() -> int:
    """A service that was running has gone on with them since, and no job may start twice."""
    running = list(Job.objects.filter(status=Status.RUNNING))
    queued = list(Job.objects.filter(status=Status.QUEUED)) if Worker.objects.exists() else []
    doubt = "It had not ended when the backup was made, so more of its actions may have succeeded since"
    Checkpoint.objects.filter(job__in=running + queued).update(obstacle=doubt)
    for job in running:
        job.retries = 0
        finish(job, Status.FAILED, "Cut off: it was running when the backup was made, which does not know its end")
    for job in queued:
        cancel_queued(job, "It was queued when the backup was made, and may have run since")
    Worker.objects.all().delete()
    return len(running) + len(queued)
