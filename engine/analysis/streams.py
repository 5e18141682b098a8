"""Follows a pipeline's hops, and has each transform describe itself with the fields that reach it."""

import graphlib
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field

from engine.definitions.pipeline import PipelineDefinition, TransformStep
from engine.definitions.variables import Variables
from engine.errors import HopError, MissingField
from engine.runtime.context import RunContext
from engine.runtime.description import Description, Given
from engine.runtime.error_hop import ErrorHop
from engine.runtime.registry import class_of, options_of
from engine.runtime.streams import shape
from engine.values.field import Layout, OpenLayout
from engine.values.types import HopType


@dataclass(frozen=True)
class Stream:
    """The fields on a hop, and how far they can be trusted."""

    layout: Layout
    has_types: bool = True
    # False where a variable, which a launch may set otherwise, had a say in them.
    is_firm: bool = True

    @property
    def has_names(self) -> bool:
        return not isinstance(self.layout, OpenLayout)

    @property
    def is_known(self) -> bool:
        return self.has_names and self.has_types


@dataclass
class DescribedStep:
    step: TransformStep
    # By the name of the transform that sends each.
    inputs: dict[str, Stream]
    description: Description
    output: Stream
    # By the next transform's name in lower case, where it gets other fields: the error hop's among them.
    targets: dict[str, Stream] = field(default_factory=dict)
    # What would fail any run in which a row arrives.
    problems: list[str] = field(default_factory=list)

    def stream_to(self, target: str) -> Stream:
        return self.targets.get(target.lower(), self.output)


def describe_pipeline(
    definition: PipelineDefinition, context: RunContext, variables: Variables, fed: Mapping[str, Stream] | None = None
) -> dict[str, DescribedStep]:
    """Each transform that runs, after those that feed it. `fed` has what a caller sends to some, by their names."""
    steps = {step.name: step for step in definition.steps_that_run()}
    senders: dict[str, list[str]] = defaultdict(list)
    for source, target in definition.links():
        senders[target.name].append(source.name)
    try:
        order = list(graphlib.TopologicalSorter({name: senders[name] for name in steps}).static_order())
    except graphlib.CycleError:
        return {}
    described: dict[str, DescribedStep] = {}
    for name in order:
        inputs = {source: described[source].stream_to(name) for source in senders[name]}
        inputs |= {"": fed[name]} if fed and name in fed else {}
        described[name] = _describe(steps[name], definition, _Watched(name, context, variables, inputs))
    return described


class _Watched(Given):
    """Notes what makes the answer less than certain."""

    def __init__(self, name: str, context: RunContext, variables: Variables, streams: dict[str, Stream]) -> None:
        super().__init__(name, context, variables, {source: _own(each.layout) for source, each in streams.items()})
        self.streams = streams
        self.has_names = all(stream.has_names for stream in streams.values())
        self.has_types = all(stream.is_known for stream in streams.values())
        self.is_firm = all(stream.is_firm for stream in streams.values())

    def resolve(self, text: str) -> str:
        resolved = super().resolve(text)
        self.is_firm &= resolved == text
        self.has_names &= not any(mark in resolved for mark in ("${", "%%", "#{"))
        return resolved

    def stream_of(self, layout: Layout) -> Stream:
        if not self.has_names:
            around = (layout, *(stream.layout for stream in self.streams.values()))
            datasets = (dataset for each in around if isinstance(each, OpenLayout) for dataset in each.datasets)
            layout = OpenLayout(layout, dict.fromkeys(datasets))
        return Stream(layout, self.has_types and all(each.type is not HopType.NONE for each in layout), self.is_firm)

    def is_sure_of(self, error: HopError) -> bool:
        return self.is_firm and self.has_names and (self.has_types or isinstance(error, MissingField))


def _describe(step: TransformStep, definition: PipelineDefinition, given: _Watched) -> DescribedStep:
    problems = []
    try:
        cls, options = class_of("transform", step.type), options_of("transform", step)
    except HopError:
        # Why it cannot run is said elsewhere.
        return DescribedStep(step, given.streams, Description(OpenLayout()), Stream(OpenLayout()))
    try:
        description = cls.describe(options, given)
        _require_one_layout(given, takes_mixed=cls.takes_mixed_layouts)
    except HopError as error:
        problems += [str(error)] if given.is_sure_of(error) else []
        description, given.has_names = Description(given.input), False
    targets = {name.lower(): given.stream_of(layout) for name, layout in description.targets.items()}
    if handling := definition.error_hop_of(step.name):
        rejected = given.input if description.rejected is None else description.rejected
        targets[handling.target.lower()] = given.stream_of(ErrorHop.layout_of(handling, rejected, given.resolve))
    return DescribedStep(step, given.streams, description, given.stream_of(description.output), targets, problems)


def _require_one_layout(given: _Watched, *, takes_mixed: bool) -> None:
    first, *others = given.inputs or [Layout()]
    if differing := next((other for other in others if shape(other) != shape(first)), None):
        if not takes_mixed:
            raise HopError(f"Streams of different layouts meet here: ({first}) and ({differing})")
        given.has_names = False


def _own(layout: Layout) -> Layout:
    """An open one grows as it is asked, which must not show on another hop."""
    return OpenLayout(layout, layout.datasets) if isinstance(layout, OpenLayout) else layout
