"""Which ready jobs have a slot in each of their pools and in their project, and what the others wait for.

Jobs of one project with the same pools are a lane. If one of a lane has to wait, so do all behind it. So only the front
of each lane is read, however long the queue is.
"""

from collections.abc import Container, Iterator
from dataclasses import dataclass, field
from datetime import datetime
from typing import NamedTuple

from django.db.models import Q, QuerySet
from django.db.models.functions import Coalesce
from django.template.defaultfilters import pluralize

from jobs.database import distinct_values
from jobs.models import Job, Pool, Project, Status

_JOBS_NAMED = 3


class Lane(NamedTuple):
    pools: tuple[str, ...]
    project: int | None

    @classmethod
    def of(cls, job: Job) -> "Lane":
        return cls(tuple(job.pools), job.project_id)

    @property
    def jobs(self) -> Q:
        return Q(pools=list(self.pools), project=self.project)


class Turn(NamedTuple):
    """Sorts in the order of the queue."""

    rank: int
    job: int
    # When it was launched or, if it runs, started.
    since: datetime
    lane: Lane

    def overtook(self, waiting: "Turn") -> bool:
        return self > waiting and self.since > waiting.since


@dataclass
class Limit:
    """A pool, or a project's Max in parallel."""

    words: str
    slots: int
    running: list[Turn] = field(default_factory=list)
    # Queued jobs that come first.
    kept_for: list[Turn] = field(default_factory=list)

    @property
    def is_full(self) -> bool:
        return len(self.running) + len(self.kept_for) >= self.slots

    def is_full_of_jobs_ahead_of(self, turn: Turn) -> bool:
        return sum(not each.overtook(turn) for each in self.running) + len(self.kept_for) >= self.slots

    def why_full(self, project: int | None) -> str:
        if not self.slots:
            return f"It waits for {self.words}, which has 0 slots"
        uses = {"taken by": self.running, "kept for": self.kept_for}
        used = " and ".join(f"{use} {_named(turns, project)}" for use, turns in uses.items() if turns)
        return f"It waits for {self.words}, whose {'slot is' if self.slots == 1 else f'{self.slots} slots are'} {used}"


@dataclass
class Lineup:
    # They wait only for a worker and for Max in parallel. The next to start is first.
    clear: list[Turn] = field(default_factory=list)
    # Why the other jobs of these lanes wait.
    stopped: dict[Lane, str] = field(default_factory=dict)

    def has_room_for(self, job: Job) -> bool:
        return Lane.of(job) not in self.stopped or any(turn.job == job.pk for turn in self.clear)

    @property
    def with_room(self) -> Q:
        """The same for a query."""
        conditions = Q()
        for lane in self.stopped:
            conditions &= ~lane.jobs | Q(id__in=[turn.job for turn in self.clear if turn.lane == lane])
        return conditions


def line_up(ready: QuerySet[Job], depth: int, homeless: Container[int] = ()) -> Lineup:
    """Deals the free slots out to the first `depth` jobs of each lane. None is kept for a `homeless` project's."""
    limits, lineup = _Limits(), Lineup()
    for turn in sorted(_fronts(ready, depth)):
        if turn.lane in lineup.stopped:
            continue
        needed = limits.of(turn.lane)
        if full := [limit for limit in needed if limit.is_full]:
            lineup.stopped[turn.lane] = ". ".join(limit.why_full(turn.lane.project) for limit in full)
        else:
            lineup.clear.append(turn)
        # Later jobs may use its other pools until its turn has come. After that they would starve it.
        its_turn_has_come = not any(limit.is_full_of_jobs_ahead_of(turn) for limit in full)
        if its_turn_has_come and turn.lane.project not in homeless:
            for limit in needed:
                limit.kept_for += [] if limit.is_full else [turn]
    return lineup


class _Limits:
    def __init__(self) -> None:
        self._pools = {pool.name: Limit(f"the pool '{pool}'", pool.slots) for pool in Pool.objects.all()}
        self._projects: dict[int | None, Limit] = {
            project.pk: Limit(f"the limit of the project '{project}'", project.limit)
            for project in Project.objects.all()
            if project.limit is not None
        }
        for turn in _running() if self._pools or self._projects else ():
            for limit in self.of(turn.lane):
                limit.running.append(turn)

    def of(self, lane: Lane) -> list[Limit]:
        """A relaunch may name a pool that has been deleted, and so limits nothing any more."""
        return list(filter(None, [*map(self._pools.get, lane.pools), self._projects.get(lane.project)]))


def _running() -> Iterator[Turn]:
    running = Job.objects.filter(status=Status.RUNNING).order_by().annotate(since=Coalesce("started_at", "created_at"))
    for priority, job, since, pools, project in running.values_list("priority", "id", "since", "pools", "project"):
        yield Turn(-priority, job, since, Lane(tuple(pools), project))


def _fronts(ready: QuerySet[Job], depth: int) -> Iterator[Turn]:
    for lane in _lanes():
        for priority, job, since in ready.filter(lane.jobs).values_list("priority", "id", "created_at")[:depth]:
            yield Turn(-priority, job, since, lane)


def _lanes() -> Iterator[Lane]:
    queued = Job.objects.filter(status=Status.QUEUED)
    for pools in distinct_values(queued, "pools"):
        alike = queued.filter(pools=pools)
        for project in distinct_values(alike.filter(project__isnull=False), "project_id"):
            yield Lane(tuple(pools), project)
        if alike.filter(project=None).order_by("-priority", "id").values("id").first():
            yield Lane(tuple(pools), None)


def _named(turns: list[Turn], project: int | None) -> str:
    """Whoever sees the job that waits may see no other project's."""
    own = [str(turn.job) for turn in sorted(turns) if turn.lane.project == project]
    named = f"{len(own)} jobs" if len(own) > _JOBS_NAMED else f"job{pluralize(own)} {', '.join(own)}"
    if len(own) == len(turns):
        return named
    return f"{named} and other projects' jobs" if own else "other projects' jobs"
