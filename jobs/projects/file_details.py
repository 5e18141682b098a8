"""All that is known of one file, and the settings that a job ran with, for their pages and the REST API."""

import hashlib
import pickle
import threading
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from typing import Any

from django.core.cache import cache

from engine.definitions.parsing import Definition, parse_definition
from engine.definitions.source import DefinitionSource
from engine.errors import HopError
from engine.locations import LocalLocation
from jobs import limits
from jobs.database import release_connection
from jobs.errors import Missing, Refused
from jobs.models import Commit, DefinitionFile, Execution, FileCall, Inspection, Job, Project, ProjectSettings, Schedule
from jobs.models.masked_values import masked
from jobs.process.specification import Specification
from jobs.projects.catalog import find_file
from jobs.projects.commits import find_commit
from jobs.projects.inspection import ask
from jobs.projects.run_configurations import checked_configuration
from jobs.projects.specifying import specify_files, without_project

Facts = dict[str, Any]

# Any viewer can cause one, and each takes a process.
_reading = threading.Semaphore(limits.FILES_READ_AT_ONCE)


class FileDetails:
    """Of the version in service. It has no steps if it cannot be read, and `failure` then says why."""

    def __init__(self, project: Project, path: str, *, asks_databases: bool = False) -> None:
        self.project, self.file, self.inspection = project, _file_at(project, path), Inspection.of(project)
        self._told: Facts = {}
        try:
            self._specification = self._specify()
            if asks_databases:
                self._told = inspected(self._specification, "with databases")
            else:
                self._told = remembered(self._specification, "everything", self.inspection)
            self.failure = ""
        except (HopError, Refused) as error:
            self.failure = str(error)
        self.name: str = self._told.get("name", self.file.name)
        self.description: str = self._told.get("description", "")

    @property
    def is_checked(self) -> bool:
        return bool(self.file.pk and self.inspection.fingerprint)

    @cached_property
    def definition(self) -> Definition:
        """To draw."""
        definition = parse_definition(self._specification.definition)
        for note, masked_text in zip(definition.notes, self._told["notes"], strict=True):
            note.text = masked_text
        return definition

    @cached_property
    def steps(self) -> list[Facts]:
        return [
            step | {"problems": self._at(step, self.file.problems), "warnings": self._at(step, self.file.warnings)}
            for step in self._told.get("steps", ())
        ]

    @property
    def parameters(self) -> list[Facts]:
        """`value` is what each gets from a launch that leaves it out."""
        declared = self._told.get("parameters", ())
        defaults = masked({each["name"]: each["default"] for each in declared})
        values = defaults | masked(checked_configuration(self.inspection, self.file.kind, "").values)
        return [each | {"default": defaults[each["name"]], "value": values[each["name"]]} for each in declared]

    @property
    def callers(self) -> list[Facts]:
        calls = FileCall.objects.filter(project=self.project, called=self.file.path).order_by("caller", "step")
        return [{"path": path, "step": step} for path, step in calls.values_list("caller", "step")]

    @property
    def schedules(self) -> list[Schedule]:
        return list(self.project.schedules.filter(file=self.file.path).order_by("name"))

    @property
    def recent_jobs(self) -> list[Job]:
        return list(
            self.project.jobs.filter(file=self.file.path, branch=None, draft=None)[: limits.RECENT_JOBS_OF_A_FILE]
        )

    def _specify(self) -> Specification:
        commit = find_commit(self.project, self.project.commit) if self.project.commit else None
        specification = specify_files(self.project, commit, ProjectSettings.of(self.project))
        location = LocalLocation((specification.pinned or specification.home) / self.file.path)
        # In a served folder it may be a link.
        specification.confinement.refuse_if_closed(location.local_path)
        return replace(specification, file=self.file.path, definition=DefinitionSource().read(location))

    def _at(self, step: Facts, findings: list[str]) -> list[str]:
        where = place_of(self.file.kind, step["name"])
        return [text.removeprefix(where) for text in findings if text.startswith(where)]


def place_of(kind: str, step: str) -> str:
    """How the check's findings about a step begin."""
    return f"{'transform' if kind == 'pipeline' else 'action'} '{step}': "


def settings_that_ran(execution: Execution, step: str) -> list[Facts]:
    """From the definition that was stored with the job. Raises Refused if the project's secrets cannot be known."""
    job, project = execution.job, execution.job.source or execution.job.project
    specification = replace(
        specify_files(project, _commit_of(project, job.commit), ProjectSettings.of(project))
        if project
        else without_project(),
        definition=bytes(execution.stored_definition.content),
        parameters=job.parameters,
        run_variables=job.submission.variables if job.submission else {},
        metadata=[job.submission.metadata] if job.submission else [],
    )
    steps = remembered(specification, "settings", Inspection.of(project) if project else None)["steps"]
    for each in steps:
        if each["name"] == step:
            return each["settings"]
    raise Missing(f"'{execution.name}' has no step '{step}'")


def _commit_of(project: Project, wanted: str) -> Commit | None:
    """The one in service stands in for one that is no longer kept."""
    for commit_hash in filter(None, (wanted, project.commit)):
        with suppress(Refused):
            return find_commit(project, commit_hash)
    return None


def _file_at(project: Project, path: str) -> DefinitionFile:
    if "\0" in path:
        raise Missing("No file has such a name")
    try:
        return find_file(project, path)
    except Refused as refusal:
        raise Missing(str(refusal)) from None


def remembered(specification: Specification, extent: str, inspection: Inspection | None) -> Facts:
    """The specification holds the file and the settings. The fingerprint stands for the project's other files."""
    key = hashlib.sha256(pickle.dumps((specification, extent, inspection and inspection.fingerprint))).hexdigest()
    if told := cache.get(key):
        return told
    release_connection()
    with _reading:
        # Whoever was let in earlier may have asked the same.
        if not (told := cache.get(key)):
            cache.set(key, told := inspected(specification, extent))
        return told


def inspected(specification: Specification, extent: str) -> Facts:
    told = ask(specification, "file", [extent], "Reading the file", limits.FILE_SECONDS)
    if "failure" in told:
        raise Refused(told["failure"])
    return told
