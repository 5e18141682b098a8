"""The queue as a whole: how full it is, and what its workers use."""

from collections import defaultdict
from dataclasses import dataclass
from uuid import UUID

from django.db.models import Count

from jobs.access.rights import Rights
from jobs.models import ACTIVE, Job, Queue, Status, Worker


@dataclass(frozen=True)
class Overview:
    max_parallel: int
    running: int
    queued: int
    # Those that take jobs, and those that do not.
    workers: int
    holding: int
    cores: float
    cpu_percent: float
    memory_bytes: int
    memory_used_bytes: int
    memory_percent: float


def overview(rights: Rights) -> Overview:
    """It counts the jobs that the caller may see."""
    counts = dict(rights.rows(Job).filter(status__in=ACTIVE).order_by().values_list("status").annotate(Count("id")))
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
        holding=sum(bool(worker.holding) for worker in workers),
        cores=cores,
        cpu_percent=_percent(sum(machine.cores_used for machine in machines), cores),
        memory_bytes=memory,
        memory_used_bytes=memory_used,
        memory_percent=_percent(memory_used, memory),
    )


def running_by_worker(rights: Rights) -> dict[UUID | None, list[Job]]:
    jobs = defaultdict(list)
    for job in rights.rows(Job).filter(status=Status.RUNNING):
        jobs[job.worker_id].append(job)
    return jobs


def _percent(part: float, whole: float) -> float:
    return round(min(100 * part / whole, 100), 1) if whole else 0.0
