from collections import Counter
from collections.abc import Iterator
from functools import partial

from engine.definitions.options import options, tag
from engine.errors import HopError
from engine.runtime.pipeline import PipelineRun
from engine.runtime.streams import Outlet
from engine.runtime.transform_copy import TransformCopy
from engine.transforms.nested.mapping import MappedPipeline, MappedPipelineOptions, Rename, copies_of_type, renamed
from engine.transforms.nested.streamed_pipeline import StreamedPipeline
from engine.values.batch import Batch


@options
class MappedStream:
    """Into the nested pipeline or out of it. With no name, an end is the first one inside, or the hops left outside."""

    source: str = tag("input_transform", default="")
    target: str = tag("output_transform", default="")
    main: bool = tag("main_path", default=False)
    renames: list[Rename] = tag("connector", factory=list)
    renames_back: bool = tag("rename_on_output", default=False)


@options
class MultiMappingOptions(MappedPipelineOptions):
    inputs: list[MappedStream] = tag("mappings/input/mapping", factory=list)
    outputs: list[MappedStream] = tag("mappings/output/mapping", factory=list)


class MultiMapping(MappedPipeline[MultiMappingOptions]):
    title = "Multi mapping"

    @classmethod
    def refusals(cls, options: MultiMappingOptions) -> Iterator[str]:
        ends = {
            "inputs from": [each.source for each in options.inputs],
            "outputs to": [each.target for each in options.outputs],
        }
        for way, names in ends.items():
            for name, count in Counter(map(str.lower, names)).items():
                if count > 1:
                    yield f"{count} {way} " + (f"transform '{name}'" if name else "the main data path")

    def connect(self, streamed: StreamedPipeline) -> None:
        child = streamed.child
        inputs = self.options.inputs or _implied("MappingInput", child)
        outputs = self.options.outputs or _implied("MappingOutput", child)
        for each in inputs:
            inlet = self.info_stream(each.source) if each.source else self.input
            batches = map(partial(renamed, each.renames), inlet.with_layout())
            is_info = bool(each.source) and not each.main
            streamed.feed(_named("MappingInput", each.target, child).step.name, batches, first=is_info)
        back = [rename.reversed() for each in inputs if each.renames_back for rename in each.renames]
        for each in outputs:
            outlet = self._outlet(each.target)
            emit = partial(self._emit_renamed, [*back, *each.renames], outlet)
            streamed.tap(_named("MappingOutput", each.source, child), emit, outlet)

    def _outlet(self, target: str) -> Outlet:
        """As in Hop, each hop gets every row, even if the transform is set to distribute them."""
        named = {each.target.lower() for each in self.options.outputs}
        routes = [
            route
            for route in self.copy.routes
            if (route.target.lower() == target.lower() if target else route.target.lower() not in named)
        ]
        return self.copy.outlet(routes, distribute=False)

    def _emit_renamed(self, renames: list[Rename], outlet: Outlet, batch: Batch) -> None:
        self.emit(renamed(renames, batch), outlet)


def _implied(plugin_id: str, pipeline: PipelineRun) -> list[MappedStream]:
    return [MappedStream(main=True)] if len(copies_of_type(plugin_id, pipeline)) == 1 else []


def _named(plugin_id: str, name: str, pipeline: PipelineRun) -> TransformCopy:
    for copy in copies_of_type(plugin_id, pipeline):
        if name.lower() in ("", copy.step.name.lower()):
            return copy
    raise HopError(f"Pipeline '{pipeline.name}' runs no {plugin_id} transform" + (name and f" named '{name}'"))
