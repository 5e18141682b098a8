"""Remembers which files a schedule with `on_file` has seen, and gives each its one job."""

from datetime import datetime

from django.db.models import F

from jobs import limits
from jobs.alerts.troubles import report_well
from jobs.errors import Refused
from jobs.models import FileWatch, Schedule

_TOPIC = "files"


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
