"""What a step is given to describe itself with, and a note of all that makes its answer less than certain."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from engine.analysis.described import DescribedFile
from engine.analysis.doubt import UNKNOWN, Stream, as_one, influence_of, merged, opened, settled
from engine.analysis.variables import has_variable, may_vary, variables_at_start
from engine.definitions.parsing import Definition
from engine.definitions.variables import Variables
from engine.definitions.workflow import WorkflowDefinition
from engine.errors import HopError, MissingField, WrongType
from engine.kernels.layouts import is_known
from engine.runtime.description import Given
from engine.runtime.execution import Call
from engine.values.field import Layout, OpenLayout

if TYPE_CHECKING:
    from engine.analysis.streams import Describer


class Watched(Given):
    def __init__(self, name: str, describer: "Describer", variables: Variables, streams: dict[str, Stream]) -> None:
        layouts = {source: each.layout if each.has_names else opened(each.layout) for source, each in streams.items()}
        super().__init__(name, describer.context, variables, layouts)
        self.describer, self.streams = describer, streams
        self.reads_sql, self.asks_databases = not describer.only_problems, describer.asks_databases
        self.has_names = True
        self.has_types = all(each.has_types and each.has_names for each in streams.values())
        self.is_firm = all(each.is_firm for each in streams.values())
        self.is_for_errors = bool(streams) and all(each.is_for_errors for each in streams.values())
        self.influence = influence_of(streams.values())
        self.took_a_variable = self.took_input = False
        self.calls: list[DescribedFile] = []
        self._merged: dict[int, Layout] = {}

    @property
    def input(self) -> Layout:
        self.took_input = True
        if (count := len(self.inputs)) < 2:
            return super().input
        if count not in self._merged:
            layout = merged([each.layout for each in self.main_streams.values()])
            self.has_types &= is_known(layout)
            self._merged[count] = opened(layout) if isinstance(layout, OpenLayout) else layout
        return self._merged[count]

    @property
    def main_streams(self) -> dict[str, Stream]:
        return {source: each for source, each in self.streams.items() if source.lower() not in self.info_sources}

    def resolve(self, text: str) -> str:
        self.is_firm &= not may_vary(text)
        resolved = super().resolve(text)
        self.has_names &= not has_variable(resolved)
        return resolved

    def text(self, text: str) -> str:
        self.took_a_variable |= may_vary(text)
        return super().text(text)

    def presumed(self, layout: Layout) -> Layout:
        self.is_firm = False
        return layout

    def called(self, name: str) -> Definition | None:
        self.is_firm &= not may_vary(name)
        return super().called(name)

    def outputs_of(
        self, called: Definition, call: Call, fed: Mapping[str, Layout], wanted: Sequence[str]
    ) -> list[Layout]:
        is_workflow = isinstance(called, WorkflowDefinition)
        is_needless = self.describer.only_problems and (is_workflow or not (fed or wanted))
        if is_needless or not self.describer.may_enter(called):
            return super().outputs_of(called, call, fed, wanted)
        variables = variables_at_start(self.variables, called, call)
        influence = influence_of(self.streams.values())
        sent = {name: replace(self.stream_of(layout), influence=influence) for name, layout in fed.items()}
        file = self.describer.describe(called, variables, sent)
        self.calls.append(file)
        outputs = {name: step.output for name, step in file.steps.items()}
        if is_workflow:
            leading_on = {source for step in file.steps.values() for source in step.inputs}
            outputs = {"": as_one([each for name, each in outputs.items() if name not in leading_on] or [UNKNOWN])}
        streams = [outputs.get(name, UNKNOWN) for name in wanted]
        self.is_firm &= all(each.is_firm for each in streams)
        self.has_types &= all(each.has_types for each in streams)
        self.influence |= influence_of(streams)
        return [each.layout if each.has_names else opened(each.layout) for each in streams]

    def stream_of(self, layout: Layout) -> Stream:
        layout = settled(layout, is_open=not self.has_names)
        return Stream(layout, self.has_types and is_known(layout), self.is_firm, self.is_for_errors, self.influence)

    def is_sure_of(self, error: HopError) -> bool:
        if not (self.is_firm and self.has_names and all(each.has_names for each in self.streams.values())):
            return False
        if isinstance(error, MissingField):
            return bool(self.streams)
        return self.has_types and (isinstance(error, WrongType) or not self.took_a_variable)
