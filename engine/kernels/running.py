"""The aggregates that have a value for each row. `groups` numbers each row's group, and goes on over batches."""

from decimal import Decimal

import polars as pl

from engine.kernels.aggregates import Aggregation, Function
from engine.kernels.folds import integer_total, mean
from engine.values.batch import Batch
from engine.values.big_number import EXACT
from engine.values.rowwise import only
from engine.values.types import HopType, column_of, values_of


class Cumulative:
    def __init__(self, aggregation: Aggregation) -> None:
        self._aggregation = aggregation
        # The last row's group, with its total and count so far.
        self._carried: list[pl.DataFrame] = []

    def values(self, groups: pl.Series, batch: Batch) -> pl.Series:
        kind, subject = self._aggregation.type, self._aggregation.subject
        values = batch.column_as(subject.name, kind)
        values = values.cast(pl.Int128) if kind is HopType.INTEGER else values
        rows = pl.DataFrame({"group": groups, "total": values, "count": values.is_not_null().cast(pl.Int64)})
        rows = pl.concat([*self._carried, rows])
        totals = (
            _big_totals(rows) if kind is HopType.BIG_NUMBER else pl.col("total").cum_sum().forward_fill().over("group")
        )
        rows = rows.with_columns(total=totals, count=pl.col("count").cum_sum().over("group")).tail(len(batch))
        self._carried = [rows.tail(1)]
        if self._aggregation.function is Function.CUM_AVG:
            return mean(rows["total"], rows["count"], kind)
        return integer_total(rows["total"], subject) if kind is HopType.INTEGER else rows["total"]


class MovingAverage:
    def __init__(self, aggregation: Aggregation) -> None:
        self._subject = aggregation.subject.name
        self._width = max(int(aggregation.argument), 1) if aggregation.argument.isdecimal() else 1
        self._carried: list[pl.DataFrame] = []

    def values(self, groups: pl.Series, batch: Batch) -> pl.Series:
        values = batch.column_as(self._subject, HopType.NUMBER)
        present = values.is_not_null().arg_true()
        rows = pl.concat([*self._carried, pl.DataFrame({"group": groups, "value": values})[present]], rechunk=True)
        self._carried = [rows.tail(self._width)]
        # Oldest first, as Hop adds them; a rolling sum would round differently.
        total = pl.zeros(rows.height, eager=True)
        for age in reversed(range(min(self._width, rows.height))):
            total += rows["value"].shift(age)
        widths = pl.repeat(self._width, rows.height, dtype=pl.Float64, eager=True)
        is_full = rows["group"].shift(self._width - 1) == rows["group"]
        averages = only(total / widths, is_full)
        return values.clone().scatter(present, averages.tail(len(present)))


def _big_totals(rows: pl.DataFrame) -> pl.Series:
    totals: list[Decimal | None] = []
    total, current = None, None
    for group, value in zip(rows["group"], values_of(rows["total"], HopType.BIG_NUMBER), strict=True):
        if group != current or total is None:
            total, current = value, group
        elif value is not None:
            total = EXACT.add(total, value)
        totals.append(total)
    return column_of(totals, HopType.BIG_NUMBER)
