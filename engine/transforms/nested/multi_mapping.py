from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import partial

from engine.definitions.options import NoOptions, options, tag
from engine.definitions.pipeline import PipelineDefinition, TransformStep
from engine.errors import HopError
from engine.runtime.pipeline import PipelineRun
from engine.runtime.streams import Outlet
from engine.runtime.transform_copy import BatchListener, TransformCopy
from engine.transforms.nested.mapping import MappedPipeline, MappedPipelineOptions, Rename, copies_of_type, renamed
from engine.transforms.nested.streamed_pipeline import StreamedPipeline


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
        """Hop would give the rows to one of those inputs alone."""
        for name, count in Counter(each.source.lower() for each in options.inputs).items():
            if count > 1:
                yield f"{count} inputs from " + (f"transform '{name}'" if name else "the main data path")

    def mapped_pipeline(self) -> PipelineDefinition:
        """Outputs to one place meet in a Dummy that is added for them, since a hop has only one writer."""
        definition = super().mapped_pipeline()
        shared = (target for target, outputs in _by_target(self.options.outputs).items() if len(outputs) > 1)
        added = [TransformStep(name=_meeting_place(target), type="Dummy", options=NoOptions()) for target in shared]
        return replace(definition, transforms=[*definition.transforms, *added])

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
        for target, together in _by_target(outputs).items():
            outlet = self._outlet(target)
            send = partial(self.emit, to=outlet)
            for each in together:
                output = _named("MappingOutput", each.source, child)
                if len(together) == 1:
                    streamed.tap(output, _renaming([*back, *each.renames], send), outlet)
                else:
                    producer = child.producer(_meeting_place(target), writer=output.party)
                    output.write_listeners.append(_renaming([*back, *each.renames], producer.put))
            if len(together) > 1:
                streamed.tap(child.copies_of(_meeting_place(target))[0], send, outlet)

    def _outlet(self, target: str) -> Outlet:
        """As in Hop, each hop gets every row, even if the transform is set to distribute them."""
        named = {each.target.lower() for each in self.options.outputs}
        routes = [
            route
            for route in self.copy.routes
            if (route.target.lower() == target if target else route.target.lower() not in named)
        ]
        return self.copy.outlet(routes, distribute=False)


def _by_target(outputs: Iterable[MappedStream]) -> dict[str, list[MappedStream]]:
    grouped = defaultdict(list)
    for output in outputs:
        grouped[output.target.lower()].append(output)
    return grouped


def _meeting_place(target: str) -> str:
    return f"Outputs to {target or 'the main data path'}"


def _renaming(renames: list[Rename], send: BatchListener) -> BatchListener:
    return lambda batch: send(renamed(renames, batch))


def _implied(plugin_id: str, pipeline: PipelineRun) -> list[MappedStream]:
    return [MappedStream(main=True)] if len(copies_of_type(plugin_id, pipeline)) == 1 else []


def _named(plugin_id: str, name: str, pipeline: PipelineRun) -> TransformCopy:
    for copy in copies_of_type(plugin_id, pipeline):
        if name.lower() in ("", copy.step.name.lower()):
            return copy
    raise HopError(f"Pipeline '{pipeline.name}' runs no {plugin_id} transform" + (name and f" named '{name}'"))
