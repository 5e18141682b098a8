from itertools import chain

from engine.definitions.options import SOURCE, options, tag
from engine.errors import HopError
from engine.kernels.layouts import fitted_by_name, foreseen_schema, merged_schema
from engine.runtime.description import Description, Given
from engine.runtime.transform import Transform
from engine.transforms.joins.inputs import first_batch


@options
class MergedTransform:
    name: str = tag(default="", refers_to=SOURCE, label="Transform name")


@options
class StreamSchemaOptions:
    sources: list[MergedTransform] = tag("transforms/transform", factory=list, label="Transforms to merge")


class StreamSchema(Transform[StreamSchemaOptions]):
    title = "Stream schema merge"
    category = "Flow"

    @classmethod
    def describe(cls, options: StreamSchemaOptions, given: Given) -> Description:
        return Description(foreseen_schema([given.info(source.name) for source in options.sources]))

    def open(self) -> None:
        if not self.options.sources:
            raise HopError("No transforms to merge are set")
        self._inlets = [self.info_stream(source.name) for source in self.options.sources]

    def run(self) -> None:
        firsts = [first_batch(inlet) for inlet in self._inlets]
        layout = merged_schema([batch.layout for batch in firsts])
        for first, inlet in zip(firsts, self._inlets, strict=True):
            for batch in chain([first], inlet):
                self.emit(fitted_by_name(batch, layout, plain=True))
