from collections.abc import Iterable
from enum import Enum

import polars as pl

from engine.definitions.options import options, tag
from engine.kernels.aggregates import GroupField
from engine.kernels.neighbours import Neighbours
from engine.kernels.ordering import Ordering
from engine.runtime.transform import BatchTransform
from engine.values.batch import Batch
from engine.values.field import Layout
from engine.values.rowwise import only


class Direction(Enum):
    NONE = "NONE"
    LEAD = "LEAD"
    LAG = "LAG"


@options
class QueryField:
    name: str = tag("aggregate", default="")
    subject: str = ""
    direction: Direction = tag("type", default=Direction.LEAD)
    distance: int = tag("valuefield", default=0)

    @property
    def rows_back(self) -> int:
        return -self.distance if self.direction is Direction.LEAD else self.distance


@options
class AnalyticQueryOptions:
    group: list[GroupField] = tag("group/field", factory=list)
    fields: list[QueryField] = tag("fields/field", factory=list)


class AnalyticQuery(BatchTransform[AnalyticQueryOptions]):
    title = "Analytic query"

    @classmethod
    def refusals(cls, options: AnalyticQueryOptions) -> Iterable[str]:
        for each in options.fields:
            if each.direction is Direction.NONE:
                yield f"the field '{each.name}', which is neither LEAD nor LAG"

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
                window.layout[each.subject].but(name=each.name),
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
