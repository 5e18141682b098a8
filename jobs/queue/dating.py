"""Gives a job its date as it is queued, and hands that on to the jobs that repeat it."""

from typing import Any

from jobs.dated_parameters import with_dates
from jobs.models import Job, Purpose

_KEPT = ("schedule_id", "due_at", "time_zone", "previous_due_at", "dated_parameters", "purpose")


def give_date(job: Job) -> None:
    job.due_at = job.due_at or job.created_at
    job.time_zone = job.time_zone or (job.schedule.time_zone if job.schedule else None)
    if job.submission_id and not job.draft:
        return  # Its parameters may refer to the date that was posted with it.
    values = with_dates(job.parameters, job.due)
    written = {name: text for name, text in job.parameters.items() if text != values[name]}
    # A relaunch may have put a value of its own in the place of one.
    earlier = job.dated_parameters or {}
    kept = {name: earlier[name] for name, text in with_dates(earlier, job.due).items() if text == values.get(name)}
    job.parameters, job.dated_parameters = values, kept | written or None


def same_date(job: Job) -> dict[str, Any]:
    kept = {name: getattr(job, name) for name in _KEPT}
    return kept if job.due_at else kept | {"due_at": job.created_at, "purpose": Purpose.OTHER_WORK}
