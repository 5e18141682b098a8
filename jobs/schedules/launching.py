"""Stores the jobs and skips of schedules that are due, in a few queries for all of them."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from datetime import datetime

from jobs import limits
from jobs.models import ACTIVE, DefinitionFile, Job, Purpose, Schedule, Skip, Status, Trigger, Worker
from jobs.queue.launching import enqueue_all
from jobs.schedules.dates import time_before
from jobs.schedules.policies import decide
from jobs.schedules.timing import Backlog


def launch_backlogs(backlogs: Sequence[Backlog], now: datetime) -> None:
    schedules = Schedule.objects.select_related("project").in_bulk([backlog.schedule.pk for backlog in backlogs])
    active, files = _active_jobs(schedules), _descriptions(schedules.values())
    # Catching up leaves half of the queue to everything else.
    room = limits.QUEUED_JOBS // 2 - Job.objects.filter(status=Status.QUEUED).count()
    jobs: list[Job] = []
    skips: list[Skip] = []
    for backlog in backlogs:
        schedule = schedules[backlog.schedule.pk]
        its_own = active[schedule.pk]
        decision = decide(backlog, now, list(its_own), room, _waited_for_backfill(schedule, its_own))
        # A file that has gone still gets its job, whose failure shows in the history and raises the alerts.
        alike = schedule.launch_options() | files.get((schedule.project_id, schedule.file), {})
        alike |= {"project": schedule.project, "schedule": schedule, "trigger": Trigger.SCHEDULE}
        jobs += (Job(due_at=due, previous_due_at=time_before(schedule, due), **alike) for due in decision.runs)
        skips += decision.skips
    if jobs:
        enqueue_all(jobs)
    Skip.objects.bulk_create(skips)


def _active_jobs(schedule_ids: Collection[int]) -> dict[int, dict[int, datetime]]:
    """When each was made, by its id. A job that makes up for a date, or that a crash cut off, must not cost a run."""
    alive = set(Worker.objects.alive().values_list("pk", flat=True))
    jobs = Job.objects.filter(schedule__in=list(schedule_ids), status__in=ACTIVE).order_by()
    regular = jobs.filter(backfill=None).exclude(purpose=Purpose.OCCURRENCE, user__isnull=False)
    found: dict[int, dict[int, datetime]] = defaultdict(dict)
    for job, schedule, worker, created_at in regular.values_list("id", "schedule", "worker", "created_at"):
        if worker is None or worker in alive:
            found[schedule][job] = created_at
    return found


def _waited_for_backfill(schedule: Schedule, active: dict[int, datetime]) -> bool:
    since = min(active.values(), default=None)
    return since is not None and schedule.backfills.exclude(ended_at__lt=since).exists()


def _descriptions(schedules: Collection[Schedule]) -> dict[tuple[int, str], dict[str, str]]:
    files = DefinitionFile.objects.filter(path__in={schedule.file for schedule in schedules}).order_by()
    rows = files.values_list("project", "path", "kind", "name")
    return {(project, path): {"kind": kind, "name": name} for project, path, kind, name in rows}
