import math
from collections.abc import Sequence

import polars as pl

from engine.connectors.files.details import counter_field
from engine.definitions.options import options, tag
from engine.definitions.variables import Variables
from engine.kernels.aggregates import Aggregation, Function, GroupingOptions, inherited_mask
from engine.kernels.folds import CountRows, Edge
from engine.kernels.group_table import GroupTable
from engine.kernels.neighbours import Neighbours
from engine.kernels.ordering import Ordering
from engine.kernels.running import Cumulative, MovingAverage
from engine.kernels.spool import Spool
from engine.runtime.description import Description, Given
from engine.runtime.transform import BatchTransform
from engine.values.batch import Batch
from engine.values.field import Field, Layout
from engine.values.types import HopType, repeated

_OF_NO_ROWS = {Function.COUNT_ALL: 0, Function.COUNT_ANY: 0, Function.MEDIAN: math.nan, Function.PERCENTILE: math.nan}


@options
class GroupByOptions(GroupingOptions):
    all_rows: bool = tag(default=False, label="Include all rows")
    add_line_number: bool = tag("add_linenr", default=False, when="all_rows")
    line_number_field: str = tag("linenr_fieldname", default="", when="add_line_number")

    shown_first = ("group", "aggregates")

    @property
    def numbers_lines(self) -> bool:
        return self.all_rows and self.add_line_number and bool(self.line_number_field)

    def aggregations(self, layout: Layout, variables: Variables) -> list[Aggregation]:
        # Hop converts lazily read aggregates only where it adds them to the rows.
        return [
            Aggregation(each, layout, variables, in_memory=False, converts=self.all_rows) for each in self.aggregates
        ]


class GroupBy(BatchTransform[GroupByOptions]):
    """Groups neighbouring rows. The last group of a batch stays open, since the next batch may continue it."""

    title = "Group by"
    category = "Statistics"

    @classmethod
    def describe(cls, options: GroupByOptions, given: Given) -> Description:
        layout = given.input
        keys = [layout[field.name] for field in options.group]
        added = [
            _field(each, all_rows=options.all_rows).made_from(each.subject)
            for each in options.aggregations(layout, given.variables)
        ]
        if options.numbers_lines:
            added.append(counter_field(options.line_number_field))
        return Description(layout.plus(*added) if options.all_rows else Layout([*keys, *added]), uses=keys)

    def open(self) -> None:
        # With "include all rows": the open group's rows, with their running aggregates.
        self._held = Spool()
        self._open_group = 0

    def prepare(self, layout: Layout) -> None:
        names = [field.name for field in self.options.group]
        self._neighbours = Neighbours(Ordering.of(layout, names))
        self._layout = self.description(layout).output
        self._aggregations = self.options.aggregations(layout, self.variables)
        self._key_fields = [] if self.options.all_rows else [layout[name] for name in names]
        keys = [Edge(field, last=True, skips_null=False) for field in self._key_fields]
        self._table = GroupTable(
            [CountRows(Field("")), *keys, *(each.fold for each in self._aggregations if each.fold)]
        )
        self._running = [
            MovingAverage(each) if each.function is Function.MOVING_AVG else Cumulative(each)
            for each in self._aggregations
            if each.function.is_running
        ]

    def process(self, batch: Batch) -> None:
        groups, ranks = self._neighbours.place(batch)
        self._table.add(groups.to_frame("group"), batch)
        if self.options.all_rows:
            running = [*(each.values(groups, batch) for each in self._running), ranks + 1]
            batch = batch.append(*((Field("running value"), column) for column in running))
        if not len(batch) or groups[-1] > self._open_group:
            closed = len(batch) and len(batch) - ranks[-1] - 1
            self._release(
                self._table.pop(keep_last=True), batch.slice(0, closed), groups.head(closed) - self._open_group
            )
            batch = batch.slice(closed)
        if len(batch):
            self._open_group = groups[-1]
            if self.options.all_rows:
                self._held.add(batch)

    def finish(self) -> None:
        if self.counters.read:
            self._release(self._table.pop(), None, None)
        elif self.options.give_back_row and not self.options.all_rows:
            self.emit(self._row_for_no_rows())

    def close(self) -> None:
        self._held.clear()

    def _release(self, results: list[pl.Series], rows: Batch | None, groups: pl.Series | None) -> None:
        """Emits closed groups. The first of them is the one whose rows are held."""
        if not self.options.all_rows:
            sizes, *columns = results
            width = len(self._key_fields)
            nulls = [repeated(None, each.type, len(sizes)) for each in self._aggregations if not each.fold]
            columns[width:] = self._aggregates(columns[width:], nulls)
            self.emit(Batch.from_columns(self._layout, columns, len(sizes)))
            return
        for held in self._held:
            self.emit(self._with_aggregates(held, [column.new_from_index(0, len(held)) for column in results[1:]]))
        self._held.clear()
        if rows is not None:
            self.emit(self._with_aggregates(rows, [column.gather(groups) for column in results[1:]]))

    def _with_aggregates(self, rows: Batch, results: Sequence[pl.Series]) -> Batch:
        width = len(rows.layout) - len(self._running) - 1
        *running, numbers = rows.frame.get_columns()[width:]
        added = self._aggregates(results, running)
        if self.options.numbers_lines:
            added.append(numbers)
        return rows.select(range(width)).extended(self._layout, *added)

    def _aggregates(self, folded: Sequence[pl.Series], running: Sequence[pl.Series]) -> list[pl.Series]:
        next_folded, next_running = iter(folded), iter(running)
        return [
            each.without_nulls_if_asked(next(next_folded)) if each.fold else next(next_running)
            for each in self._aggregations
        ]

    def _row_for_no_rows(self) -> Batch:
        if not self.prepared:
            self.prepare(self.options.completed(self.input.layout))
        columns = [repeated(None, field.type, 1) for field in self._key_fields]
        for each in self._aggregations:
            value = "" if each.function.concatenates else _OF_NO_ROWS.get(each.function)
            columns.append(each.without_nulls_if_asked(repeated(value, each.type, 1)))
        return Batch.from_columns(Layout(field.but(read_as=None) for field in self._layout), columns, 1)


def _field(aggregation: Aggregation, *, all_rows: bool) -> Field:
    function, subject = aggregation.function, aggregation.subject
    field = counter_field(aggregation.name) if function.counts else Field(aggregation.name, aggregation.type)
    if all_rows:
        kind = HopType.NUMBER if function is Function.CUM_AVG and field.type is HopType.INTEGER else field.type
        return field.but(type=kind, mask=inherited_mask(subject, kind))
    if function.picks_a_value:
        return subject.but(name=field.name)
    return field if function.counts else field.but(length=subject.length, precision=subject.precision)
