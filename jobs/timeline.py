"""The last day's jobs and the next day's plan: a row for each schedule, then one for each file launched without one."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import cache
from itertools import takewhile
from typing import NamedTuple

from django.db.models import Count, Exists, OuterRef, Q, QuerySet
from django.db.models.functions import Lower

from jobs import limits
from jobs.access.rights import Rights
from jobs.errors import Refused
from jobs.models import Job, Project, Schedule, Status
from jobs.records.history import usual_seconds
from jobs.schedules.timing import occurrences

DAY = timedelta(days=1)

# What a row is of: a schedule's id, or a project's id and a file.
_Key = int | tuple[int | None, str]
_KEY_FIELDS = ("schedule", "project", "file")


class Run(NamedTuple):
    id: int
    status: str
    # None for one that was cancelled in the queue.
    started_at: datetime | None
    ended_at: datetime | None


@dataclass(frozen=True)
class Row:
    schedule: Schedule | None
    project: Project | None
    file: str
    # Oldest first, and the running ones last.
    jobs: list[Run]
    jobs_omitted: bool
    queued: int
    planned: list[datetime]
    usual_seconds: float | None


class Timeline:
    def __init__(
        self, rights: Rights, now: datetime, *, text: str = "", project: int | None = None, failed: bool = False
    ) -> None:
        """`text` is a part of a schedule's name or of a file's. `failed` keeps the rows in which a job has failed."""
        self.start, self.now, self.end = now - DAY, now, now + DAY
        self._rights, self._text, self._project, self._failed = rights, text, project, failed
        # No index has a job's end.
        launched = self.start - limits.TIMELINE_EARLIER_DAYS * DAY
        self._ended = rights.rows(Job).filter(created_at__gte=launched, ended_at__gte=self.start)
        self._usual = cache(lambda project, file: usual_seconds(Job(project_id=project, file=file)))
        self._running: dict[_Key, list[Run]] = defaultdict(list)
        for schedule, of, file, *run in self._with(Status.RUNNING).values_list(*_KEY_FIELDS, *Run._fields):
            self._running[schedule or (of, file)].append(Run(*run))
        self._queued: Counter[_Key] = Counter()
        for schedule, of, file, count in self._with(Status.QUEUED).values_list(*_KEY_FIELDS).annotate(Count("id")):
            self._queued[schedule or (of, file)] += count

    def page(self, number: int) -> tuple[list[Row], bool]:
        """Its rows, and whether another follows. Pages count from 1."""
        end = number * limits.TIMELINE_ROWS
        keys: list[_Key] = [*self._schedules()]
        if len(keys) <= end:
            keys += self._files()
        shown = keys[end - limits.TIMELINE_ROWS : end]
        schedules = self._rights.rows(Schedule).in_bulk([key for key in shown if isinstance(key, int)])
        projects: dict[int | None, Project] = {each.pk: each for each in self._rights.rows(Project)}
        rows = []
        for key in shown:
            if isinstance(key, tuple):
                rows.append(self._row(key, None, projects.get(key[0]), key[1]))
            elif schedule := schedules.get(key):
                rows.append(self._row(key, schedule, projects.get(schedule.project_id), schedule.file))
        return rows, len(keys) > end

    def _with(self, status: Status) -> QuerySet[Job]:
        return self._rights.rows(Job).filter(status=status).order_by()

    def _telling_jobs(self) -> QuerySet[Job]:
        """The ended ones that give their schedule or file a row."""
        return (self._ended.filter(status=Status.FAILED) if self._failed else self._ended).order_by()

    def _active_keys(self) -> list[_Key]:
        return [] if self._failed else [*self._running, *self._queued]

    def _schedules(self) -> list[int]:
        wanted = Q(Exists(self._telling_jobs().filter(schedule=OuterRef("pk"))))
        if not self._failed:
            active = [key for key in self._active_keys() if isinstance(key, int)]
            wanted = Q(enabled=True, next_run_at__lte=self.end) | Q(pk__in=active) | wanted
        named = Q(name__icontains=self._text) | Q(file__icontains=self._text)
        schedules = self._rights.rows(Schedule).filter(
            named, wanted, Q(project=self._project) if self._project else Q()
        )
        return list(schedules.order_by(Lower("name"), "pk").values_list("pk", flat=True))

    def _files(self) -> list[tuple[int | None, str]]:
        files = {key for key in self._active_keys() if isinstance(key, tuple)}
        files.update(self._telling_jobs().filter(schedule=None).values_list("project", "file").distinct())
        wanted = (key for key in files if self._project in (None, key[0]) and self._text.lower() in key[1].lower())
        return sorted(wanted, key=lambda key: (key[1].lower(), key[1], key[0] or 0))

    def _row(self, key: _Key, schedule: Schedule | None, project: Project | None, file: str) -> Row:
        own = Q(schedule=schedule) if schedule else Q(schedule=None, project=project, file=file)
        most = limits.TIMELINE_JOBS_OF_A_ROW
        ended = list(map(Run._make, self._ended.filter(own).values_list(*Run._fields)[: most + 1]))
        # One may have ended between the two looks.
        numbers = {run.id for run in ended}
        jobs = ended[:most][::-1] + [run for run in self._running[key] if run.id not in numbers]
        planned = self._planned(schedule) if schedule and schedule.enabled else []
        usual = self._usual(project and project.pk, file) if planned else None
        return Row(schedule, project, file, jobs, len(ended) > most, self._queued[key], planned, usual)

    def _planned(self, schedule: Schedule) -> list[datetime]:
        try:
            return list(takewhile(lambda due: due <= self.end, occurrences(schedule, self.now)))
        except Refused:  # Its zone is no longer known, which its own page tells.
            return []
