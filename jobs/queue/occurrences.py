"""Remembers how a schedule's work for each date ended."""

from typing import Any

from jobs.models import Job, Occurrence, Purpose, Status


def record_occurrence(job: Job) -> Occurrence | None:
    """Called in the transaction that ends the job, unless a retry follows. None if it changes nothing."""
    if not (job.schedule_id and job.due_at) or job.purpose == Purpose.OTHER_WORK:
        return None
    # It may have been deleted while the job ran.
    job.refresh_from_db(fields=["schedule"])
    if not job.schedule_id:
        return None
    date: dict[str, Any] = {"schedule_id": job.schedule_id, "due_at": job.due_at}
    outcome = {
        "status": job.status,
        "job": job,
        "extra": job.purpose == Purpose.EXTRA,
        "ended_at": job.ended_at,
        "seconds": job.duration_seconds,
        "rows_written": job.rows_written,
    }
    if job.status == Status.COMPLETED:
        outcome["succeeded_at"] = job.ended_at
    if job.started_at:
        return Occurrence.objects.update_or_create(outcome, **date)[0]
    # One that never started has undone nothing of what an earlier job did.
    occurrence, is_new = Occurrence.objects.get_or_create(outcome, **date)
    return occurrence if is_new else None
