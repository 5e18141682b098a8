"""Remembers which files a schedule with `on_file` has seen, and gives each its one job."""

import hashlib
import json
from datetime import datetime, timedelta

from django.db import transaction
from django.db.models import F

from engine.definitions.job_dates import FILE
from jobs import limits
from jobs.alerts.troubles import report_trouble, report_well
from jobs.errors import Refused
from jobs.models import FileWatch, Job, Schedule, SeenFile
from jobs.projects.lister import ListedFile
from jobs.queue.launching import enqueue_all
from jobs.schedules.event_jobs import job_fields, room_for

_TOPIC = "files"
_LONGEST_PAUSE_SECONDS = 60
_BATCH = 500


def restart_watch(schedule: Schedule, now: datetime) -> None:
    """For a glob that is new, changed or gone. The files that had a job under the old one get no second."""
    watch = FileWatch.objects.filter(schedule=schedule)
    if not schedule.on_file:
        watch.delete()
        report_well(schedule, topic=_TOPIC)
    elif not watch.update(next_look_at=now, set_at=now, looked_at=None, error="", revision=F("revision") + 1):
        if FileWatch.objects.count() >= limits.FILE_WATCHES:
            raise Refused(f"{limits.FILE_WATCHES} schedules watch for files, which is the most", field="on_file")
        FileWatch.objects.create(schedule=schedule, next_look_at=now, set_at=now)


def next_look(schedule: Schedule, now: datetime) -> datetime:
    return now + timedelta(seconds=min(schedule.settle_seconds, _LONGEST_PAUSE_SECONDS))


@transaction.atomic
def store_listing(watch: FileWatch, files: list[ListedFile], began_at: datetime, now: datetime) -> None:
    """A file is marked together with its job, or not at all."""
    if not (schedule := _end_look(watch, now, set_at=None, error="")):
        return
    listed = {_version_of(file): file for file in sorted(files, key=lambda file: (file.modified_ms, file.path))}
    known = set(watch.files.values_list("version", flat=True))
    gone = list(known - listed.keys())
    for start in range(0, len(gone), _BATCH):
        watch.files.filter(version__in=gone[start : start + _BATCH]).delete()
    new = (
        SeenFile(watch=watch, version=version, name=file.shown, state=_first_state(file, watch), found_at=now)
        for version, file in listed.items()
        if version not in known
    )
    SeenFile.objects.bulk_create(new, batch_size=_BATCH)
    settled_since = began_at - timedelta(seconds=schedule.settle_seconds)
    settled = watch.files.filter(state=SeenFile.State.WAITING, found_at__lte=settled_since).order_by("id")
    if versions := list(settled.values_list("version", flat=True)[: room_for(schedule)]):
        watch.files.filter(version__in=versions).update(state=SeenFile.State.LAUNCHED)
        _launch(schedule, [listed[version] for version in versions], now)
    report_well(schedule, topic=_TOPIC)


@transaction.atomic
def store_failure(watch: FileWatch, error: str, now: datetime) -> None:
    """What was known of the files stays, so that none seems new afterwards."""
    error = error[: limits.REASON_CHARACTERS]
    if schedule := _end_look(watch, now, error=error):
        report_trouble(schedule, f"The look for its files failed: {error}", topic=_TOPIC)


def _end_look(watch: FileWatch, now: datetime, **outcome: object) -> Schedule | None:
    """Locks its schedule. None if an edit or another worker's look has come in between."""
    if schedule := Schedule.objects.select_for_update(no_key=True).filter(pk=watch.pk, enabled=True).first():
        unchanged = FileWatch.objects.filter(pk=watch.pk, revision=watch.revision)
        if unchanged.update(
            revision=F("revision") + 1, looked_at=now, next_look_at=next_look(schedule, now), **outcome
        ):
            return schedule
    return None


def _version_of(file: ListedFile) -> str:
    return hashlib.sha256(json.dumps([file.path, file.size, file.modified_ms]).encode()).hexdigest()


def _first_state(file: ListedFile, watch: FileWatch) -> SeenFile.State:
    # Servers tell whole seconds, and a file from the very second of saving may be new.
    latest_ms = file.modified_ms + (0 if file.modified_ms % 1000 else 999)
    was_there = watch.set_at and latest_ms < watch.set_at.timestamp() * 1000
    return SeenFile.State.LEFT_ALONE if was_there else SeenFile.State.WAITING


def _launch(schedule: Schedule, files: list[ListedFile], now: datetime) -> None:
    """No two jobs of a schedule have one date, so theirs are a microsecond apart."""
    alike = job_fields(schedule)
    jobs = [Job(**alike, due_at=now + number * timedelta.resolution) for number in range(len(files))]
    for job, file in zip(jobs, files, strict=True):
        job.parameters = schedule.parameters | {FILE: file.address}
        job.typed_parameters = [name for name in schedule.typed_parameters or () if name != FILE] or None
    enqueue_all(jobs)
