"""Keeps the list of a project's pipelines and workflows, from which they are launched, and why some cannot run."""

import hashlib
import logging
import os
import posixpath
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

from django.db import transaction

from engine.definitions.hop_config import PROJECT_CONFIG
from engine.definitions.parsing import KINDS
from engine.definitions.source import DefinitionSource
from engine.errors import HopError
from engine.locations import LocalLocation
from engine.type_registry import installed_plug_ins, label_of
from jobs.alerts.troubles import report_trouble, report_well
from jobs.errors import Refused
from jobs.models import Commit, DefinitionFile, FileCall, Inspection, Kind, Project, ProjectSettings
from jobs.projects.broken_schedules import alert_about_schedules
from jobs.projects.commits import find_commit
from jobs.projects.confining import refuse_link_to_what_is_closed
from jobs.projects.descriptions import describe_file, launchable_files
from jobs.projects.environments import is_outside
from jobs.projects.inspection import Report, inspect
from jobs.projects.job_environment import supplied_variables
from jobs.projects.parents import parents_of
from jobs.projects.run_configurations import names_on_offer
from jobs.projects.specifying import specify_files

logger = logging.getLogger(__name__)

_DESCRIBED = ["kind", "name", "description", "parameters", "is_readable", "problems", "warnings"]
_LOCAL_ONLY = {kind: ["local"] for kind in Kind.values}
# Raise it when a check finds or stores more than it did, so that an upgraded service checks every project again.
_EDITION_OF_THE_CHECK = 4


def serve_folder(folder: Path) -> Project:
    """The project whose home is this folder, which is added if it is new. Its files are checked later."""
    project = Project.objects.filter(folder=str(folder)).first()
    if project is None:
        namesake = Project.objects.filter(name=folder.name).first()
        moved = namesake and namesake.folder and not Path(namesake.folder).exists()
        project = namesake if namesake and moved else Project(name=str(folder) if namesake else folder.name)
        project.folder = str(folder)
        project.run_configurations = project.run_configurations or _LOCAL_ONLY
        project.save()
    with transaction.atomic():
        _store_files(project, [_described(project, path) for path in launchable_files(folder)])
        Inspection.objects.filter(project=project).update(fingerprint="")
    return project


def path_from_home(name: str, project: Project | None = None) -> str:
    """Of a pipeline or workflow that a user names. Raises Refused if it can be none of a project's."""
    path = name.replace("\\", "/").removeprefix("${PROJECT_HOME}/").removeprefix(f"{project.home}/" if project else "")
    path = posixpath.normpath(path)
    if not path.lower().endswith(tuple(KINDS)):
        raise Refused(f"'{name}' is neither a pipeline (.hpl) nor a workflow (.hwf)", field="file")
    if path.startswith(("/", "../")):
        raise Refused(f"'{name}' is outside the project" + (f" '{project}'" if project else ""), field="file")
    return path


def find_file(project: Project, name: str) -> DefinitionFile:
    """The file that a user names, from the project's home. Raises Refused if there is none."""
    path = path_from_home(name, project)
    if file := project.files.filter(path=path).first():
        return file
    # In a served folder, a file can be launched as soon as it is saved.
    if project.folder and os.path.isfile(project.home / path):
        return DefinitionFile(project=project, **_described(project, path))
    raise Refused(f"The project '{project}' has no file '{path}'", field="file")


def refresh_changed() -> None:
    for project in Project.objects.all():
        try:
            refresh(project, only_if_changed=True)
        except (Refused, OSError) as error:
            logger.warning("The files of '%s' could not be listed: %s", project, error)
        # A schedule may have been mended or enabled meanwhile.
        alert_about_schedules(project)


