"""How many jobs of each pool and project run, and how many are queued, among those that the caller sees."""

from collections import Counter
from typing import NamedTuple

from django.db.models import Count

from jobs.access.rights import Rights
from jobs.models import ACTIVE, Job, Pool, Project, Status


class Use(NamedTuple):
    running: int
    queued: int


class Uses:
    def __init__(self, rights: Rights) -> None:
        # By a pool's name or a project's id, and the status.
        self._counts: Counter[tuple[str | int | None, str]] = Counter()
        for status in ACTIVE:
            lanes = rights.rows(Job).filter(status=status).order_by().values_list("pools", "project")
            for pools, project, count in lanes.annotate(Count("id")):
                for key in (*pools, project):
                    self._counts[key, status] += count

    def of(self, limited: Pool | Project) -> Use:
        key = limited.name if isinstance(limited, Pool) else limited.pk
        return Use(self._counts[key, Status.RUNNING], self._counts[key, Status.QUEUED])
