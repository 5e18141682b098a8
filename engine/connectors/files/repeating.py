"""The readers' option "repeat": a field without a value takes that of the row before."""

from collections.abc import Sequence

import polars as pl

from engine.values.batch import Batch
from engine.values.compare import is_null
from engine.values.rowwise import only


class Repeater:
    def __init__(self, positions: Sequence[int]) -> None:
        self._last: dict[int, pl.Series | None] = dict.fromkeys(positions)

    def filled(self, batch: Batch) -> Batch:
        for position, last in self._last.items():
            column = batch.column(position)
            present = only(column, ~is_null(column, batch.layout[position]))
            before = column.clear(1) if last is None else last
            filled = pl.concat([before, present]).forward_fill()
            self._last[position] = filled.tail(1)
            batch = batch.replace(position, filled.slice(1).zip_with(filled.slice(1).is_not_null(), column))
        return batch
