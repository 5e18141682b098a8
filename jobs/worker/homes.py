"""Notices when jobs have written to a home on this machine, and when another machine's home is gone."""

import logging
import os
import threading
import time
from collections.abc import Callable, Iterable
from datetime import timedelta
from itertools import starmap
from pathlib import Path

from django.conf import settings
from django.db.models import QuerySet
from django.utils import timezone

from jobs.database import OUTAGE, drop_connections, release_connection
from jobs.errors import Refused
from jobs.homes.ledger import Ledger, locked
from jobs.models import Job, Project, ProjectSettings, Status, Worker, WrittenHome
from jobs.process.specification import Specification
from jobs.projects.commits import find_commit
from jobs.projects.parents import parents_of
from jobs.projects.whereabouts import is_here, tie_here, whereabouts
from jobs.queue.wakeups import queue_changed

logger = logging.getLogger(__name__)

_LOOK_SECONDS = 2
_CLOCKS_APART = timedelta(minutes=1)


def record_writes(specification: Specification) -> None:
    """Comes before a job's end is stored, so that the next job follows. Raises Refused if its writes are astray."""
    homes = [home for home, *_ in specification.pinned_homes()]
    for project in _git_projects() if homes else ():
        if project.home in homes and not _tie_if_written(project):
            raise Refused(
                f"Jobs wrote to the home of '{project}' on two machines at once. The one on "
                f"{project.written_home.host} counts, so what this job wrote there is not seen. Relaunch it"
            )


class HomeWatch:
    def __init__(self, worker: Worker) -> None:
        self._worker = worker
        self._missed_since: dict[int, float] = {}
        self._projects_seen: object = None
        self._cleared: set[str] = set()

    def start(self) -> None:
        """Comes before the worker's first claim."""
        _attempt(self.look_at_all)
        threading.Thread(target=self._run, name="homes", daemon=True).start()

    def look_at_all(self) -> None:
        """A home may hold what a killed worker's job wrote, or jobs of an earlier release."""
        for project in _git_projects():
            _tie_if_written(project)

    def look(self) -> None:
        running = Job.objects.filter(status=Status.RUNNING)
        # Not only at their ends, which a worker that is killed does not see.
        sources = set(running.filter(worker=self._worker.pk).order_by().values_list("project", "branch"))
        at_work = filter(None, starmap(Project.or_branch, sources))
        for project in _git_projects().filter(pk__in={each.pk for one in at_work for each in _lineage(one)}):
            _tie_if_written(project)
        if (
            projects := list(Project.with_branches.values_list("pk", "name", "commit", "written_home"))
        ) != self._projects_seen:
            _tie_children()
            self._projects_seen = projects
        lacking = [each for each in whereabouts() if not is_here(each.project)]
        self._give_up_on(each.project.pk for each in lacking if not each.workers)
        for each in lacking:
            if (home := each.written) and home.identity not in self._cleared and not each.project.folder:
                # Such a job must still find its writes here when it ends, and fail.
                astray = running.filter(started_at__lt=home.since + _CLOCKS_APART).exclude(worker__in=each.workers)
                if not astray.exists():
                    _set_aside(each.project)
                    self._cleared.add(home.identity)

    def _give_up_on(self, missed: Iterable[int]) -> None:
        """Their jobs are then claimed here, to fail with the reason."""
        now = time.monotonic()
        self._missed_since = {number: self._missed_since.get(number, now) for number in missed}
        lost = {number for number, since in self._missed_since.items() if now - since >= settings.HOME_WAIT_SECONDS}
        if lost != self._worker.lost_homes:
            self._worker.lost_homes = frozenset(lost)
            queue_changed.set()

    def _run(self) -> None:
        while True:
            began = time.monotonic()
            _attempt(self.look)
            # A large home is looked through less often.
            time.sleep(max(_LOOK_SECONDS, min(10 * (time.monotonic() - began), 30)))


def _attempt(look: Callable[[], None]) -> None:
    try:
        look()
    except OUTAGE:
        drop_connections()
    except Exception:
        logger.exception("The projects' homes could not be looked at")
    release_connection()


def _git_projects() -> QuerySet[Project]:
    return Project.with_branches.exclude(commit="").select_related("written_home")


def _tie_if_written(project: Project) -> bool:
    """False if jobs wrote here, while the home that counts is elsewhere."""
    is_tied = hasattr(project, "written_home")
    if (is_tied and is_here(project)) or not _is_written(project.home):
        return True
    if not is_tied:
        tie_here([project])
        project.written_home = WrittenHome.objects.get(project=project)
        _tie_children()
    return is_here(project)


def _tie_children() -> None:
    """Their jobs read their parents' homes."""
    if here := {each.pk for each in _git_projects().filter(written_home__isnull=False) if is_here(each)}:
        untied = Project.with_branches.filter(written_home=None)
        tie_here(each for each in untied if any(parent.pk in here for parent in _lineage(each)))


def _lineage(project: Project) -> list[Project]:
    commit = find_commit(project, project.commit) if project.commit else None
    return [project, *(parent for parent, _ in parents_of(project, commit, ProjectSettings.of(project)))]


def _is_written(home: Path) -> bool:
    if not home.is_dir():
        return False
    with locked(home, shared=True):
        return Ledger(home).shows_writes()


def _set_aside(project: Project) -> None:
    """After a fresh start, it would otherwise pass for the project's latest data."""
    if _is_written(project.home):
        folder = project.home.parent
        aside = f"{folder}-set-aside-{timezone.now():%Y%m%d%H%M%S}"
        os.rename(folder, aside)
        logger.warning(
            "The home of '%s' is on %s. What jobs wrote here is in %s", project, project.written_home.host, aside
        )
