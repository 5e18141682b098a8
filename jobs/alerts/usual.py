"""What is usual for a schedule's jobs."""

import statistics
from typing import Literal

from jobs import limits
from jobs.models import Job, Occurrence, Status


def usual_of(job: Job, figure: Literal["seconds", "rows_written"]) -> float | None:
    """The median of its schedule's latest other dates that completed. None while there are too few."""
    completed = Occurrence.objects.filter(schedule=job.schedule_id, status=Status.COMPLETED)
    others = (
        completed.exclude(due_at=job.due_at or job.created_at)
        .exclude(job__continues=True)
        .order_by("-due_at")[: limits.USUAL_RUNS]
    )
    known = [value for value in others.values_list(figure, flat=True) if value is not None]
    return statistics.median(known) if len(known) >= limits.FEWEST_USUAL_RUNS else None
