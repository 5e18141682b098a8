from itertools import chain

from engine.definitions.options import options, tag
from engine.errors import HopError
from engine.kernels.interleaving import interleave
from engine.kernels.layouts import fitted_by_name, foreseen_schema, merged_schema, side_by_side
from engine.kernels.ordering import Ordering
from engine.runtime.description import Description, Given
from engine.runtime.transform import Transform
from engine.transforms.joins.inputs import by_sending_copy, first_batch
from engine.transforms.joins.sorted_merge import MergeKey, with_directions
from engine.values.batch import Batch
from engine.values.field import Layout


@options
class SortedSchemaMergeOptions:
    keys: list[MergeKey] = tag("sort_keys/sort_key", factory=list, label="Sort keys")


class SortedSchemaMerge(Transform[SortedSchemaMergeOptions]):
    title = "Sorted schema merge"
    category = "Flow"

    @classmethod
    def describe(cls, options: SortedSchemaMergeOptions, given: Given) -> Description:
        layouts = [given.info(name) for name in reversed(given.sources)]
        keys = [layout[key.name] for key in options.keys for layout in layouts]
        return Description(foreseen_schema(layouts), uses=keys)

    def open(self) -> None:
        if not self.options.keys:
            raise HopError("No sort key is set")
        self._inlets = by_sending_copy(self.input)
        if len(self._inlets) < 2:
            raise HopError("It needs at least two incoming hops")

    def run(self) -> None:
        firsts = [first_batch(inlet) for inlet in self._inlets]
        filled = [(first, inlet) for first, inlet in zip(firsts, self._inlets, strict=True) if len(first)]
        # Hop leaves out the fields of an input with no rows; here they come last, and are null.
        united = merged_schema([first.layout for first in sorted(firsts, key=lambda batch: not len(batch))])
        layout = Layout(field.but(origin=self.name) for field in united)
        self.emit(Batch.nulls(layout, 0))
        if not filled:
            return
        names = [key.name for key in self.options.keys]
        # The keys travel beside the rows, since they keep their type even where their fields become text.
        key_layout = with_directions(
            Layout(filled[0][0].layout[name].but(read_as=None) for name in names), self.options.keys
        )

        def widened(batch: Batch) -> Batch:
            keys = fitted_by_name(batch.select(names), key_layout, plain=False)
            return side_by_side([fitted_by_name(batch, layout, plain=True), keys])

        ordering = Ordering(range(len(layout), len(layout) + len(names)), key_layout.fields)
        streams = [map(widened, chain([first], inlet)) for first, inlet in filled]
        for batch in interleave(streams, ordering, ties_by_stream=True):
            self.emit(batch.select(range(len(layout))))
