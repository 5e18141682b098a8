"""The queue as a whole: how full it is, what its workers use, and why a job waits."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from uuid import UUID

from django.db.models import Count
from django.utils import timezone

from jobs.models import ACTIVE, Job, Queue, Status, Worker
from jobs.queue.transitions import ready_jobs


@dataclass(frozen=True)
class Overview:
    max_parallel: int
    running: int
    queued: int
    # Those that take jobs, and why the others do not.
    workers: int
    holding: list[str]
    cores: float
    cpu_percent: float
    memory_bytes: int
    memory_used_bytes: int
    memory_percent: float


@dataclass(frozen=True)
class Wait:
    # 1 is the next to start. None during a retry's delay, and behind another job of its schedule.
    place: int | None
    why: str


def overview() -> Overview:
    counts = dict(Job.objects.filter(status__in=ACTIVE).order_by().values_list("status").annotate(Count("id")))
    workers = list(Worker.objects.alive().order_by("seen_at"))
    machines = {worker.machine: worker for worker in workers}.values()
    cores = sum(machine.cores for machine in machines)
    memory = sum(machine.memory_bytes for machine in machines)
    memory_used = sum(machine.memory_used_bytes for machine in machines)
    return Overview(
        max_parallel=(Queue.objects.first() or Queue()).max_parallel,
        running=counts.get(Status.RUNNING, 0),
        queued=counts.get(Status.QUEUED, 0),
        workers=sum(not worker.holding for worker in workers),
        holding=[f"{worker}: {worker.holding}" for worker in workers if worker.holding],
        cores=cores,
        cpu_percent=_percent(sum(machine.cores_used for machine in machines), cores),
        memory_bytes=memory,
        memory_used_bytes=memory_used,
        memory_percent=_percent(memory_used, memory),
    )


def waits(jobs: Iterable[Job]) -> dict[int, Wait]:
    """For the queued ones among these jobs, by id, in a fixed number of queries."""
    queued = [job for job in jobs if job.status == Status.QUEUED]
    if not queued:
        return {}
    state = overview()
    ready = ready_jobs(timezone.now()).values_list("id", flat=True)
    places = {job_id: place for place, job_id in enumerate(ready, start=1)}
    return {job.pk: Wait(places.get(job.pk), _why(job, state, job.pk in places)) for job in queued}


def running_by_worker() -> dict[UUID | None, list[Job]]:
    jobs = defaultdict(list)
    for job in Job.objects.filter(status=Status.RUNNING):
        jobs[job.worker_id].append(job)
    return jobs


def _why(job: Job, state: Overview, ready: bool) -> str:
    if job.not_before and job.not_before > timezone.now():
        return f"It is due in {(job.not_before - timezone.now()).total_seconds():.0f} s"
    if job.schedule_id and not ready:
        return "An earlier job of its schedule has not ended"
    if not state.workers:
        return ". ".join(["No worker is taking jobs", *state.holding])
    if not state.max_parallel:
        return "The queue is held: Max in parallel is 0"
    if state.running >= state.max_parallel:
        return f"Every slot is taken: Max in parallel is {state.max_parallel}"
    return "A worker is about to take it"


def _percent(part: float, whole: float) -> float:
    return round(min(100 * part / whole, 100), 1) if whole else 0.0
