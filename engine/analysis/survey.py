"""Looks over all of a project's files, for what exists only once a job runs: variables, files, and injected options."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache, cached_property
from pathlib import Path

import javaproperties

from engine.analysis.variables import may_vary, variables_at_start
from engine.definitions.listing import definition_files
from engine.definitions.node import Node
from engine.definitions.options import DEFINITION, PATH, references
from engine.definitions.parsing import Definition
from engine.definitions.run_configuration import run_configurations
from engine.definitions.variables import Variables
from engine.errors import HopError
from engine.locations import LocalLocation, Location, UnresolvedLocation
from engine.runtime.context import RunContext
from engine.runtime.refusals import role_in
from engine.runtime.registry import options_of

# Where a step names a variable that it sets, or passes to what it runs.
_SETTING_TAGS = {
    "fields/field": "variable_name",
    "parameters/parameter": "name",
    "parameters/variable_mapping": "variable",
    "parameters/variablemapping": "variable",
    "mappings/parameters/variablemapping": "variable",
    ".": "reply_variable",
}
# Where a step names a transform of a template, whose options it fills.
_INJECTING_TAG = "mappings/mapping", "target_transform_name"
_SET_BY_SCRIPT = re.compile(r"""\bset(?:Variable|EnvironmentVar|Property)\(\s*["']([^"']+)["']""")
# Called in place of a file whose name only the run shows. It calls every file.
_ANY_FILE = "*"


@dataclass
class _File:
    parameters: set[str] = field(default_factory=set)
    sets: set[str] = field(default_factory=set)
    calls: set[str] = field(default_factory=set)


class Survey:
    def __init__(self, context: RunContext, load: Callable[[Location], Definition]) -> None:
        self._context, self._load = context, load
        self._files: dict[str, _File] = {}
        self._paths: set[str] = set()
        self._configured: set[str] = set()
        self._injected: dict[str, set[str]] = defaultdict(set)
        for kind in ("pipeline", "workflow"):
            with suppress(HopError):
                configurations = run_configurations(context.metadata, kind)
                self._configured.update(each.name for one in configurations for each in one.variables)
        home = Path(context.variables["PROJECT_HOME"])
        files: list[Location] = [
            LocalLocation(home / path) for path in definition_files(context.project.source.pinned or home)
        ]
        for file in files:
            if file.uri not in self._files:
                files += self._read(file)
        self._files[_ANY_FILE] = _File(calls=set(self._files))
        self._callers: dict[str, set[str]] = defaultdict(set)
        for uri, each in self._files.items():
            for called in each.calls:
                self._callers[called].add(uri)
        self._given_within = cache(self._find_given_within)

    def is_given(self, variable: str, file: Location | None = None) -> bool:
        """Whether a run of the file, or else of any file, may have it: from a parameter, a caller or another step."""
        if variable.startswith("Internal.") or variable in self._configured:
            return True
        if file is None:
            return any(variable in each.parameters or variable in each.sets for each in self._files.values())
        callers = _reached_from(file.uri, self._callers.__getitem__) - {_ANY_FILE}
        return any(variable in self._given_within(uri) for uri in callers if uri in self._files)

    def may_be_written(self, file: Location) -> bool:
        """A step may name just its folder, or the start of its name."""
        return file.uri.startswith(self._maybe_written)

    def injected_in(self, uri: str) -> set[str]:
        """The transforms, in lower case, whose options some step may fill if this file is its template."""
        return self._injected[uri] | self._injected[_ANY_FILE]

    @cached_property
    def _maybe_written(self) -> tuple[str, ...]:
        return tuple(place.uri for path in self._paths if (place := self._locate(path)))

    def _find_given_within(self, uri: str) -> set[str]:
        called = _reached_from(uri, lambda each: self._files[each].calls)
        return self._files[uri].parameters.union(*(self._files[each].sets for each in called))

    def _read(self, file: Location) -> list[Location]:
        """Returns the files that it calls."""
        facts = self._files[file.uri] = _File()
        called: list[Location] = []
        with suppress(HopError):
            definition = self._load(file)
            variables = variables_at_start(self._context.variables, definition)
            facts.parameters.update(parameter.name for parameter in definition.properties.parameters)
            for step in definition.steps_that_run():
                facts.sets.update(_set_by(step.source), _in_properties_file(step.source, self._context, variables))
                with suppress(HopError):
                    options_of(role_in(definition), step)
                if getattr(step.options, "filename_in_field", False):
                    facts.calls.add(_ANY_FILE)
                for kind, text, _ in references(step.options) if step.options else ():
                    if kind == PATH:
                        self._paths.add(_resolved(text, variables))
                    elif kind == DEFINITION:
                        place = self._locate(_resolved(text, variables))
                        template = place.uri if place and not may_vary(text) else _ANY_FILE
                        self._injected[template].update(_injected_by(step.source))
                        if place and place.local_path:
                            called.append(place)
                        else:
                            facts.calls.add(_ANY_FILE)
        facts.calls.update(each.uri for each in called)
        return called

    def _locate(self, name: str) -> Location | None:
        with suppress(HopError):
            place = self._context.project.locate(name)
            return None if isinstance(place, UnresolvedLocation) else place
        return None


def _resolved(text: str, variables: Variables) -> str:
    try:
        return variables.resolve(text)
    except HopError:
        return text


def _reached_from(start: str, next_to: Callable[[str], Iterable[str]]) -> set[str]:
    reached, waiting = {start}, [start]
    while waiting:
        new = set(next_to(waiting.pop())) - reached
        reached |= new
        waiting += new
    return reached


def nodes_in(root: Node) -> list[Node]:
    nodes = [root]
    for node in nodes:
        nodes += node.children
    return nodes


def _set_by(step: Node) -> Iterator[str]:
    nodes = nodes_in(step)
    present = {node.name.lower() for node in nodes}
    for holder, name in _SETTING_TAGS.items():
        if name in present:
            yield from (each.get(name) for each in step.all(holder))
    yield from (name for node in nodes if "(" in node.text for name in _SET_BY_SCRIPT.findall(node.text))


def _injected_by(step: Node) -> Iterator[str]:
    holder, name = _INJECTING_TAG
    return (each.get(name).lower() for each in step.all(holder))


def _in_properties_file(step: Node, context: RunContext, variables: Variables) -> list[str]:
    """That of the action Set variables."""
    if step.first("file_variable_type") and (name := step.get("filename")):
        with suppress(HopError, OSError, ValueError):
            file = context.project.locate(variables.resolve(name))
            if file.local_path:
                return list(javaproperties.loads(context.project.source.read(file).decode("utf-8-sig")))
    return []
