"""What becomes of a schedule's past when it moves to another project."""

from jobs.access.links import common_rights
from jobs.errors import WrongState
from jobs.models import ACTIVE, Project, Role, Schedule, Trouble


def leave_history_behind(schedule: Schedule, target: Project) -> None:
    """Its jobs stay in their project. Unless the same people see both, they must no longer show with the schedule."""
    pairs = ((schedule.project, target), (target, schedule.project))
    if all(common_rights(one).has(Role.VIEWER, other) for one, other in pairs):
        return
    if schedule.jobs.filter(status__in=ACTIVE).exists() or schedule.backfills.filter(ended_at=None).exists():
        raise WrongState("It has a job or a backfill that has not ended. Wait for the end, or cancel it first")
    schedule.jobs.update(schedule=None)
    schedule.occurrences.update(job=None)
    schedule.backfills.all().delete()
    schedule.skips.all().delete()
    Trouble.objects.filter(schedule=schedule).delete()
