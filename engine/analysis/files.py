"""Checks each pipeline and workflow of a project: its types and options, what they refer to, and its fields."""

import os
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from functools import cache, cached_property, partial
from pathlib import Path
from typing import Any

from engine.analysis.field_findings import field_findings
from engine.analysis.masks import doubts_about
from engine.analysis.plug_ins import passed_over_by
from engine.analysis.shared_metadata import read_shared_metadata
from engine.analysis.survey import Survey, nodes_in
from engine.analysis.variables import VARIABLE, variables_at_start
from engine.connectors.databases.checks import obstacles as connection_obstacles
from engine.connectors.databases.settings import METADATA_KEY as CONNECTION
from engine.definitions.document import Step
from engine.definitions.node import Node, from_json
from engine.definitions.options import DEFINITION, INPUT, MASK, PATH, references
from engine.definitions.parsing import Definition
from engine.definitions.pipeline import PipelineDefinition, TransformStep
from engine.definitions.project import Project
from engine.definitions.run_configuration import find_run_configuration
from engine.definitions.variables import Variables
from engine.definitions.workflow import ActionStep, WorkflowDefinition
from engine.errors import HopError, UnsupportedError
from engine.locations import Location, locate
from engine.locations.unresolved import UnresolvedLocation, unset_variables
from engine.masking import names_a_secret
from engine.runtime.context import RunContext
from engine.runtime.plugin_ids import other_engine
from engine.runtime.refusals import derived_by, doubts, obstacles, refuse_history, resolver_obstacles, role_in
from engine.runtime.registry import class_of


@dataclass
class Verdict:
    # What keeps the file from running.
    problems: list[str] = field(default_factory=list)
    # What may be a mistake, or may be settled only while it runs.
    warnings: list[str] = field(default_factory=list)

    @property
    def runnable(self) -> bool:
        return not self.problems


class _MissingInput(HopError):
    """Keeps its own file from running, but no caller of it, which may fetch the data first."""


class _FailingCall(HopError):
    """The called file starts, and then fails for its fields. Its caller may be prepared for that."""


