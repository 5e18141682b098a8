"""Changes a project's settings, which supply what its files lack, and checks the files again."""

import posixpath
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from copy import deepcopy
from dataclasses import asdict
from pathlib import PureWindowsPath
from typing import Any

from django.contrib.auth.models import User
from django.core.exceptions import ValidationError
from django.db import transaction
from django.forms import model_to_dict

from engine.definitions.project import read_environment
from engine.definitions.source import DefinitionSource
from engine.errors import HopError
from engine.locations import LocalLocation
from jobs import limits
from jobs.access.audit import record
from jobs.access.changes import Values
from jobs.errors import Forbidden, Refused
from jobs.models import Inspection, Project, ProjectSettings, Repository
from jobs.models.masked_values import masked, unmasked
from jobs.models.options import validate_parameters
from jobs.process.connections import Connection
from jobs.projects import catalog
from jobs.projects.addresses import read_inner_path
from jobs.projects.commits import check_out, find_commit
from jobs.projects.environments import is_outside
from jobs.projects.inspection import stored_connection
from jobs.projects.job_environment import supplied_variables
from jobs.projects.reach import outer_files, refuse_other_outer_files
from jobs.projects.syncing import sync

_PAIRS = ("variables", "secrets", "path_prefixes")


def shown_settings(settings: ProjectSettings) -> dict[str, Any]:
    """For pages and replies."""
    return {
        "environment_files": settings.environment_files,
        **{kind: masked(getattr(settings, kind), all_secret=kind == "secrets") for kind in _PAIRS},
    }


def settings_values(settings: ProjectSettings) -> Values:
    return Values.of(settings, ("environment_files", *_PAIRS), secret=["secrets"])


def connection_values(settings: ProjectSettings, name: str) -> Values:
    connection = Connection(**settings.connections.get(name, {"type": ""}))
    return Values(asdict(connection), secret=["password", "url"])


def change_settings(project: Project, *, by: User, version: str = "", **changes: Any) -> None:
    """Each that is given is replaced whole. A masked value stays as it is."""
    if "environment_files" in changes:
        changes["environment_files"] = _environment_files(project, changes["environment_files"], by)
    with changing(project) as settings:
        before = settings_values(settings)
        before.refuse_if_stale(version)
        outer = outer_files(settings)
        settings.environment_files = changes.get("environment_files", settings.environment_files)
        for kind in changes.keys() & _PAIRS:
            values = unmasked(changes[kind], getattr(settings, kind), field=kind, all_secret=kind == "secrets")
            setattr(settings, kind, values)
        _validate(settings)
        refuse_other_outer_files(outer, outer_files(settings), by=by)
        if changed := settings_values(settings).changes_since(before):
            record(by, "project.settings", project, changed)


def save_connection(project: Project, name: str, connection: Connection, *, by: User, version: str = "") -> None:
    if not name.isprintable() or "/" in name:
        raise Refused("A connection's name cannot hold a slash or a control character", field="name")
    if not (connection.url or connection.host or connection.database):
        raise Refused("Give a host, a database or a JDBC URL", field="host")
    with changing(project) as settings:
        before = connection_values(settings, name)
        before.refuse_if_stale(version)
        settings.connections[name] = asdict(connection.unmasked(stored_connection(project, name)))
        if changed := connection_values(settings, name).changes_since(before):
            record(by, "project.connection", project, f"Saved {name}. {changed}")


def delete_connection(project: Project, name: str, *, by: User) -> None:
    with changing(project) as settings:
        if settings.connections.pop(name, None):
            record(by, "project.connection", project, f"Deleted {name}")


@contextmanager
def changing(project: Project) -> Iterator[ProjectSettings]:
    """Saves what was changed in the settings, and checks the files again."""
    with transaction.atomic():
        settings, _ = ProjectSettings.objects.select_for_update().get_or_create(project=project)
        before = deepcopy(model_to_dict(settings))
        yield settings
        if model_to_dict(settings) == before:
            return
        settings.revision += 1
        settings.save()
    project.refresh_from_db()
    # The change is saved, and the internal task will try the check again.
    with suppress(Refused):
        # A commit that was turned away for its environment file can go into service now.
        is_other_environment = settings.environment_files != before["environment_files"]
        if is_other_environment and Repository.objects.filter(project=project).exclude(sync_error="").exists():
            sync(project)
        catalog.refresh(project, only_if_changed=True)


def _environment_files(project: Project, texts: list[str], by: User) -> list[str]:
    """Each one's absolute path, or its path from the project's home. Raises Refused unless there is such a file."""
    try:
        if len(texts) > limits.ENVIRONMENT_FILES:
            raise Refused(f"A project takes {limits.ENVIRONMENT_FILES} environment files at most")
        settings, paths = ProjectSettings.of(project), [_environment_path(project, text) for text in texts]
        # Before any is read, as an error would tell of it.
        refuse_other_outer_files(outer_files(settings), outer_files(settings, paths), by=by)
        known = (*settings.environment_files, *Inspection.of(project).environment_files)
        for path in paths:
            if paths.count(path) > 1:
                raise Refused(f"{path} is named twice")
            if path not in known:
                _require_environment(project, supplied_variables(settings).resolve(path))
    except Forbidden:
        raise
    except (Refused, HopError, OSError) as error:
        raise Refused(str(error), field="environment_files") from None
    return paths


def _environment_path(project: Project, text: str) -> str:
    # One in the home is read from each job's commit, however it is written.
    path = text.replace("\\", "/").removeprefix("${PROJECT_HOME}/").removeprefix(f"{project.home}/")
    if PureWindowsPath(path).drive:
        raise Refused(f"{text} is no path of the service's machine")
    if is_outside(path) and path.isprintable():
        return posixpath.normpath(path)
    if path.startswith("../"):
        raise Refused(f"{text} is not a path inside the project's files. Give one outside by its absolute path")
    return read_inner_path(path, field="environment_files")


def _require_environment(project: Project, path: str) -> None:
    root = check_out(find_commit(project, project.commit)) if project.commit else project.home
    if not (file := root / path).is_file():
        raise Refused(f"{path} {'is no file' if file.exists() else 'does not exist'}")
    try:
        read_environment(LocalLocation(file), DefinitionSource())
    except HopError as error:
        raise Refused(str(error).replace(f"{root}/", "")) from None


def _validate(settings: ProjectSettings) -> None:
    for kind in _PAIRS:
        try:
            validate_parameters(getattr(settings, kind))
        except ValidationError as error:
            raise Refused(error.messages[0].replace("parameter", "value"), field=kind) from None
        if "PROJECT_HOME" in getattr(settings, kind):
            raise Refused("PROJECT_HOME is the project's lasting folder, and cannot be set", field=kind)
    if both := settings.variables.keys() & settings.secrets.keys():
        raise Refused(f"{min(both)} is both a variable and a secret", field="secrets")
    for prefix, replacement in settings.path_prefixes.items():
        if not prefix.strip("/\\"):
            raise Refused(f"{prefix} is the start of every path", field="path_prefixes")
        if not replacement.strip():
            raise Refused(f"{prefix} needs a replacement, such as ${{PROJECT_HOME}}/", field="path_prefixes")
