"""The variables that tell a job its date, and its schedule's earlier ones."""

from engine.definitions.job_dates import DUE, LAST_SUCCESS, PREVIOUS, date_variables
from jobs.models import Job, Occurrence


def variables_of_dates(job: Job) -> dict[str, str]:
    """The last success is looked up as the job starts, since the job before it may only just have ended."""
    previous, last_success = job.previous_due_at, None
    if job.schedule_id:
        earlier = Occurrence.objects.filter(schedule=job.schedule_id, due_at__lt=job.due).order_by("-due_at")
        dates = earlier.values_list("due_at", flat=True)
        # A schedule that has no times of its own goes by those that it has had.
        previous = previous or dates.filter(extra=False).first()
        last_success = dates.exclude(succeeded_at=None).first()
    variables = date_variables(DUE, job.due)
    for stem, moment in ((PREVIOUS, previous), (LAST_SUCCESS, last_success)):
        variables |= date_variables(stem, moment and moment.astimezone(job.due.tzinfo))
    return variables