class Checker:
    def __init__(self, project: Project, unfilled: Collection[str] = ()) -> None:
        """`unfilled` names variables that were saved without a value. To a path or a connection they are not set."""
        self._context = RunContext(project, only_checks=True)
        self._load = cache(self._context.load)
        self._unfilled = unfilled
        self._verdicts: dict[str, Verdict] = {}
        self._missing_inputs: set[str] = set()
        # The problems that show only once rows flow.
        self._failures: set[str] = set()
        self._read_shared_metadata = cache(partial(read_shared_metadata, project.metadata))

    def check(self, file: Location, unsaved: Definition | None = None) -> Verdict:
        if file.uri not in self._verdicts:
            # Entered before it is filled, so that files which call each other are checked once.
            verdict = self._verdicts[file.uri] = Verdict()
            try:
                self._examine(unsaved or self._load(file), file, verdict)
            except HopError as error:
                verdict.problems.append(str(error).removeprefix(f"{file} ").removeprefix(f"{file}: "))
            verdict.problems = list(dict.fromkeys(verdict.problems))
            verdict.warnings = list(dict.fromkeys(verdict.warnings))
        return self._verdicts[file.uri]

    def check_connection(self, name: str) -> list[str]:
        """What stands in its way, whichever file uses it."""
        variables = self._filled(self._context.variables)
        return list(connection_obstacles(name, self._context.project, variables, self._is_given))

    def _examine(self, definition: Definition, file: Location, verdict: Verdict) -> None:
        self._read_shared_metadata(definition.kind)
        verdict.problems += map(str, obstacles(definition))
        verdict.warnings += doubts(definition)
        variables = variables_at_start(self._context.variables, definition)
        for step in definition.steps_that_run():
            where = f"{role_in(definition)} '{step.name}'"
            for kind, text, among in _references_of(step):
                try:
                    for is_problem, finding in self._follow(kind, text, among, variables, file):
                        (verdict.problems if is_problem else verdict.warnings).append(f"{where}: {finding}")
                except _FailingCall as error:
                    self._failures.add(f"{where}: {error}")
                    (verdict.problems if _fails_with(step, definition) else verdict.warnings).append(
                        f"{where}: {error}"
                    )
                except HopError as error:
                    verdict.problems.append(f"{where}: {error}")
                    if isinstance(error, _MissingInput):
                        self._missing_inputs.add(verdict.problems[-1])
            varying = _with_variables(step.source)
            verdict.warnings += (f"{where}: {doubt}" for doubt in self._follow_passwords(varying, variables, file))
            verdict.warnings += passed_over_by(step, role_in(definition), self._context.project, variables)
            if step.options and hasattr(cls := class_of(role_in(definition), step.type), "doubts"):
                verdict.warnings += (f"{where}: {doubt}" for doubt in cls.doubts(step.options))
            for derived in derived_by(step, definition, self._context, variables):
                name = self._shown(locate(derived.uri))
                verdict.problems += (f"{where}: in {name}, {error}" for error in obstacles(derived))
            for node in varying:
                verdict.problems += (f"{where}: {error}" for error in resolver_obstacles(node, variables))
        if isinstance(definition, PipelineDefinition):
            self._examine_fields(definition, variables, verdict)

    def _examine_fields(self, pipeline: PipelineDefinition, variables: Variables, verdict: Verdict) -> None:
        earlier = tuple(verdict.problems)
        for finding in field_findings(pipeline, self._context, variables, lambda: self._survey):
            where = f"transform '{finding.step}': "
            # A step that is refused would mostly say the same again.
            if not any(problem.startswith(where) for problem in earlier):
                (verdict.problems if finding.is_problem else verdict.warnings).append(where + finding.text)
                self._failures.add(where + finding.text)

    def _follow(
        self, kind: str, text: str, among: Any, variables: Variables, file: Location
    ) -> Iterator[tuple[bool, str]]:
        """Each finding after whether it is a problem. It may also raise one."""
        name = variables.resolve(text)
        if kind in (PATH, INPUT, DEFINITION):
            yield from ((False, doubt) for doubt in self._follow_variables(text, variables, file))
        if kind == MASK:
            yield from ((False, f"in the mask '{name}', {doubt}") for doubt in doubts_about(name))
        elif kind in (PATH, INPUT):
            yield from ((False, doubt) for doubt in self._follow_path(name, is_read=kind == INPUT))
        elif VARIABLE.search(name):
            if kind != DEFINITION and not all(self._is_given(each, file) for each in unset_variables(name)):
                yield False, f"'{text}' cannot be checked, as the project does not set its variable"
        elif "#{" in name:
            yield False, f"'{text}' cannot be checked, as only a run asks its variable resolver"
        elif kind == DEFINITION:
            if not any(each in self._unfilled for each in unset_variables(text)):
                self._follow_call(name, variables.resolve(getattr(among, "run_configuration", "")))
        elif kind.endswith("-run-configuration"):
            find_run_configuration(self._context.metadata, kind.partition("-")[0], name)
        elif kind == CONNECTION:
            is_given = partial(self._is_given, file=file)
            found = connection_obstacles(name, self._context.project, self._filled(variables), is_given)
            yield from ((True, problem) for problem in found)
        else:
            stored = _with_variables(from_json(self._context.metadata.require(kind, name)))
            yield from ((False, doubt) for doubt in self._follow_passwords(stored, variables, file))

    @cached_property
    def _survey(self) -> Survey:
        return Survey(self._context, self._load)

    def _is_given(self, variable: str, file: Location | None = None) -> bool:
        return self._survey.is_given(variable, file)

    def _filled(self, variables: Variables) -> Variables:
        filled = variables.copy()
        for name in self._unfilled:
            if not filled.get(name):
                filled.pop(name, None)
        return filled

    def _follow_variables(self, path: str, variables: Variables, file: Location) -> Iterator[str]:
        lacking = unset_variables(self._filled(variables).resolve(path))
        # An empty one at the start would make it a path from the top of the disk.
        if (first := VARIABLE.match(path)) and path[first.end() :].startswith(("/", "\\")):
            lacking += [name for name in unset_variables(first[0]) if variables.get(name) == ""]
        for variable in lacking:
            if not self._is_given(variable, file):
                yield f"a path needs ${{{variable}}}, but the project does not set its variable, and no step does"

    def _follow_passwords(self, nodes: list[Node], variables: Variables, file: Location) -> Iterator[str]:
        for node in (each for each in nodes if names_a_secret(each.name)):
            for variable in self._filled(variables).unset_in(node.text, is_password=True):
                if not self._is_given(variable, file):
                    yield f"a password needs ${{{variable}}}, but the project does not set its variable"

    def _follow_path(self, name: str, *, is_read: bool) -> Iterator[str]:
        if VARIABLE.match(name) or name.startswith("#{"):
            return
        project = self._context.project
        location = project.locate(name)
        path = (location.literal if isinstance(location, UnresolvedLocation) else location).local_path
        if path and is_read and project.remapped(name) and not isinstance(location, UnresolvedLocation):
            if not (location.exists() or project.source.exists(location) or self._survey.may_be_written(location)):
                raise _MissingInput(f"{name} is remapped to {location}, which does not exist")
        elif path and len(path.parts) > 3 and not os.path.exists(Path(*path.parts[:3])):
            yield f"{name} looks like a path of another machine: there is no {Path(*path.parts[:3])} here"

    def _follow_call(self, name: str, run_configuration: str) -> None:
        file = self._context.project.locate(name)
        called = self._load(file)
        if VARIABLE.search(run_configuration) or "#{" in run_configuration:
            run_configuration = ""
        configuration = find_run_configuration(self._context.metadata, called.kind, run_configuration)
        # A Hop Server can run what we cannot.
        if other_engine(configuration):
            return
        problems = set(self.check(file).problems) - self._missing_inputs
        consequence = f"it calls {self._shown(file)}, which cannot run"
        if problems - self._failures:
            raise UnsupportedError(consequence)
        refuse_history(called, {called.kind: configuration})
        if problems:
            raise _FailingCall(consequence)

    def _shown(self, file: Location) -> str:
        return str(file).removeprefix(self._context.variables["PROJECT_HOME"] + "/")


def _with_variables(root: Node) -> list[Node]:
    return [node for node in nodes_in(root) if "{" in node.text or "%%" in node.text]


def _fails_with(step: Step, definition: Definition) -> bool:
    """Whether the file fails if what this step calls does. A pipeline's executors go on, as in Hop."""
    if not (isinstance(definition, WorkflowDefinition) and isinstance(step, ActionStep)):
        return False
    return all(hop.on_success and not hop.unconditional for hop, _ in definition.hops_from(step))


def _references_of(step: Step) -> Iterator[tuple[str, str, Any]]:
    if step.options:
        yield from references(step.options)
    if isinstance(step, TransformStep) and step.partitioning.active:
        yield "partition", step.partitioning.schema, step.partitioning
