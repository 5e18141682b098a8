"""A queued job's place, and why it waits."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime

from django.db.models import Q, QuerySet
from django.template.defaultfilters import pluralize
from django.utils import timezone

from jobs.models import Job, Queue, Status, Worker
from jobs.projects.whereabouts import awaited_homes
from jobs.queue.lanes import Lane, Lineup, line_up
from jobs.queue.transitions import ready_jobs

_FRONT = 100


@dataclass(frozen=True)
class Wait:
    # 1 is the next to start. None during a retry's delay, behind another job of its schedule, and for a full pool.
    place: int | None
    why: str


def waits(jobs: Iterable[Job]) -> dict[int, Wait]:
    """For the queued ones among these jobs, by id. It never reads the whole queue."""
    queued = [job for job in jobs if job.status == Status.QUEUED]
    if not queued:
        return {}
    now = timezone.now()
    workers = list(Worker.objects.alive())
    why_none_starts = _why_none_starts(workers)
    awaited = {} if all(each.holding for each in workers) else awaited_homes()
    lineup = line_up(ready := ready_jobs(now), _FRONT, homeless=awaited)
    ready_ids = ready.values_list("id", flat=True)
    places = _places(queued, ready_ids, lineup)
    without_room = [job.pk for job in queued if not lineup.has_room_for(job)]
    stopped = set(ready_ids.filter(pk__in=without_room).order_by()) if without_room else set()

    def why(job: Job) -> str:
        if job.pk in stopped:
            return lineup.stopped[Lane.of(job)]
        its_own = _why_not_ready(job, now, job.pk in places)
        branch = job.source if awaited and job.branch else None
        return its_own or awaited.get(branch.pk if branch else job.project_id or 0) or why_none_starts

    return {job.pk: Wait(places.get(job.pk), why(job)) for job in queued}


def _places(jobs: list[Job], ready: QuerySet[Job, int], lineup: Lineup) -> dict[int, int]:
    """Behind the front of the queue, jobs that are ahead count even if they are not ready: an index can count those."""
    places = {turn.job: place for place, turn in enumerate(lineup.clear[:_FRONT], start=1)}
    behind = [job for job in jobs if job.pk not in places and lineup.has_room_for(job)] if len(places) == _FRONT else []
    queued, ready = Job.objects.filter(lineup.with_room, status=Status.QUEUED), ready.filter(lineup.with_room)
    for priority in {job.priority for job in behind}:
        ids = sorted(job.pk for job in behind if job.priority == priority)
        ahead = queued.filter(Q(priority__gt=priority) | Q(priority=priority, id__lt=ids[0])).count()
        among = ready.filter(priority=priority, id__range=(ids[0], ids[-1]))
        places = {job_id: place for place, job_id in enumerate(among, start=ahead + 1)} | places
    return places


def _why_not_ready(job: Job, now: datetime, is_ready: bool) -> str:
    if job.not_before and job.not_before > now:
        return f"It is due in {time_until(job.not_before, now)}"
    return "An earlier job of its schedule has not ended" if job.schedule_id and not is_ready else ""


def _why_none_starts(workers: list[Worker]) -> str:
    max_parallel = Queue.load().max_parallel
    if all(worker.holding for worker in workers):
        return ". ".join(["No worker is taking jobs", *(f"{worker}: {worker.holding}" for worker in workers)])
    if not max_parallel:
        return "The queue is held: Max in parallel is 0"
    if Job.objects.filter(status=Status.RUNNING).count() >= max_parallel:
        return f"Every slot is taken: Max in parallel is {max_parallel}"
    return "A worker is about to take it"


def time_until(moment: datetime, now: datetime) -> str:
    """Rounded, such as "40 seconds" or "1 hour"."""
    seconds = max((moment - now).total_seconds(), 1)
    for unit, length, most in (("second", 1, 59), ("minute", 60, 59), ("hour", 3600, 47)):
        if (count := round(seconds / length)) <= most:
            return f"{count} {unit}{pluralize(count)}"
    return f"{round(seconds / 86_400)} days"
