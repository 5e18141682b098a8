"""Pings an outside monitor while jobs can be scheduled and run. Its silence is the alert when everything is down.

As an internal task, a ping has passed through beat, the broker, a worker and the database.
"""

from datetime import datetime, timedelta

from jobs import limits
from jobs.alerts.errors import NotDelivered
from jobs.alerts.web_requests import call
from jobs.database import release_connection
from jobs.models import Preferences, Queue, Watch, Worker
from jobs.watch.absence import earliest_run


def ping_monitor(now: datetime) -> None:
    if not (url := Preferences.load().monitor_url):
        return
    watch = Watch.objects.filter(pk=Watch.load().pk)
    if hindrance := _hindrance(now):
        watch.update(ping_problem=f"No ping is sent while {hindrance}")
        return
    release_connection()
    try:
        call(url, "The monitor")
    except NotDelivered as error:
        watch.update(ping_problem=str(error))
    else:
        watch.update(pinged_at=now, ping_problem="")


def _hindrance(now: datetime) -> str:
    if not Worker.objects.taking_jobs().exists():
        return "no worker takes jobs"
    if Queue.load().max_parallel == 0:
        return "Max in parallel is 0"
    due = earliest_run()
    return "schedules are overdue" if due and now - due > timedelta(seconds=limits.LATE_SECONDS) else ""
