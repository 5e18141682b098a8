from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial

from engine.definitions.options import SOURCE, TARGET, NoOptions, options, tag
from engine.definitions.pipeline import PipelineDefinition, TransformStep
from engine.errors import HopError
from engine.kernels.layouts import one_after_another
from engine.runtime.description import Description, Given
from engine.runtime.streams import Outlet
from engine.runtime.transform_copy import BatchListener
from engine.transforms.nested.mapping import (
    MappedPipeline,
    MappedPipelineOptions,
    Rename,
    renamed,
    renamed_rows,
)
from engine.transforms.nested.streamed_pipeline import StreamedPipeline
from engine.values.field import Layout


@options
class MappedStream:
    """Into the nested pipeline or out of it. With no name, an end is the first one inside, or the hops left outside."""

    source: str = tag("input_transform", default="")
    target: str = tag("output_transform", default="")
    main: bool = tag("main_path", default=False, label="Main data path")
    renames: list[Rename] = tag("connector", factory=list)
    renames_back: bool = tag("rename_on_output", default=False)


@options
class MappedInput(MappedStream):
    source: str = tag("input_transform", default="", refers_to=SOURCE)


@options
class MappedOutput(MappedStream):
    target: str = tag("output_transform", default="", refers_to=TARGET)


@options
class MultiMappingOptions(MappedPipelineOptions):
    inputs: list[MappedInput] = tag("mappings/input/mapping", factory=list)
    outputs: list[MappedOutput] = tag("mappings/output/mapping", factory=list)

    def inputs_to(self, definition: PipelineDefinition) -> Sequence[MappedStream]:
        return self.inputs or _implied("MappingInput", definition)

    def outputs_from(self, definition: PipelineDefinition) -> Sequence[MappedStream]:
        return self.outputs or _implied("MappingOutput", definition)

    def renames_out(self, output: MappedStream) -> list[Rename]:
        back = (rename.reversed() for each in self.inputs if each.renames_back for rename in each.renames)
        return [*back, *output.renames]


class MultiMapping(MappedPipeline[MultiMappingOptions]):
    title = "Multi mapping"
    category = "Mapping"

    @classmethod
    def refusals(cls, options: MultiMappingOptions) -> Iterator[str]:
        """Hop would give the rows to one of those inputs alone."""
        for name, count in Counter(each.source.lower() for each in options.inputs).items():
            if count > 1:
                yield f"{count} inputs from " + (f"transform '{name}'" if name else "the main data path")

    @classmethod
    def describe_through(
        cls, definition: PipelineDefinition, options: MultiMappingOptions, given: Given
    ) -> Description:
        inputs, outputs = options.inputs_to(definition), options.outputs_from(definition)
        infos = {each.source: given.info(each.source) for each in inputs if each.source}
        sent, leaving = defaultdict(list), defaultdict(list)
        for each in inputs:
            layout = infos[each.source] if each.source else given.input
            sent[_named("MappingInput", each.target, definition)].append(renamed(each.renames, layout))
        fed = {name: one_after_another(layouts) for name, layouts in sent.items()}
        wanted = [_named("MappingOutput", each.source, definition) for each in outputs]
        layouts = given.outputs_of(definition, options.call_of(definition, given.variables), fed, wanted)
        for each, layout in zip(outputs, layouts, strict=True):
            leaving[each.target.lower()].append(renamed(options.renames_out(each), layout))
        targets = {target: one_after_another(layouts) for target, layouts in leaving.items()}
        return Description(targets.pop("", Layout()) if targets else given.presumed(Layout()), targets)

    def mapped_pipeline(self) -> PipelineDefinition:
        """Outputs to one place meet in a Dummy that is added for them, since a hop has only one writer."""
        definition = super().mapped_pipeline()
        shared = (target for target, outputs in _by_target(self.options.outputs).items() if len(outputs) > 1)
        added = [TransformStep(name=_meeting_place(target), type="Dummy", options=NoOptions()) for target in shared]
        return replace(definition, transforms=[*definition.transforms, *added])

    def connect(self, streamed: StreamedPipeline) -> None:
        options, child = self.options, streamed.child
        for each in options.inputs_to(child.definition):
            inlet = self.info_stream(each.source) if each.source else self.input
            batches = map(partial(renamed_rows, each.renames), inlet.with_layout())
            is_info = bool(each.source) and not each.main
            streamed.feed(_named("MappingInput", each.target, child.definition), batches, first=is_info)
        for target, together in _by_target(options.outputs_from(child.definition)).items():
            outlet = self._outlet(target)
            send = partial(self.emit, to=outlet)
            for each in together:
                output = child.copies_of(_named("MappingOutput", each.source, child.definition))[0]
                if len(together) == 1:
                    streamed.tap(output, _renaming(options.renames_out(each), send), outlet)
                else:
                    producer = child.producer(_meeting_place(target), writer=output.party)
                    output.write_listeners.append(_renaming(options.renames_out(each), producer.put))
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
    return lambda batch: send(renamed_rows(renames, batch))


def _implied(plugin_id: str, definition: PipelineDefinition) -> list[MappedStream]:
    return [MappedStream(main=True)] if len(definition.names_of_type(plugin_id)) == 1 else []


def _named(plugin_id: str, name: str, definition: PipelineDefinition) -> str:
    for found in definition.names_of_type(plugin_id):
        if name.lower() in ("", found.lower()):
            return found
    raise HopError(f"Pipeline '{definition.name}' runs no {plugin_id} transform" + (name and f" named '{name}'"))
