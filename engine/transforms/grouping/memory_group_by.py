from collections.abc import Iterable

from engine.definitions.variables import Variables
from engine.kernels.aggregates import Aggregation, GroupingOptions, inherited_mask
from engine.kernels.folds import Edge
from engine.kernels.group_table import GroupTable
from engine.kernels.hash_order import hash_map_order, row_hashes
from engine.kernels.key_index import exact_key
from engine.kernels.ordering import key_frame
from engine.runtime.description import Description, Given
from engine.runtime.transform import BatchTransform
from engine.values.batch import Batch
from engine.values.field import Field, Layout
from engine.values.sizes import BATCH_ROWS

# The size that the map of groups starts with in Hop, on which the order of the rows depends.
_MAP_CAPACITY = 8192


class MemoryGroupBy(BatchTransform[GroupingOptions]):
    title = "Memory group by"
    category = "Statistics"

    @classmethod
    def refusals(cls, options: GroupingOptions) -> Iterable[str]:
        for each in options.aggregates:
            if each.function and each.function.is_running:
                yield f"the type {each.function.value} of '{each.name}', which only Group by has"

    @classmethod
    def describe(cls, options: GroupingOptions, given: Given) -> Description:
        layout = given.input
        keys = [layout[field.name].but(read_as=None) for field in options.group]
        added = [_field(each).made_from(each.subject) for each in _aggregations(options, layout, given.variables)]
        return Description(Layout([*keys, *added]), uses=keys)

    def prepare(self, layout: Layout) -> None:
        description = self.description(layout)
        self._layout, self._keys = description.output, description.uses
        self._aggregations = _aggregations(self.options, layout, self.variables)
        keys = [Edge(field, last=False, skips_null=False) for field in self._keys]
        self._table = GroupTable([*keys, *(each.fold for each in self._aggregations if each.fold)])

    def process(self, batch: Batch) -> None:
        for field in self._keys:
            batch = batch.replace(field.name, batch.column(field.name))
        keys = [exact_key(batch.column(field.name), field) for field in self._keys]
        self._table.add(key_frame(keys, len(batch)), batch)

    def finish(self) -> None:
        if not self.counters.read:
            self._finish_without_rows()
            return
        columns, width = self._table.pop(), len(self._keys)
        results = [
            each.without_nulls_if_asked(column)
            for each, column in zip(self._aggregations, columns[width:], strict=True)
        ]
        groups = Batch.from_columns(self._layout, [*columns[:width], *results], 1)
        order = hash_map_order(row_hashes(groups.select(range(width))), _MAP_CAPACITY)
        for start in range(0, len(groups), BATCH_ROWS):
            self.emit(groups.take(order.slice(start, BATCH_ROWS)))

    def _finish_without_rows(self) -> None:
        if not self.prepared:
            self.prepare(self.options.completed(self.input.layout))
        row = [*(None for _ in self._keys), *(0 if each.function.counts else None for each in self._aggregations)]
        self.emit(Batch.from_rows(self._layout, [row] if self.options.give_back_row else []))


def _aggregations(options: GroupingOptions, layout: Layout, variables: Variables) -> list[Aggregation]:
    return [Aggregation(each, layout, variables, in_memory=True, converts=True) for each in options.aggregates]


def _field(aggregation: Aggregation) -> Field:
    field = Field(aggregation.name, aggregation.type)
    if aggregation.function.counts:
        return field.but(mask="0")
    return (
        field if aggregation.function.concatenates else field.but(mask=inherited_mask(aggregation.subject, field.type))
    )
