"""Keeps the list of a project's pipelines and workflows, from which they are launched."""

import os
import posixpath
from collections.abc import Iterator
from pathlib import Path

from django.db import transaction

from engine.definitions.parsing import KINDS, parse_definition
from engine.definitions.project import load_project, project_at
from engine.definitions.run_configuration import run_configurations
from engine.definitions.source import DefinitionSource
from engine.errors import HopError
from engine.locations import LocalLocation
from jobs.errors import Refused
from jobs.models import DefinitionFile, Kind, Project

_DESCRIBED = ["kind", "name", "description", "parameters", "problems", "fingerprint"]


def serve_folder(folder: Path) -> Project:
    """The project whose home is this folder, which is added if it is new."""
    project = Project.objects.filter(folder=str(folder)).first()
    if project is None:
        namesake = Project.objects.filter(name=folder.name).first()
        moved = namesake and namesake.folder and not Path(namesake.folder).exists()
        project = namesake if namesake and moved else Project(name=str(folder) if namesake else folder.name)
        project.folder = str(folder)
        project.save()
    index_files(project, folder)
    return project


def index_served_folders() -> None:
    for project in Project.objects.exclude(folder=""):
        # A process on another machine may not have the folder.
        if project.home.is_dir():
            index_files(project, project.home)


def index_files(project: Project, root: Path) -> None:
    """Makes the list match the files under `root`: the project's folder, or a checkout."""
    known = dict(project.files.values_list("path", "fingerprint"))
    found = {path: _fingerprint(root / path) for path in _definition_paths(root)}
    changed = [_describe(project, root, path) for path, fingerprint in found.items() if known.get(path) != fingerprint]
    configurations = _run_configurations(project, root)
    if changed or known.keys() - found.keys() or configurations != project.run_configurations:
        project.run_configurations = configurations
        with transaction.atomic():
            project.files.filter(path__in=known.keys() - found.keys()).delete()
            _store(changed)
            project.save(update_fields=["run_configurations"])


def find_file(project: Project, name: str) -> DefinitionFile:
    """The file that a user names, from the project's home. Raises Refused if there is none."""
    path = name.replace("\\", "/").removeprefix("${PROJECT_HOME}/").removeprefix(f"{project.home}/")
    path = posixpath.normpath(path)
    if not path.lower().endswith(tuple(KINDS)):
        raise Refused(f"'{name}' is neither a pipeline (.hpl) nor a workflow (.hwf)", field="file")
    if path.startswith(("/", "../")):
        raise Refused(f"'{name}' is outside the project '{project}'", field="file")
    if file := project.files.filter(path=path).first():
        return file
    # In a served folder, a file can be launched as soon as it is saved.
    if project.folder and os.path.isfile(project.home / path):
        return _describe(project, project.home, path)
    raise Refused(f"The project '{project}' has no file '{path}'", field="file")


def _definition_paths(root: Path) -> Iterator[str]:
    for folder, subfolders, names in os.walk(root):
        subfolders[:] = [name for name in subfolders if not name.startswith(".")]
        for name in names:
            if os.path.splitext(name)[1].lower() in KINDS:
                path = Path(folder, name).relative_to(root).as_posix()
                # A name that is not UTF-8 cannot be stored.
                if path.encode(errors="replace").decode() == path:
                    yield path


def _fingerprint(path: Path) -> str:
    try:
        facts = path.stat()
    except OSError:
        return ""
    return f"{facts.st_ino}:{facts.st_size}:{facts.st_mtime_ns}"


def _describe(project: Project, root: Path, path: str) -> DefinitionFile:
    place = root / path
    file = DefinitionFile(project=project, path=path, name=place.stem, fingerprint=_fingerprint(place))
    file.kind = KINDS["." + path.rpartition(".")[2].lower()]
    try:
        definition = parse_definition(DefinitionSource().read(LocalLocation(place)), path)
    except HopError as error:
        file.problems = [str(error)]
        return file
    file.kind, file.name, file.description = definition.kind, definition.name, definition.properties.description
    file.parameters = [
        {"name": each.name, "default": each.default, "description": each.description}
        for each in definition.properties.parameters
    ]
    return file


def _store(files: list[DefinitionFile]) -> None:
    DefinitionFile.objects.bulk_create(
        files, update_conflicts=True, unique_fields=["project", "path"], update_fields=_DESCRIBED
    )


def _run_configurations(project: Project, root: Path) -> dict[str, list[str]]:
    try:
        metadata = load_project(project_at(root, project.name)).metadata
        return {kind: [each.name for each in run_configurations(metadata, kind)] for kind in Kind.values}
    except HopError:
        # A job will fail on the same broken file, and name it.
        return {kind: ["local"] for kind in Kind.values}
