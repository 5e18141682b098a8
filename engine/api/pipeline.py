"""A pipeline for a Python program: read from somewhere, or built in memory."""

import os
from collections.abc import Mapping
from itertools import pairwise
from pathlib import Path
from typing import IO, Self, TypedDict, TypeVar, Unpack, cast

import polars as pl

from engine.api.preview import leading_to, preview
from engine.api.rows import Rows
from engine.api.run import Run
from engine.definitions.discovery import discover_project
from engine.definitions.document import Parameter, Properties
from engine.definitions.parsing import parse_definition
from engine.definitions.pipeline import ErrorHandling, PipelineDefinition, PipelineHop, TransformStep
from engine.definitions.project import Project, load_project, project_at
from engine.errors import DefinitionError, UnsupportedError
from engine.runtime.context import RunContext
from engine.runtime.launch import create_execution, load_file, user_call
from engine.runtime.log import LogLevel
from engine.runtime.participant import options_class
from engine.runtime.pipeline import PipelineRun
from engine.runtime.plugin_ids import STEP_TYPES
from engine.runtime.result import Result
from engine.runtime.transform import Transform

OptionsT = TypeVar("OptionsT")
Folder = str | os.PathLike[str]


class RunOptions(TypedDict, total=False):
    parameters: Mapping[str, str]
    run_configuration: str
    level: str


class Pipeline:
    """`project` is the folder whose variables and metadata it uses. By default that is found as by `hopcontrol run`."""

    def __init__(
        self, name: str, *, parameters: Mapping[str, str] | None = None, project: Folder | None = None
    ) -> None:
        declared = [Parameter(name=each, default=default) for each, default in (parameters or {}).items()]
        self.definition = PipelineDefinition(properties=Properties(name=name, parameters=declared))
        self.project = _project(project, name)

    @classmethod
    def load(cls, source: Folder | IO[bytes], *, project: Folder | None = None) -> Self:
        """From a path, a URI or a binary stream."""
        name = os.fspath(source) if isinstance(source, str | os.PathLike) else ""
        pipeline = cls(name, project=project)
        if isinstance(source, str | os.PathLike):
            definition = load_file(RunContext(pipeline.project), name)
        else:
            definition = parse_definition(source.read())
        if not isinstance(definition, PipelineDefinition):
            raise DefinitionError(f"{name or 'The stream'} is a workflow, not a pipeline")
        pipeline.definition = definition
        return pipeline

    def add(
        self,
        name: str,
        transform: type[Transform[OptionsT]],
        options: OptionsT | None = None,
        *,
        copies: int = 1,
        distribute: bool = True,
    ) -> None:
        """With `distribute` off, each of its rows goes to every next transform."""
        expected = options_class(cast(type, transform))
        if self.definition.transform(name):
            raise DefinitionError(f"The pipeline already has a transform named '{name}'")
        if options is not None and not isinstance(options, expected):
            raise DefinitionError(f"{transform.__name__} takes {expected.__name__}, not {type(options).__name__}")
        self.definition.transforms.append(
            TransformStep(
                name=name,
                type=_plugin_id(transform),
                options=options or expected(),
                copies=str(copies),
                distribute=distribute,
            )
        )

    def hop(self, *names: str) -> None:
        """From each of these transforms to the next."""
        for name in names:
            if not self.definition.transform(name):
                raise DefinitionError(f"The pipeline has no transform named '{name}'")
        self.definition.hops += (PipelineHop(source=source, target=target) for source, target in pairwise(names))

    def error_hop(self, source: str, target: str) -> None:
        self.hop(source, target)
        self.definition.error_handling.append(ErrorHandling(source=source, target=target))

    def prepare(self, **options: Unpack[RunOptions]) -> Run:
        """A run that has not started. Raises a HopError if the pipeline cannot run."""
        return self._prepare(self.definition, options)

    def run(self, **options: Unpack[RunOptions]) -> Result:
        """A run that fails is a result with errors, not an exception."""
        with self.prepare(**options) as run:
            return run.wait()

    def preview(
        self, transform: str, *, limit: int | None = None, until: pl.Expr | None = None, **options: Unpack[RunOptions]
    ) -> Rows:
        """What a transform writes: all of it, or up to `limit` rows, or up to the first row where `until` holds."""
        return preview(self._prepare(leading_to(self.definition, transform), options), transform, limit, until)

    def _prepare(self, definition: PipelineDefinition, options: RunOptions) -> Run:
        context = RunContext(self.project, LogLevel(options.get("level", "Basic")))
        call = user_call(definition, context, options.get("parameters", {}), options.get("run_configuration", ""))
        execution = create_execution(definition, context, call)
        if not isinstance(execution, PipelineRun):
            raise UnsupportedError(
                f"The Python API runs pipelines locally, which '{execution.configuration.name}' does not"
            )
        return Run(execution)


def _plugin_id(transform: type) -> str:
    if plugin_id := STEP_TYPES["transform"].name_of(transform):
        return plugin_id
    raise DefinitionError(f"{transform.__name__} is not a registered transform")


def _project(home: Folder | None, file: str) -> Project:
    return discover_project(file) if home is None else load_project(project_at(Path(home).absolute()))
