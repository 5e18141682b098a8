"""Checks each pipeline and workflow of a project: its types and options, and what they refer to."""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from engine.checking.given_names import given_names
from engine.checking.masks import doubts_about
from engine.databases.checks import obstacle
from engine.databases.settings import METADATA_KEY as CONNECTION
from engine.definitions.options import DEFINITION, INPUT, MASK, PATH, references
from engine.definitions.parsing import Definition
from engine.definitions.project import Project
from engine.definitions.run_configuration import find_run_configuration
from engine.definitions.variables import Variables
from engine.errors import HopError, UnsupportedError
from engine.locations import Location, locate
from engine.locations.unresolved import UnresolvedLocation, unset_variables
from engine.remote.configuration import is_remote
from engine.runtime.context import RunContext
from engine.runtime.refusals import derived_by, doubts, obstacles, refuse_history, resolver_obstacles, role_in
from engine.runtime.registry import class_of

_VARIABLE = re.compile(r"\$\{([^}]*)\}|%%(.+?)%%")


@dataclass
class Verdict:
    # What keeps the file from running.
    problems: list[str] = field(default_factory=list)
    # What may be a mistake, or may be settled only while it runs.
    warnings: list[str] = field(default_factory=list)

    @property
    def runnable(self) -> bool:
        return not self.problems


class Checker:
    def __init__(self, project: Project) -> None:
        self._context = RunContext(project)
        self._verdicts: dict[str, Verdict] = {}

    def check(self, file: Location) -> Verdict:
        if file.uri not in self._verdicts:
            # Entered before it is filled, so that files which call each other are checked once.
            verdict = self._verdicts[file.uri] = Verdict()
            try:
                self._examine(self._context.load(file), file, verdict)
            except HopError as error:
                verdict.problems.append(str(error).removeprefix(f"{file} ").removeprefix(f"{file}: "))
            verdict.problems = list(dict.fromkeys(verdict.problems))
            verdict.warnings = list(dict.fromkeys(verdict.warnings))
        return self._verdicts[file.uri]

    def _examine(self, definition: Definition, file: Location, verdict: Verdict) -> None:
        verdict.problems += map(str, obstacles(definition))
        verdict.warnings += doubts(definition)
        variables = self._variables_of(definition, file)
        for step in definition.steps_that_run():
            where = f"{role_in(definition)} '{step.name}'"
            for kind, text, among in references(step.options) if step.options else ():
                try:
                    verdict.warnings += (f"{where}: {doubt}" for doubt in self._follow(kind, text, among, variables))
                except HopError as error:
                    verdict.problems.append(f"{where}: {error}")
            if step.options and hasattr(cls := class_of(role_in(definition), step.type), "doubts"):
                verdict.warnings += (f"{where}: {doubt}" for doubt in cls.doubts(step.options))
            for derived in derived_by(step, definition, self._context, variables):
                name = self._shown(locate(derived.uri))
                verdict.problems += (f"{where}: in {name}, {error}" for error in obstacles(derived))
            verdict.problems += (f"{where}: {error}" for error in resolver_obstacles(step.source, variables))

    def _variables_of(self, definition: Definition, file: Location) -> Variables:
        variables = self._context.variables.copy()
        for name in ("Entry.Current.Folder", "Pipeline.Filename.Directory", "Workflow.Filename.Folder"):
            variables[f"Internal.{name}"] = file.parent.uri
        # A parameter with no default stays unresolved, as its value comes with the launch.
        variables.activate((each for each in definition.properties.parameters if each.default), {})
        return variables

    def _follow(self, kind: str, text: str, among: Any, variables: Variables) -> Iterator[str]:
        """Yields warnings, and raises a problem."""
        name = variables.resolve(text)
        if kind == MASK:
            yield from (f"in the mask '{name}', {doubt}" for doubt in doubts_about(name))
        elif kind in (PATH, INPUT):
            yield from self._follow_path(name)
        elif _VARIABLE.search(name):
            yield f"'{text}' cannot be checked, as the project does not set its variable"
        elif "#{" in name:
            yield f"'{text}' cannot be checked, as only a run asks its variable resolver"
        elif kind == DEFINITION:
            self._follow_call(name, variables.resolve(getattr(among, "run_configuration", "")))
        elif kind.endswith("-run-configuration"):
            find_run_configuration(self._context.metadata, kind.partition("-")[0], name)
        elif kind == CONNECTION:
            yield from self._follow_connection(name, variables)
        else:
            self._context.metadata.require(kind, name)

    def _follow_connection(self, name: str, variables: Variables) -> Iterator[str]:
        if found := obstacle(name, self._context.project, variables):
            unset = [match[1] or match[2] for match in _VARIABLE.finditer(found)]
            if not unset or not self._names_given_values.issuperset(unset):
                raise HopError(found)
            yield f"{found}, unless the launch or an earlier action sets it"

    @cached_property
    def _names_given_values(self) -> set[str]:
        return given_names(self._context)

    def _follow_path(self, name: str) -> Iterator[str]:
        for variable in unset_variables(name):
            if not variable.startswith("Internal.") and variable not in self._names_given_values:
                yield f"a path needs ${{{variable}}}, but the project does not set its variable, and no step does"
        if _VARIABLE.match(name) or name.startswith("#{"):
            return
        location = self._context.project.locate(name)
        path = (location.literal if isinstance(location, UnresolvedLocation) else location).local_path
        if path and len(path.parts) > 3 and not os.path.exists(Path(*path.parts[:3])):
            yield f"{name} looks like a path of another machine: there is no {Path(*path.parts[:3])} here"

    def _follow_call(self, name: str, run_configuration: str) -> None:
        file = self._context.project.locate(name)
        called = self._context.load(file)
        if _VARIABLE.search(run_configuration) or "#{" in run_configuration:
            run_configuration = ""
        configuration = find_run_configuration(self._context.metadata, called.kind, run_configuration)
        # A Hop Server can run what we cannot.
        if is_remote(configuration):
            return
        if not self.check(file).runnable:
            raise UnsupportedError(f"it calls {self._shown(file)}, which cannot run")
        refuse_history(called, {called.kind: configuration})

    def _shown(self, file: Location) -> str:
        return str(file).removeprefix(self._context.variables["PROJECT_HOME"] + "/")
