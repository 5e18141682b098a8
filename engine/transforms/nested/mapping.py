from collections.abc import Iterable, Iterator

from engine.definitions.options import DEFINITION, options, tag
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


@options
class MappingOptions:
    filename: str = tag(default="", refers_to=DEFINITION)
    run_configuration: str = tag("runConfiguration", default="")
    input_renames: list[Rename] = tag("mappings/input/mapping/connector", factory=list)
    renames_back: bool = tag("mappings/input/mapping/rename_on_output", default=False)
    output_renames: list[Rename] = tag("mappings/output/mapping/connector", factory=list)
    variables: list[PassedVariable] = tag("mappings/parameters/variablemapping", factory=list)
    inherit_variables: bool = tag("mappings/parameters/inherit_all_vars", default=True)


class MappingInput(Injector):
    title = "Mapping input"


class MappingOutput(Dummy):
    title = "Mapping output"


class SimpleMapping(Transform[MappingOptions]):
    title = "Simple mapping (sub-pipeline)"
    _streamed: StreamedPipeline | None = None

    def open(self) -> None:
        options = self.options
        definition = self.load(options.filename, "pipeline")
        listed = {each.name: self.resolve(each.value) for each in options.variables if each.name}
        call = pipeline_call(definition, self.variables, listed, pass_all=options.inherit_variables)
        call.run_configuration = options.run_configuration
        self._streamed = streamed = StreamedPipeline(self, definition, call)
        streamed.feed(_only("MappingInput", streamed.child).step.name, self._renamed_input())
        streamed.tap(_only("MappingOutput", streamed.child), self._emit_renamed)
        streamed.prepare()

    def run(self) -> None:
        assert self._streamed
        self._streamed.run()

    def close(self) -> None:
        if self._streamed:
            self._streamed.close()

    def _renamed_input(self) -> Iterator[Batch]:
        for batch in self.input.with_layout():
            yield _renamed(batch, ((each.old, each.new) for each in self.options.input_renames))

    def _emit_renamed(self, batch: Batch) -> None:
        options = self.options
        back = [(each.new, each.old) for each in options.input_renames if options.renames_back]
        self.emit(_renamed(batch, [*back, *((each.old, each.new) for each in options.output_renames)]))


def _only(plugin_id: str, pipeline: PipelineRun) -> TransformCopy:
    found = [copy for copy in pipeline.copies if copy.step.type.lower() == plugin_id.lower()]
    if len(found) != 1:
        raise HopError(f"Pipeline '{pipeline.name}' should run one {plugin_id} transform, not {len(found)}")
    return found[0]


def _renamed(batch: Batch, renames: Iterable[tuple[str, str]]) -> Batch:
    fields = list(batch.layout)
    for old, new in renames:
        position = next((n for n, field in enumerate(fields) if field.name.lower() == old.lower()), None)
        if position is not None:
            fields[position] = fields[position].but(name=new)
    return Batch(Layout(fields), batch.frame)