def refresh(project: Project, *, only_if_changed: bool = False) -> None:
    """Lists and checks the files in service."""
    # A process on another machine may not have a served folder.
    if not (project.commit or (project.folder and project.home.is_dir())):
        return
    commit = find_commit(project, project.commit) if project.commit else None
    settings = ProjectSettings.of(project)
    fingerprint = fingerprint_of(project, commit, settings)
    if only_if_changed and fingerprint == Inspection.of(project).fingerprint:
        return
    report = inspect(specify_files(project, commit, settings))
    with transaction.atomic():
        # A sync or a change of settings may have come in between, with a check of its own.
        same_commit = Project.objects.filter(pk=project.pk, commit=project.commit).update(commit=project.commit)
        if same_commit and ProjectSettings.of(project).revision == settings.revision:
            store_report(project, report, fingerprint)
            alert_about_schedules(project)


def fingerprint_of(project: Project, commit: Commit | None, settings: ProjectSettings) -> str:
    """Changes whenever a check could find something else."""
    resolve = supplied_variables(settings).resolve
    environments = [resolve(path) for path in settings.environment_files]
    files = [
        version.digest if version else sorted(_watched_files(each.home, environments))
        for each, version in ((project, commit), *parents_of(project, commit, settings))
    ]
    files += [_digest_of(Path(path)) for path in environments if is_outside(path)]
    plug_ins = [label_of(each) for each in installed_plug_ins()]
    return hashlib.sha256(ascii((files, settings.revision, plug_ins, _EDITION_OF_THE_CHECK)).encode()).hexdigest()


def store_report(project: Project, report: Report, fingerprint: str) -> None:
    """Within a transaction."""
    store_findings(project, report, fingerprint)
    if report.failure:
        report_trouble(project, f"No job can run: {report.failure}", topic="files")
    else:
        report_well(project, topic="files")


def store_findings(project: Project, report: Report, fingerprint: str) -> None:
    """The same, without an alert."""
    _store_files(project, report.files)
    inspection, _ = Inspection.objects.select_for_update().get_or_create(project=project)
    FileCall.objects.filter(project=project).delete()
    FileCall.objects.bulk_create((FileCall(project=project, **call) for call in report.calls), 500)
    inspection.fingerprint, inspection.failure, inspection.obstacles = fingerprint, report.failure, report.obstacles
    inspection.environment_files = report.environment_files
    if not report.failure:
        project.refresh_from_db(fields=["run_configurations"])
        project.run_configurations = names_on_offer(report.run_configurations, project, inspection)
        project.save(update_fields=["run_configurations"])
        inspection.connections, inspection.run_configurations = report.connections, report.run_configurations
    inspection.save()


def _described(project: Project, path: str) -> dict[str, Any]:
    return describe_file(project.home, path, partial(refuse_link_to_what_is_closed, project))


def _store_files(project: Project, files: list[dict[str, Any]]) -> None:
    gone = set(project.files.values_list("path", flat=True)) - {file["path"] for file in files}
    project.files.filter(path__in=gone).delete()
    DefinitionFile.objects.bulk_create(
        [DefinitionFile(project=project, **file) for file in files],
        update_conflicts=True,
        unique_fields=["project", "path"],
        update_fields=_DESCRIBED,
    )


def _digest_of(file: Path) -> str:
    """Of its content, since each machine has a copy with times of its own."""
    with suppress(HopError, OSError):
        if file.is_file():
            return hashlib.sha256(DefinitionSource().read(LocalLocation(file))).hexdigest()
    return ""


def _watched_files(home: Path, environment_files: list[str]) -> Iterator[tuple[str, int, int]]:
    """Not every JSON file, as jobs write those too."""
    settings_files = (PROJECT_CONFIG, *map(posixpath.basename, environment_files))
    for folder, subfolders, names in os.walk(home):
        subfolders[:] = [name for name in subfolders if not name.startswith(".")]
        is_metadata = folder.endswith(("/rdbms", "-run-configuration")) or os.path.dirname(folder).endswith("/metadata")
        endings = (*KINDS, ".json") if is_metadata else tuple(KINDS)
        for name in names:
            if name.lower().endswith(endings) or name in settings_files:
                with suppress(OSError):
                    facts = os.stat(path := os.path.join(folder, name))
                    yield path, facts.st_size, facts.st_ctime_ns
