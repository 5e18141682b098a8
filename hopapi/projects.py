"""Hop Server has one project and we may have many. This finds the one that a request means."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import Generic, TypeVar

from django.conf import settings

from engine.definitions.parsing import KINDS
from engine.definitions.project import Project as OpenProject
from engine.errors import HopError
from jobs.catalog import find_file
from jobs.errors import Refused
from jobs.models import Job, Project, ProjectSettings
from jobs.process.project import open_project
from jobs.projects.commits import find_commit
from jobs.projects.specifying import specify_files
from jobs.worker.briefing import specify

# Hop's own variable, which its clients post along with the others.
PROJECT_NAME = "HOP_PROJECT_NAME"

T = TypeVar("T")


class Missing(Refused):
    status = 404


@dataclass(frozen=True)
class Found(Generic[T]):
    project: Project
    opened: OpenProject
    value: T


def opened(project: Project | None) -> OpenProject:
    """With the variables, metadata and path remapping that its jobs have."""
    if project is None:
        return open_project(specify(Job()))
    commit = find_commit(project, project.commit) if project.commit else None
    return open_project(specify_files(project, commit, ProjectSettings.of(project)))


def project_for_posted(name: str) -> Project | None:
    """Whose variables and metadata lie under those that were posted."""
    projects = _candidates(name)
    return projects[0] if len(projects) == 1 else None


def job_for_file(kind: str, filename: str, project_name: str) -> Job:
    """An unsaved job for a file that lies in a project, or in a folder that an admin has allowed."""
    projects = _candidates(project_name)
    jobs: list[Job] = []
    resolved = filename
    for project in [*projects] if projects else (None,):
        try:
            resolved = _resolve(opened(project), filename)
        except HopError as error:
            if len(projects) > 1:
                continue  # One project's fault must not keep the files of the others from running.
            raise Missing(f"Unable to find {kind}: {filename} ({error})") from None
        if job := _project_job(project, resolved) or _allowed_job(project if len(projects) == 1 else None, resolved):
            jobs.append(job)
    if not jobs:
        raise Missing(
            f"Unable to find {kind}: {filename} (resolved: {resolved}). "
            "It has to be an .hpl or .hwf file in a project, or in one of HOPCONTROL_EXEC_FOLDERS"
        )
    if len({(job.project_id, job.file) for job in jobs}) > 1:
        raise _ambiguous(filename, [job.project for job in jobs])
    if jobs[0].kind != kind:
        raise Refused(f"{filename} is a {jobs[0].kind}, not a {kind}")
    return jobs[0]


def find_metadata(key: str, name: str, cls: type[T], project_name: str) -> Found[T]:
    found = []
    for project in _candidates(project_name):
        own = opened(project)
        if own.metadata.find(key, name) is not None:
            found.append(Found(project, own, own.metadata.load(key, name, cls)))
    if not found:
        raise Missing(f"No project has a {key} named '{name}'")
    if len(found) > 1:
        raise _ambiguous(f"the {key} '{name}'", [each.project for each in found])
    return found[0]


def _candidates(name: str) -> list[Project]:
    projects = Project.every()
    return [project for project in projects if project.name == name] or projects


def _resolve(project: OpenProject, filename: str) -> str:
    name = project.variables.resolve(filename).replace("\\", "/")
    relative = not name.startswith("/") and ":" not in name
    path = str(project.locate(f"{project.variables['PROJECT_HOME']}/{name}" if relative else name))
    if "\0" in path:
        raise HopError("no file's name holds a NUL character")
    return path


def _project_job(project: Project | None, path: str) -> Job | None:
    if project is None or not path.startswith("/"):
        return None
    try:
        file = find_file(project, path)
    except Refused:
        return None
    return Job(project=project, file=file.path, kind=file.kind, name=file.name)


def _allowed_job(project: Project | None, path: str) -> Job | None:
    file = Path(os.path.realpath(path))
    kind = KINDS.get(file.suffix.lower())
    allowed = any(file.is_relative_to(folder) for folder in settings.EXEC_FOLDERS)
    if kind and path.startswith("/") and allowed and os.path.isfile(file):
        return Job(project=project, file=str(file), kind=kind, name=file.stem)
    return None


def _ambiguous(what: str, projects: list[Project | None]) -> Refused:
    return Refused(f"Several projects have {what}: {', '.join(map(str, projects))}. Add {PROJECT_NAME}=NAME to the URL")
