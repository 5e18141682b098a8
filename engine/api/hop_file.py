"""What a pipeline and a workflow have in common for a Python program."""

import os
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from itertools import pairwise
from pathlib import Path
from typing import IO, Any, ClassVar, Generic, Self, TypedDict, TypeVar, Unpack

from engine.api.run import PlainRun
from engine.definitions.discovery import discover_project
from engine.definitions.document import Parameter, Step
from engine.definitions.parsing import KINDS, Definition, parse_definition
from engine.definitions.pipeline import PipelineDefinition
from engine.definitions.project import load_project, project_at
from engine.definitions.workflow import WorkflowDefinition
from engine.definitions.writing import write_definition
from engine.errors import DefinitionError, UnsupportedError, describe
from engine.runtime.context import RunContext
from engine.runtime.execution import Execution
from engine.runtime.launch import create_execution, load_file, locate_file, user_call
from engine.runtime.log import LogLevel
from engine.runtime.participant import options_class
from engine.runtime.plugin_ids import STEP_TYPES, other_engine
from engine.runtime.registry import options_of
from engine.runtime.result import Result

DefinitionT = TypeVar("DefinitionT", PipelineDefinition, WorkflowDefinition)
PathLike = str | os.PathLike[str]

# Where Hop GUI draws the first step, and how far apart the next ones are.
_MARGIN, _SPACING = 96, 160


class RunOptions(TypedDict, total=False):
    parameters: Mapping[str, str]
    run_configuration: str
    level: str


class HopFile(ABC, Generic[DefinitionT]):
    """`project` is the folder whose variables and metadata it uses. By default that is found as by `hopcontrol run`."""

    _role: ClassVar[str]
    _definition_class: type[DefinitionT]

    def __init__(
        self, name: str, *, parameters: Mapping[str, str] | None = None, project: PathLike | None = None
    ) -> None:
        self.definition: DefinitionT = self._definition_class()
        properties = self.definition.properties
        properties.name = name
        properties.parameters = [Parameter(name=each, default=value) for each, value in (parameters or {}).items()]
        self.project = discover_project(name) if project is None else load_project(project_at(Path(project).absolute()))

    @classmethod
    def load(cls, source: PathLike | IO[bytes], *, project: PathLike | None = None) -> Self:
        """From a path, a URI or a binary stream."""
        name = os.fspath(source) if isinstance(source, str | os.PathLike) else ""
        loaded = cls(name, project=project)
        if isinstance(source, str | os.PathLike):
            definition = load_file(RunContext(loaded.project), name)
        else:
            definition = parse_definition(source.read())
        if not isinstance(definition, loaded._definition_class):
            raise DefinitionError(f"{name or 'The stream'} is a {definition.kind}, not a {loaded.definition.kind}")
        loaded.definition = definition
        return loaded

    def save(self, target: PathLike | IO[bytes]) -> None:
        """To a path, a URI or a binary stream. Only what was changed differs from the file that was loaded."""
        content, kind = write_definition(self.definition), self.definition.kind
        if not isinstance(target, str | os.PathLike):
            target.write(content)
            return
        location = locate_file(RunContext(self.project), os.fspath(target))
        if (named := KINDS[location.name[-4:].lower()]) != kind:
            raise DefinitionError(f"{location} is the name of a {named}, but this is a {kind}")
        try:
            location.parent.make_folders()
            with location.replacing() as file:
                file.write(content)
        except OSError as error:
            raise DefinitionError(f"{location} cannot be written: {error.strerror or describe(error)}") from None

    def options(self, name: str) -> Any:
        """Those of a step. A change to them holds for the next run and the next save."""
        return options_of(self._role, self._step(name))

    @abstractmethod
    def prepare(self, **options: Unpack[RunOptions]) -> PlainRun:
        """A run that has not started. Raises a HopError if the file cannot run."""

    def run(self, **options: Unpack[RunOptions]) -> Result:
        """A run that fails is a result with errors, not an exception."""
        with self.prepare(**options) as run:
            return run.wait()

    def _step(self, name: str) -> Step:
        if step := self._find(name):
            return step
        raise DefinitionError(f"The {self.definition.kind} has no {self._role} named '{name}'")

    def _find(self, name: str) -> Step | None:
        return next((step for step in self.definition.steps if step.name.lower() == name.lower()), None)

    def _links(self, names: Sequence[str]) -> list[tuple[str, str]]:
        return list(pairwise([self._step(name).name for name in names]))

    def _new_step(self, name: str, cls: type, options: Any, at: tuple[int, int] | None) -> dict[str, Any]:
        """The attributes that every step has."""
        expected, plugin_id = options_class(cls), STEP_TYPES[self._role].name_of(cls)
        if self._find(name):
            step = "an action" if self._role == "action" else "a transform"
            raise DefinitionError(f"The {self.definition.kind} already has {step} named '{name}'")
        if options is not None and not isinstance(options, expected):
            raise DefinitionError(f"{cls.__name__} takes {expected.__name__}, not {type(options).__name__}")
        if not plugin_id:
            raise DefinitionError(f"{cls.__name__} is not a registered {self._role}")
        x, y = at or max(((step.x + _SPACING, step.y) for step in self.definition.steps), default=(_MARGIN, _MARGIN))
        return {"name": name, "type": plugin_id, "options": options or expected(), "x": x, "y": y}

    def _execution(self, definition: Definition, options: RunOptions) -> Execution:
        context = RunContext(self.project, LogLevel(options.get("level", "Basic")))
        call = user_call(definition, context, options.get("parameters", {}), options.get("run_configuration", ""))
        execution = create_execution(definition, context, call)
        if other_engine(execution.configuration):
            raise UnsupportedError(
                f"The Python API runs {definition.kind}s locally, which '{execution.configuration.name}' does not"
            )
        return execution
