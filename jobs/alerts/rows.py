"""Tells when a schedule's job has completed with too few rows."""

from jobs.alerts.troubles import mark_well, open_troubles, report_trouble
from jobs.alerts.usual import usual_of
from jobs.models import Job, Purpose, Schedule

_TOPIC = "rows"


def check_rows(job: Job) -> None:
    """In the transaction that completes it."""
    if not (job.schedule_id and job.due_at) or job.purpose == Purpose.OTHER_WORK:
        return
    schedule = Schedule.objects.only("min_rows", "min_rows_percent").filter(pk=job.schedule_id).first()
    rows = _rows_of(job)
    if schedule and (shortfall := _shortfall(job, rows, schedule)):
        state = "may have written too few rows" if rows is None else "wrote too few rows"
        report_trouble(job, shortfall, topic=_TOPIC, state=state, seen_at=job.due_at)
    else:
        # A good run for an earlier date says nothing of the latest.
        mark_well(open_troubles().filter(topic=_TOPIC, schedule=job.schedule_id, seen_at__lte=job.due_at))


def _shortfall(job: Job, rows: int | None, schedule: Schedule) -> str:
    least, percent = schedule.min_rows, schedule.min_rows_percent
    if rows is None:
        return f"It is not known how many rows job {job.pk} wrote" if least or percent else ""
    if least and rows < least:
        return f"Job {job.pk} wrote {rows:,}, and at least {least:,} are expected"
    if percent and (usual := usual_of(job, "rows_written")) and rows * 100 < usual * percent:
        return f"Job {job.pk} wrote {rows:,}, which is less than {percent}% of the usual {usual:,.0f}"
    return ""


def _rows_of(job: Job) -> int | None:
    """One that continues another has done only the rest of the work."""
    parts = [job.rows_written]
    while job.continues and job.origin:
        job = job.origin
        parts.append(job.rows_written)
    return None if job.continues or None in parts else sum(filter(None, parts))
