"""The jobs of schedules with `after` or `on_file`. What finds no room waits, as it does not come again."""

from jobs import limits
from jobs.models import ACTIVE, Job, Schedule, Status, Trigger


def room_for(schedule: Schedule) -> int:
    """How many more jobs it may have now. Half of the queue is left to everything else."""
    own = limits.ACTIVE_JOBS_OF_A_SCHEDULE - schedule.jobs.filter(status__in=ACTIVE).count()
    return max(min(own, limits.QUEUED_JOBS // 2 - Job.objects.filter(status=Status.QUEUED).count()), 0)


def job_fields(schedule: Schedule) -> dict[str, object]:
    """A file that has gone still gets its job, whose failure shows in the history and raises the alerts."""
    described = schedule.project.files.filter(path=schedule.file).values("kind", "name").first()
    own = {"project": schedule.project, "schedule": schedule, "trigger": Trigger.SCHEDULE}
    return {**schedule.launch_options(), **(described or {}), **own}
