"""Turns the rows of a backup into a database that a service can start on."""

from pathlib import Path

from django.core.management import call_command
from django.db import connection

from hopcontrol.backups import tables
from hopcontrol.backups.manifest import DATABASE, BackupError, Manifest
from jobs.models import Job, Status, Worker
from jobs.queue.transitions import cancel_queued, finish


def restore_database(backup: Path, manifest: Manifest) -> int:
    """Returns how many jobs it had to end."""
    if connection.introspection.table_names():
        raise BackupError(f"The database {connection.settings_dict['NAME']} is not empty. Create a new one")
    with tables.all_or_nothing(), (backup / DATABASE).open() as file:
        tables.load(manifest.migrations, file)
        call_command("migrate", verbosity=0, skip_checks=True)
        return _end_jobs_in_doubt()


def _end_jobs_in_doubt() -> int:
    """A service that was running has gone on with them since, and no job may start twice."""
    running = list(Job.objects.filter(status=Status.RUNNING))
    queued = list(Job.objects.filter(status=Status.QUEUED)) if Worker.objects.exists() else []
    for job in running:
        job.retries = 0
        finish(job, Status.FAILED, "Cut off: it was running when the backup was made, which does not know its end")
    for job in queued:
        cancel_queued(job, "It was queued when the backup was made, and may have run since")
    Worker.objects.all().delete()
    return len(running) + len(queued)
