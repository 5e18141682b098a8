from collections.abc import Sequence
from functools import partial
from typing import TypeVar

from engine.definitions.options import DEFINITION, RUN_CONFIGURATION, NoOptions, options, tag
from engine.definitions.pipeline import PipelineDefinition
from engine.definitions.variables import Variables
from engine.errors import HopError
from engine.kernels.layouts import present
from engine.runtime.description import Description, Given
from engine.runtime.execution import Call
from engine.runtime.parameters import pipeline_call
from engine.runtime.pipeline import PipelineRun
from engine.runtime.transform import BatchTransform, Transform
from engine.runtime.transform_copy import TransformCopy
from engine.transforms.nested.executor_options import PassedVariable
from engine.transforms.nested.injector import Injector
from engine.transforms.nested.streamed_pipeline import StreamedPipeline
from engine.values.batch import Batch
from engine.values.field import Layout, OpenLayout


@options
class Rename:
    old: str = tag("parent", default="", label="Fieldname from")
    new: str = tag("child", default="", label="Fieldname to")

    def reversed(self) -> "Rename":
        return Rename(old=self.new, new=self.old)


@options
class MappedPipelineOptions:
    filename: str = tag(default="", refers_to=DEFINITION, label="Pipeline")
    run_configuration: str = tag("runConfiguration", default="", offers=RUN_CONFIGURATION)
    variables: list[PassedVariable] = tag("mappings/parameters/variablemapping", factory=list, label="Parameters")
    inherit_variables: bool = tag("mappings/parameters/inherit_all_vars", default=True)

    def call_of(self, definition: PipelineDefinition, variables: Variables) -> Call:
        listed = ((each.name, each.value) for each in self.variables if each.name)
        call = pipeline_call(definition, variables, listed, pass_all=self.inherit_variables)
        call.run_configuration = self.run_configuration
        return call


@options
class MappingOptions(MappedPipelineOptions):
    input_renames: list[Rename] = tag("mappings/input/mapping/connector", factory=list)
    renames_back: bool = tag("mappings/input/mapping/rename_on_output", default=False)
    output_renames: list[Rename] = tag("mappings/output/mapping/connector", factory=list)

    @property
    def renames_out(self) -> list[Rename]:
        return [*(each.reversed() for each in self.input_renames if self.renames_back), *self.output_renames]


MappedOptionsT = TypeVar("MappedOptionsT", bound=MappedPipelineOptions)


class MappingInput(Injector):
    title = "Mapping input"
    category = "Mapping"


class MappingOutput(BatchTransform[NoOptions]):
    title = "Mapping output"
    category = "Mapping"
    takes_mixed_layouts = True

    @classmethod
    def describe(cls, options: NoOptions, given: Given) -> Description:
        return Description(given.input)

    def process(self, batch: Batch) -> Batch:
        return batch


class MappedPipeline(Transform[MappedOptionsT]):
    _streamed: StreamedPipeline | None = None

    @classmethod
    def describe(cls, options: MappedOptionsT, given: Given) -> Description:
        definition = given.called(options.filename)
        if not isinstance(definition, PipelineDefinition):
            return Description(OpenLayout())
        return cls.describe_through(definition, options, given)

    @classmethod
    def describe_through(cls, definition: PipelineDefinition, options: MappedOptionsT, given: Given) -> Description:
        raise NotImplementedError

    def connect(self, streamed: StreamedPipeline) -> None:
        """Feeds its Mapping inputs and taps its Mapping outputs."""
        raise NotImplementedError

    def mapped_pipeline(self) -> PipelineDefinition:
        return self.load_pipeline(self.options.filename)

    def open(self) -> None:
        definition = self.mapped_pipeline()
        self._streamed = StreamedPipeline(self, definition, self.options.call_of(definition, self.variables))
        self.connect(self._streamed)
        self._streamed.prepare()

    def run(self) -> None:
        assert self._streamed
        self._streamed.run()

    def close(self) -> None:
        if self._streamed:
            self._streamed.close()


class SimpleMapping(MappedPipeline[MappingOptions]):
    title = "Simple mapping (sub-pipeline)"
    category = "Mapping"

    @classmethod
    def describe_through(cls, definition: PipelineDefinition, options: MappingOptions, given: Given) -> Description:
        fed = {_only("MappingInput", definition): renamed(options.input_renames, given.input)}
        call = options.call_of(definition, given.variables)
        (output,) = given.outputs_of(definition, call, fed, [_only("MappingOutput", definition)])
        return Description(renamed(options.renames_out, output))

    def connect(self, streamed: StreamedPipeline) -> None:
        options, child = self.options, streamed.child
        incoming = map(partial(renamed_rows, options.input_renames), self.input.with_layout())
        streamed.feed(_only_copy("MappingInput", child).step.name, incoming)
        streamed.tap(
            _only_copy("MappingOutput", child), lambda batch: self.emit(renamed_rows(options.renames_out, batch))
        )


def renamed(renames: Sequence[Rename], layout: Layout) -> Layout:
    present(layout, (rename.old for rename in renames))  # An open layout lists only the fields that were asked for.
    fields = list(layout)
    for rename in renames:
        position = next((n for n, field in enumerate(fields) if field.name.lower() == rename.old.lower()), None)
        if position is not None:
            fields[position] = fields[position].but(name=rename.new)
    return layout.like(fields)


def renamed_rows(renames: Sequence[Rename], batch: Batch) -> Batch:
    return Batch(renamed(renames, batch.layout), batch.frame)


def _only(plugin_id: str, definition: PipelineDefinition) -> str:
    found = definition.names_of_type(plugin_id)
    if len(found) != 1:
        raise HopError(f"Pipeline '{definition.name}' should run one {plugin_id} transform, not {len(found)}")
    return found[0]


def _only_copy(plugin_id: str, pipeline: PipelineRun) -> TransformCopy:
    copies = pipeline.copies_of(_only(plugin_id, pipeline.definition))
    if len(copies) != 1:
        raise HopError(
            f"Pipeline '{pipeline.name}' should run one copy of its {plugin_id} transform, not {len(copies)}"
        )
    return copies[0]
