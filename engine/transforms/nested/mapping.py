from collections.abc import Iterable

from engine.definitions.options import DEFINITION, options, tag
from engine.errors import HopError
from engine.runtime.parameters import pipeline_call
from engine.runtime.pipeline import PipelineRun
from engine.runtime.transform import Transform
from engine.runtime.transform_copy import TransformCopy
from engine.transforms.flow.dummy import Dummy
from engine.transforms.nested.executor_options import PassedVariable
from engine.transforms.nested.injector import Injector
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
    """This thread feeds the nested pipeline, and the thread of its Mapping output emits for this transform."""

    title = "Simple mapping (sub-pipeline)"
    _unstarted: PipelineRun | None = None

    def open(self) -> None:
        options = self.options
        definition = self.load(options.filename, "pipeline")
        listed = {each.name: self.resolve(each.value) for each in options.variables if each.name}
        call = pipeline_call(definition, self.variables, listed, pass_all=options.inherit_variables)
        call.run_configuration, call.streams = options.run_configuration or "local", True
        child = self.nested(definition, call)
        if not isinstance(child, PipelineRun):
            raise HopError(f"A mapping runs only locally, not under run configuration '{child.configuration.name}'")
        self._child = self._unstarted = child
        self._producer = child.producer(self._only("MappingInput").step.name, writer=self.copy.party)
        self._output = self._only("MappingOutput")
        self._output.write_listeners.append(self._emit_renamed)
        if not child.prepare():
            self._raise_child_failure()

    def run(self) -> None:
        self._unstarted = None
        with self.copy.written_by(self._output.party):
            self._child.start()
            try:
                self._feed()
                self.await_copies([self._output])
            except BaseException:
                self._child.stop()
                raise
            finally:
                self._child.wait()
        self.raise_if_stopped()
        self._raise_child_failure()
        self._emit_renamed(Batch.nulls(self._output.output_layout or Layout(), 0))

    def close(self) -> None:
        if self._unstarted:
            self._unstarted.stop()
            self._unstarted.run()

    def _only(self, plugin_id: str) -> TransformCopy:
        found = [copy for copy in self._child.copies if copy.step.type.lower() == plugin_id.lower()]
        if len(found) != 1:
            raise HopError(f"Pipeline '{self._child.name}' should run one {plugin_id} transform, not {len(found)}")
        return found[0]

    def _feed(self) -> None:
        renames = [(each.old, each.new) for each in self.options.input_renames]
        for batch in self.input:
            if not self._producer.put(_renamed(batch, renames)):
                break
        self._producer.put(_renamed(Batch.nulls(self.input.layout, 0), renames))
        self._producer.finish()

    def _emit_renamed(self, batch: Batch) -> None:
        options = self.options
        back = [(each.new, each.old) for each in options.input_renames if options.renames_back]
        self.emit(_renamed(batch, [*back, *((each.old, each.new) for each in options.output_renames)]))

    def _raise_child_failure(self) -> None:
        if self._child.result and self._child.result.errors:
            raise HopError(f"Pipeline '{self._child.name}' failed. {self._child.result.reason}")


def _renamed(batch: Batch, renames: Iterable[tuple[str, str]]) -> Batch:
    fields = list(batch.layout)
    for old, new in renames:
        position = next((n for n, field in enumerate(fields) if field.name.lower() == old.lower()), None)
        if position is not None:
            fields[position] = fields[position].but(name=new)
    return Batch(Layout(fields), batch.frame)
