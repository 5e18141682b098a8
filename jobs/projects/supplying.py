"""Changes a project's settings, which supply what its files lack, and checks the files again."""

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

from engine.definitions.hop_config import java_options
from engine.definitions.project import read_environment
from engine.definitions.source import DefinitionSource
from engine.definitions.variables import Variables
from engine.errors import HopError
from engine.locations import LocalLocation
from jobs.access.audit import record
from jobs.access.changes import Values
from jobs.errors import Refused
from jobs.models import Inspection, Project, ProjectSettings, Repository
from jobs.models.masked_values import masked, unmasked
from jobs.models.options import validate_parameters
from jobs.process.connections import Connection
from jobs.projects import catalog
from jobs.projects.addresses import read_inner_path
from jobs.projects.commits import check_out, find_commit
from jobs.projects.inspection import stored_connection
from jobs.projects.syncing import sync

_PAIRS = ("variables", "secrets", "path_prefixes")


def shown_settings(settings: ProjectSettings) -> dict[str, Any]:
    """For pages and replies."""
    return {
        "environment_file": settings.environment_file,
        **{kind: masked(getattr(settings, kind), all_secret=kind == "secrets") for kind in _PAIRS},
    }


def settings_values(settings: ProjectSettings) -> Values:
    return Values.of(settings, ("environment_file", *_PAIRS), secret=["secrets"])


def connection_values(settings: ProjectSettings, name: str) -> Values:
    connection = Connection(**settings.connections.get(name, {"type": ""}))
    return Values(asdict(connection), secret=["password", "url"])


def change_settings(project: Project, *, by: User, version: str = "", **changes: Any) -> None:
    """Each of `variables`, `secrets` and `path_prefixes` is replaced whole. A masked value stays as it is."""
    if changes.get("environment_file"):
        changes["environment_file"] = _environment_file(project, changes["environment_file"])
    with _changing(project) as settings:
        before = settings_values(settings)
        before.refuse_if_stale(version)
        settings.environment_file = changes.get("environment_file", settings.environment_file)
        for kind in changes.keys() & _PAIRS:
            values = unmasked(changes[kind], getattr(settings, kind), field=kind, all_secret=kind == "secrets")
            setattr(settings, kind, values)
        _validate(settings)
        if changed := settings_values(settings).changes_since(before):
            record(by, "project.settings", project, changed)


def save_connection(project: Project, name: str, connection: Connection, *, by: User, version: str = "") -> None:
    if not name.isprintable() or "/" in name:
        raise Refused("A connection's name cannot hold a slash or a control character", field="name")
    if not (connection.url or connection.host or connection.database):
        raise Refused("Give a host, a database or a JDBC URL", field="host")
    with _changing(project) as settings:
        before = connection_values(settings, name)
        before.refuse_if_stale(version)
        settings.connections[name] = asdict(connection.unmasked(stored_connection(project, name)))
        if changed := connection_values(settings, name).changes_since(before):
            record(by, "project.connection", project, f"Saved {name}. {changed}")


def delete_connection(project: Project, name: str, *, by: User) -> None:
    with _changing(project) as settings:
        if settings.connections.pop(name, None):
            record(by, "project.connection", project, f"Deleted {name}")


@contextmanager
def _changing(project: Project) -> Iterator[ProjectSettings]:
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
        is_other_environment = settings.environment_file != before["environment_file"]
        if is_other_environment and Repository.objects.filter(project=project).exclude(sync_error="").exists():
            sync(project)
        catalog.refresh(project, only_if_changed=True)


def _environment_file(project: Project, text: str) -> str:
    """Its path from the project's home. Raises Refused unless the project has such a file."""
    path, settings = text.replace("\\", "/").removeprefix("${PROJECT_HOME}/"), ProjectSettings.of(project)
    if PureWindowsPath(path).anchor:
        raise Refused(
            f"{text} is an absolute path. Give the file's path from the project's home, such as env/prod.json",
            field="environment_file",
        )
    path = read_inner_path(path, field="environment_file")
    if path not in (settings.environment_file, *Inspection.of(project).environment_files):
        root = check_out(find_commit(project, project.commit)) if project.commit else project.home
        try:
            resolved = Variables(java_options() | settings.variables).resolve(path)
            read_environment(LocalLocation(root / resolved), DefinitionSource())
        except HopError as error:
            raise Refused(str(error).replace(f"{root}/", ""), field="environment_file") from None
    return path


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
