"""Which workers have a project's home. Once jobs have written to one, no other copy of it will do."""

import json
import os
import socket
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from functools import reduce
from operator import or_
from pathlib import Path
from uuid import uuid4

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Q, QuerySet

from jobs.access.audit import record
from jobs.errors import Refused, WrongState
from jobs.homes.ledger import write_json
from jobs.models import Job, Project, Worker, WrittenHome


@dataclass(frozen=True)
class Whereabouts:
    project: Project
    # The live ones that have its home.
    workers: list[Worker]

    @property
    def written(self) -> WrittenHome | None:
        return _written(self.project)


class HomesElsewhere:
    """Tells which jobs a worker leaves to those that have their homes, unless it has given up waiting for one."""

    def __init__(self, worker: Worker) -> None:
        tied = list(tied_projects())
        self.projects = {each.pk for each in tied if not is_here(each) and each.pk not in worker.lost_homes}
        self._branches = {(each.trunk_id, each.name): each.pk for each in tied if each.trunk_id}

    def needed_by(self, job: Job) -> bool:
        """A branch that has written nothing yet goes with its project, whose parents it is likely to read."""
        project = job.project_id or 0
        return self._branches.get((project, job.branch or ""), project) in self.projects

    @property
    def jobs_of_branches(self) -> Q:
        away = (key for key, number in self._branches.items() if number in self.projects)
        return reduce(or_, (Q(project=project, branch=name) for project, name in away), Q())


def tied_projects() -> QuerySet[Project]:
    """Those whose jobs cannot run on just any worker."""
    return Project.with_branches.filter(~Q(folder="") | Q(written_home__isnull=False)).select_related("written_home")


def whereabouts() -> list[Whereabouts]:
    workers = list(Worker.objects.alive())
    return [Whereabouts(each, [one for one in workers if each.pk in one.homes]) for each in tied_projects()]


def awaited_homes() -> dict[int, str]:
    """By project, why its queued jobs wait though other jobs are taken."""
    return {
        each.project.pk: f"No worker that takes jobs has {_named(each.project)}"
        for each in whereabouts()
        if all(worker.holding for worker in each.workers)
    }


def is_here(project: Project) -> bool:
    if project.folder and not os.path.isdir(project.folder):
        return False
    written = _written(project)
    return not written or written.identity == identity_here(project)


def refuse_unless_here(project: Project) -> None:
    if not is_here(project):
        remedy = "Start a worker that has it"
        if _written(project):
            remedy += ", or have an admin choose Start afresh on the Workers page"
        raise Refused(f"This worker lacks {_named(project)}. {remedy}")


def tie_here(projects: Iterable[Project]) -> None:
    """Of two machines that do so at once, one wins."""
    rows = []
    for project in projects:
        file = _identity_file(project)
        file.parent.mkdir(parents=True, exist_ok=True)
        draft = file.with_name(f".{uuid4().hex}.json")
        write_json(draft, uuid4().hex)
        # A link appears whole and only once, so workers that share the folder agree.
        with suppress(FileExistsError):
            file.hardlink_to(draft)
        draft.unlink()
        rows.append(WrittenHome(project_id=project.pk, identity=identity_here(project), host=socket.gethostname()))
    WrittenHome.objects.bulk_create(rows, ignore_conflicts=True)


def renew_identities() -> None:
    """For restored homes, which must not pass for the ones that they were copied from."""
    copied = [each for each in tied_projects() if identity_here(each)]
    current = [each for each in copied if (home := _written(each)) and home.identity == identity_here(each)]
    WrittenHome.objects.filter(project__in=current).delete()
    for project in copied:
        _identity_file(project).unlink()
    tie_here(current)


@transaction.atomic
def start_afresh(identity: str, *, by: User) -> None:
    """Gives up a home that is lost. The project's next job finds only the repository's files."""
    home = WrittenHome.objects.select_for_update().filter(identity=identity).first()
    if not home:
        raise WrongState("That home has been given up already")
    project = home.project
    for worker in Worker.objects.alive():
        if project.pk in worker.homes:
            raise WrongState(f"The home of '{project}' is not lost: the worker {worker} has it")
        if worker.seen_at <= home.since:
            raise WrongState(f"The worker {worker} has not yet said whether it has the home of '{project}'")
    home.delete()
    record(by, "project.start_afresh", project, f"Its home was on {home.host}")


def identity_here(project: Project) -> str:
    try:
        return json.loads(_identity_file(project).read_bytes())
    except FileNotFoundError:
        return ""


def _identity_file(project: Project) -> Path:
    return project.data_folder / ".identity.json"


def _written(project: Project) -> WrittenHome | None:
    return getattr(project, "written_home", None)


def _named(project: Project) -> str:
    if home := _written(project):
        return f"the files that jobs of '{project}' depend on, which were written on {home.host}"
    return f"{project.folder}, the folder of '{project}'"
