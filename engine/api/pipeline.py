"""A pipeline for a Python program: read from somewhere, or built in memory."""

from typing import TypeVar, Unpack, cast

import polars as pl

from engine.api.hop_file import HopFile, RunOptions
from engine.api.preview import leading_to, preview
from engine.api.rows import Rows
from engine.api.run import Run
from engine.definitions.pipeline import ErrorHandling, PipelineDefinition, PipelineHop, TransformStep
from engine.runtime.pipeline import PipelineRun
from engine.runtime.transform import Transform

OptionsT = TypeVar("OptionsT")


class Pipeline(HopFile[PipelineDefinition]):
    _role = "transform"
    _definition_class = PipelineDefinition

    def add(
        self,
        name: str,
        transform: type[Transform[OptionsT]],
        options: OptionsT | None = None,
        *,
        copies: int = 1,
        distribute: bool = True,
        at: tuple[int, int] | None = None,
    ) -> None:
        """With `distribute` off, each of its rows goes to every next transform."""
        common = self._new_step(name, cast(type, transform), options, at)
        self.definition.transforms.append(TransformStep(**common, copies=str(copies), distribute=distribute))

    def hop(self, *names: str) -> None:
        """From each of these transforms to the next."""
        self.definition.hops += (PipelineHop(source=source, target=target) for source, target in self._links(names))

    def error_hop(self, source: str, target: str) -> None:
        self.hop(source, target)
        hop = self.definition.hops[-1]
        self.definition.error_handling.append(ErrorHandling(source=hop.source, target=hop.target))

    def prepare(self, **options: Unpack[RunOptions]) -> Run:
        return self._prepare(self.definition, options)

    def preview(
        self, transform: str, *, limit: int | None = None, until: pl.Expr | None = None, **options: Unpack[RunOptions]
    ) -> Rows:
        """What a transform writes: all of it, or up to `limit` rows, or up to the first row where `until` holds."""
        return preview(self._prepare(leading_to(self.definition, transform), options), transform, limit, until)

    def _prepare(self, definition: PipelineDefinition, options: RunOptions) -> Run:
        return Run(cast(PipelineRun, self._execution(definition, options)))
