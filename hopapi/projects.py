"""Hop Server has one project and we may have many. This finds the one that a request means, among the caller's."""

import os
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import Generic, TypeVar

from django.conf import settings
from django.db.models import Q

from engine.definitions.parsing import KINDS
from engine.definitions.project import Project as OpenProject
from engine.definitions.secrets import secret_names
from engine.errors import HopError
from engine.masking import Mask
from jobs.access.rights import Rights
from jobs.errors import Refused
from jobs.models import Job, Project, ProjectSettings, Role
from jobs.process.specification import open_project
from jobs.projects.catalog import find_file
from jobs.projects.commits import find_commit
from jobs.projects.specifying import specify, specify_files

# Hop's own variable, which its clients post along with the others.
PROJECT_NAME = "HOP_PROJECT_NAME"
_ADVICE = f"Add {PROJECT_NAME}=NAME to the URL"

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


def project_for_posted(rights: Rights, asked: str, variables: Mapping[str, str]) -> Project | None:
    """Whose variables and metadata lie under those that were posted. `asked` is the name in the URL."""
    posted = variables.get(PROJECT_NAME, "")
    # With its home, the name only tells which project is open in Hop's client. Alone, it was set to choose one here.
    is_foreign = "PROJECT_HOME" in variables and not _named(rights, posted)
    return owner_among(rights, candidates(rights, asked or ("" if is_foreign else posted)), _ADVICE)


def owner_among(rights: Rights, projects: list[Project], advice: str) -> Project | None:
    """Of something that is posted. If that is left open it has no project, which takes the role in all projects."""
    if len(projects) == 1:
        return projects[0]
    if not rights.has(Role.DEVELOPER):
        raise Refused(f"This could belong to several projects: {', '.join(map(str, projects))}. {advice}")
    return None


def job_for_file(rights: Rights, kind: str, filename: str, project_name: str) -> Job:
    """An unsaved job for a file that lies in a project, or in a folder that an admin has allowed."""
    projects = candidates(rights, project_name)
    jobs: list[Job] = []
    faults: dict[Project | None, str] = {}
    shown = filename
    for project in [*projects] if projects else (None,):
        try:
            own = opened(project)
            resolved = _resolve(own, filename)
        except (HopError, Refused) as error:
            faults[project] = f"{_unreadable(project)}: {error}"
            continue
        shown, only = _shown(own, filename, resolved), project if len(projects) == 1 else None
        if job := _project_job(project, resolved) or _allowed_job(rights, only, resolved):
            jobs.append(job)
    if not jobs:
        rule = "It has to be an .hpl or .hwf file in a project, or in one of HOPCONTROL_EXEC_FOLDERS"
        why = ". ".join(faults.values()) or rule
        raise Missing(f"Unable to find {kind}: {filename} (resolved: {shown}). {why}")
    if len({(job.project_id, job.file) for job in jobs}) > 1:
        raise _ambiguous(filename, [job.project for job in jobs])
    for project, fault in faults.items():
        if project and _may_be_meant(project, filename, jobs[0]):
            raise Refused(f"{filename} may be a file of another project. {fault}. {_ADVICE}")
    if jobs[0].kind != kind:
        raise Refused(f"{filename} is a {jobs[0].kind}, not a {kind}")
    return jobs[0]


def find_metadata(rights: Rights, key: str, name: str, cls: type[T], project_name: str) -> Found[T]:
    """Unlike its files, a project's metadata is listed nowhere, so one that cannot be read may always be meant."""
    projects, found = candidates(rights, project_name), []
    for project in projects:
        try:
            if project.folder and not project.home.is_dir():
                raise HopError(f"The folder {project.home} is not on this machine")
            own = opened(project)
            if own.metadata.find(key, name) is not None:
                found.append(Found(project, own, own.metadata.load(key, name, cls)))
        except (HopError, Refused) as error:
            raise Refused(f"{_unreadable(project)}: {error}" + (f". {_ADVICE}" if len(projects) > 1 else "")) from None
    if not found:
        lacking = f"The project '{projects[0]}' has no" if project_name else "No project has a"
        raise Missing(f"{lacking} {key} named '{name}'")
    if len(found) > 1:
        raise _ambiguous(f"the {key} '{name}'", [each.project for each in found])
    return found[0]


def candidates(rights: Rights, name: str) -> list[Project]:
    """Without a name, all in which the caller has the servlet's role."""
    if not name:
        return list(rights.rows(Project, rights.needed))
    if project := _named(rights, name):
        rights.require_for(project)
        return [project]
    known = ", ".join(map(str, rights.rows(Project))) or "none"
    raise Missing(f"{PROJECT_NAME} is '{name}', and there is no such project. There are: {known}")


def _named(rights: Rights, name: str) -> Project | None:
    """As in Hop, in any letter case, unless that leaves a choice."""
    alike = [project for project in rights.rows(Project) if project.name.lower() == name.lower()]
    return alike[0] if len(alike) == 1 else next((project for project in alike if project.name == name), None)


def _unreadable(project: Project | None) -> str:
    return f"The project '{project}' cannot be read" if project else "It cannot be resolved"


def _may_be_meant(unreadable: Project, filename: str, found: Job) -> bool:
    """Its variables are unknown, so any file of that name may be, unless the path is written out in full."""
    if found.project and filename.removeprefix("file://").startswith(f"{found.project.home}/"):
        return False
    name = PurePosixPath(found.file).name
    return unreadable.files.filter(Q(path=name) | Q(path__endswith=f"/{name}")).exists()


def _resolve(project: OpenProject, filename: str) -> str:
    name = project.variables.resolve(filename).replace("\\", "/")
    relative = not name.startswith("/") and ":" not in name
    path = str(project.locate(f"{project.variables['PROJECT_HOME']}/{name}" if relative else name))
    if "\0" in path:
        raise HopError("no file's name holds a NUL character")
    return path


def _shown(own: OpenProject, filename: str, path: str) -> str:
    """The caller chooses which variables the name holds. Once it is a path, a secret may be spelt otherwise."""
    mask = Mask(own.variables[name] for name in secret_names(own, own.variables))
    text = own.variables.resolve(filename)
    return path if mask(text) == text else mask(text)


def _project_job(project: Project | None, path: str) -> Job | None:
    if project is None or not path.startswith("/"):
        return None
    try:
        file = find_file(project, path)
    except Refused:
        return None
    return Job(project=project, file=file.path, kind=file.kind, name=file.name)


def _allowed_job(rights: Rights, project: Project | None, path: str) -> Job | None:
    """These folders are no project's, so they take the role in all projects."""
    file = Path(os.path.realpath(path))
    kind = KINDS.get(file.suffix.lower())
    allowed = rights.has(rights.needed) and any(file.is_relative_to(folder) for folder in settings.EXEC_FOLDERS)
    if kind and path.startswith("/") and allowed and os.path.isfile(file):
        return Job(project=project, file=str(file), kind=kind, name=file.stem)
    return None


def _ambiguous(what: str, projects: list[Project | None]) -> Refused:
    return Refused(f"Several projects have {what}: {', '.join(map(str, projects))}. {_ADVICE}")
