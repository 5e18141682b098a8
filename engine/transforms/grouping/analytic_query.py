from collections.abc import Iterable
from enum import Enum

import polars as pl

from engine.definitions.options import FIELD, options, tag
from engine.kernels.aggregates import GroupField
from engine.kernels.neighbours import Neighbours
from engine.kernels.ordering import Ordering
from engine.runtime.description import Description, Given
from engine.runtime.transform import BatchTransform
from engine.values.batch import Batch
from engine.values.field import Field, Layout
from engine.values.rowwise import only


class Direction(Enum):
    NONE = "NONE"
    LEAD = "LEAD"
    LAG = "LAG"


@options
class QueryField:
    name: str = tag("aggregate", default="", label="New field name")
    subject: str = tag(default="", offers=FIELD)
    direction: Direction = tag("type", default=Direction.LEAD, label="Type")
    distance: int = tag("valuefield", default=0, label="N")

    def field_in(self, layout: Layout) -> Field:
        return layout[self.subject].but(name=self.name)

    @property
    def rows_back(self) -> int:
        return -self.distance if self.direction is Direction.LEAD else self.distance


@options
class AnalyticQueryOptions:
    group: list[GroupField] = tag("group/field", factory=list, label="The fields that make up the group")
    fields: list[QueryField] = tag("fields/field", factory=list, label="Analytic functions")


class AnalyticQuery(BatchTransform[AnalyticQueryOptions]):
    title = "Analytic query"
    category = "Statistics"

    @classmethod
    def refusals(cls, options: AnalyticQueryOptions) -> Iterable[str]:
        for each in options.fields:
            if each.direction is Direction.NONE:
                yield f"the field '{each.name}', which is neither LEAD nor LAG"

    @classmethod
    def describe(cls, options: AnalyticQueryOptions, given: Given) -> Description:
        layout = given.input
        keys = [layout[field.name] for field in options.group]
        return Description(layout.plus(*(each.field_in(layout) for each in options.fields)), uses=keys)

    def prepare(self, layout: Layout) -> None:
        self._neighbours = Neighbours(Ordering.of(layout, [field.name for field in self.options.group]))
        offsets = [0, *(each.rows_back for each in self.options.fields)]
        self._behind, self._ahead = max(offsets), -min(offsets)
        # The last rows: the first `_emitted` of them have left, and the others wait for the rows that they look at.
        self._window, self._groups = Batch.nulls(layout, 0), pl.Series([], dtype=pl.Int64)
        self._emitted = 0

    def process(self, batch: Batch) -> Batch:
        groups, ranks = self._neighbours.place(batch)
        self._window, self._groups = Batch.concat([self._window, batch]), pl.concat([self._groups, groups])
        waiting = min(self._ahead, ranks[-1] + 1) if len(batch) else 0
        return self._advance(len(self._window) - waiting)

    def finish(self) -> None:
        if self.prepared:
            self.emit(self._advance(len(self._window)))

    def _advance(self, end: int) -> Batch:
        window, groups = self._window, self._groups
        added = [
            (
                each.field_in(window.layout),
                only(
                    window.select([each.subject]).frame.to_series().shift(each.rows_back),
                    groups.shift(each.rows_back) == groups,
                ),
            )
            for each in self.options.fields
        ]
        ready = window.append(*added).slice(self._emitted, end - self._emitted)
        kept = max(end - self._behind, 0)
        self._window, self._groups, self._emitted = window.slice(kept), groups.slice(kept), end - kept
        return ready
