from itertools import chain

from engine.definitions.options import FIELD, options, tag
from engine.kernels.interleaving import interleave
from engine.kernels.ordering import Ordering
from engine.runtime.description import Description, Given
from engine.runtime.transform import Transform
from engine.transforms.joins.inputs import by_sending_copy, first_batch
from engine.values.batch import Batch
from engine.values.field import Layout


@options
class MergeKey:
    name: str = tag(default="", offers=FIELD)
    ascending: bool = True


@options
class SortedMergeOptions:
    keys: list[MergeKey] = tag("fields/field", factory=list, label="Fields")


class SortedMerge(Transform[SortedMergeOptions]):
    title = "Sorted merge"
    category = "Transform"

    @classmethod
    def describe(cls, options: SortedMergeOptions, given: Given) -> Description:
        layout = given.input
        return Description(layout, uses=[layout[key.name] for key in options.keys])

    def open(self) -> None:
        self._inlets = by_sending_copy(self.input)

    def run(self) -> None:
        firsts = [first_batch(inlet) for inlet in self._inlets]
        filled = [(first, inlet) for first, inlet in zip(firsts, self._inlets, strict=True) if len(first)]
        if not filled:
            self.emit(Batch.nulls(next((first.layout for first in firsts if first.layout), Layout()), 0))
            return
        layout = self._layout([first for first, _ in filled])
        streams = [(batch.aligned(layout) for batch in chain([first], inlet)) for first, inlet in filled]
        for batch in interleave(streams, self._ordering(layout), ties_by_stream=False):
            self.emit(batch)

    def _layout(self, firsts: list[Batch]) -> Layout:
        """Hop only heeds the direction of an earlier Sort rows, so the option counts where the rows belie that."""
        layout = Batch.concat(firsts).layout
        ordering = self._ordering(layout)
        if all(ordering.first_fall(ordering.keys(batch)) is None for batch in firsts):
            return layout
        return with_directions(layout, self.options.keys)

    def _ordering(self, layout: Layout) -> Ordering:
        return Ordering.of(layout, [key.name for key in self.options.keys])


def with_directions(layout: Layout, keys: list[MergeKey]) -> Layout:
    falling = {layout.position(key.name) for key in keys if not key.ascending}
    return Layout(field.but(descending=True) if position in falling else field for position, field in enumerate(layout))
