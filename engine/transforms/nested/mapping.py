from collections.abc import Iterable
from functools import partial
from typing import TypeVar

from engine.definitions.options import DEFINITION, options, tag
from engine.definitions.pipeline import PipelineDefinition
from engine.errors import HopError
from engine.runtime.parameters import pipeline_call
from engine.runtime.pipeline import PipelineRun
from engine.runtime.transform import Transform
from engine.runtime.transform_copy import TransformCopy
from engine.transforms.flow.dummy import Dummy
from engine.transforms.nested.executor_options import PassedVariable
from engine.transforms.nested.injector import Injector
from engine.transforms.nested.streamed_pipeline import StreamedPipeline
from engine.values.batch import Batch
from engine.values.field import Layout


@options
class Rename:
    old: str = tag("parent", default="")
    new: str = tag("child", default="")

    def reversed(self) -> "Rename":
        return Rename(old=self.new, new=self.old)


@options
class MappedPipelineOptions:
    filename: str = tag(default="", refers_to=DEFINITION)
    run_configuration: str = tag("runConfiguration", default="")
    variables: list[PassedVariable] = tag("mappings/parameters/variablemapping", factory=list)
    inherit_variables: bool = tag("mappings/parameters/inherit_all_vars", default=True)


@options
class MappingOptions(MappedPipelineOptions):
    input_renames: list[Rename] = tag("mappings/input/mapping/connector", factory=list)
    renames_back: bool = tag("mappings/input/mapping/rename_on_output", default=False)
    output_renames: list[Rename] = tag("mappings/output/mapping/connector", factory=list)


MappedOptionsT = TypeVar("MappedOptionsT", bound=MappedPipelineOptions)


class MappingInput(Injector):
    title = "Mapping input"


class MappingOutput(Dummy):
    title = "Mapping output"


class MappedPipeline(Transform[MappedOptionsT]):
    _streamed: StreamedPipeline | None = None

    def connect(self, streamed: StreamedPipeline) -> None:
        """Feeds its Mapping inputs and taps its Mapping outputs."""
        raise NotImplementedError

    def mapped_pipeline(self) -> PipelineDefinition:
        return self.load_pipeline(self.options.filename)

    def open(self) -> None:
        options = self.options
        definition = self.mapped_pipeline()
        listed = ((each.name, each.value) for each in options.variables if each.name)
        call = pipeline_call(definition, self.variables, listed, pass_all=options.inherit_variables)
        call.run_configuration = options.run_configuration
        self._streamed = StreamedPipeline(self, definition, call)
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

    def connect(self, streamed: StreamedPipeline) -> None:
        options = self.options
        back = [each.reversed() for each in options.input_renames if options.renames_back]
        incoming = map(partial(renamed, options.input_renames), self.input.with_layout())
        streamed.feed(_only("MappingInput", streamed.child).step.name, incoming)
        streamed.tap(
            _only("MappingOutput", streamed.child),
            lambda batch: self.emit(renamed([*back, *options.output_renames], batch)),
        )


def copies_of_type(plugin_id: str, pipeline: PipelineRun) -> list[TransformCopy]:
    return [copy for copy in pipeline.copies if copy.step.type.lower() == plugin_id.lower()]


def renamed(renames: Iterable[Rename], batch: Batch) -> Batch:
    fields = list(batch.layout)
    for rename in renames:
        position = next((n for n, field in enumerate(fields) if field.name.lower() == rename.old.lower()), None)
        if position is not None:
            fields[position] = fields[position].but(name=rename.new)
    return Batch(Layout(fields), batch.frame)


def _only(plugin_id: str, pipeline: PipelineRun) -> TransformCopy:
    found = copies_of_type(plugin_id, pipeline)
    if len(found) != 1:
        raise HopError(f"Pipeline '{pipeline.name}' should run one {plugin_id} transform, not {len(found)}")
    return found[0]
