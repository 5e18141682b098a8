"""The aggregate functions, each as a fold over a group's rows.

A row becomes a state of one or more columns, and several states fold into one. A group's state so far is put in front
of its next rows, so that floating-point sums are added in the very order in which Hop adds them.
"""

import math
from collections.abc import Sequence

import polars as pl

from engine.errors import HopError
from engine.kernels.key_index import exact_key, stored_key
from engine.values import big_number
from engine.values.batch import Batch
from engine.values.compare import is_null, sort_key
from engine.values.convert import convert
from engine.values.field import Field, Layout
from engine.values.rowwise import only
from engine.values.types import HopType


class Fold:
    def __init__(self, subject: Field) -> None:
        self.subject = subject

    def states(self, batch: Batch) -> list[pl.Series]:
        """The state of each row by itself."""
        raise NotImplementedError

    def fold(self, state: Sequence[pl.Expr]) -> list[pl.Expr]:
        raise NotImplementedError

    def settle(self, folded: list[pl.Series]) -> list[pl.Series]:
        """Makes states of what `fold` gave, where an expression cannot."""
        return folded

    def result(self, state: Sequence[pl.Series]) -> pl.Series:
        return state[0]

    def as_stored(self, batch: Batch) -> pl.Series:
        """If `subject` is read lazily, its text, so that a value that is only passed on keeps its spelling."""
        return batch.select([self.subject.name]).aligned(Layout([self.subject])).frame.to_series()


class CountRows(Fold):
    def states(self, batch: Batch) -> list[pl.Series]:
        return [pl.ones(len(batch), pl.Int64, eager=True)]

    def fold(self, state: Sequence[pl.Expr]) -> list[pl.Expr]:
        return [state[0].sum()]


class CountValues(CountRows):
    def states(self, batch: Batch) -> list[pl.Series]:
        return [(~is_null(batch.column(self.subject.name), self.subject)).cast(pl.Int64)]


class CountDistinct(Fold):
    def __init__(self, subject: Field, *, zero_is_null: bool) -> None:
        super().__init__(subject)
        self._zero_is_null = zero_is_null

    def states(self, batch: Batch) -> list[pl.Series]:
        return [_lists(exact_key(batch.column(self.subject.name), self.subject))]

    def fold(self, state: Sequence[pl.Expr]) -> list[pl.Expr]:
        return [state[0].explode().drop_nulls().unique()]

    def result(self, state: Sequence[pl.Series]) -> pl.Series:
        counts = state[0].list.len().cast(pl.Int64)
        return only(counts, counts > 0) if self._zero_is_null else counts


class Sum(Fold):
    def __init__(self, subject: Field) -> None:
        super().__init__(subject)
        self.kind = subject.type if subject.type.is_numeric else HopType.NUMBER

    def states(self, batch: Batch) -> list[pl.Series]:
        values = batch.column_as(self.subject.name, self.kind)
        return [values.cast(pl.Int128) if self.kind is HopType.INTEGER else values]

    def fold(self, state: Sequence[pl.Expr]) -> list[pl.Expr]:
        values = state[0]
        if self.kind is HopType.INTEGER:
            return [pl.when(values.count() > 0).then(values.sum())]
        return [values.drop_nulls()]

    def settle(self, folded: list[pl.Series]) -> list[pl.Series]:
        if self.kind is HopType.INTEGER:
            return folded
        lists = folded[0]
        if self.kind is HopType.BIG_NUMBER:
            return [big_number.totals(lists), *folded[1:]]
        # Unlike a group's sum, a list's adds from left to right.
        return [only(lists.list.sum(), lists.list.len() > 0), *folded[1:]]

    def result(self, state: Sequence[pl.Series]) -> pl.Series:
        return integer_total(state[0], self.subject) if self.kind is HopType.INTEGER else state[0]


class Average(Sum):
    def states(self, batch: Batch) -> list[pl.Series]:
        (values,) = super().states(batch)
        return [values, values.is_not_null().cast(pl.Int64)]

    def fold(self, state: Sequence[pl.Expr]) -> list[pl.Expr]:
        return [*super().fold(state), state[1].sum()]

    def result(self, state: Sequence[pl.Series]) -> pl.Series:
        totals, counts = state[0], only(state[1], state[1] > 0)
        if self.kind is HopType.INTEGER:
            total = pl.lit(totals)
            return pl.select((total.abs() // counts * total.sign()).cast(pl.Int64)).to_series()
        return mean(totals, counts, self.kind)


class Deviation(Fold):
    """Welford's method, which only gives Hop's last digits if it goes value by value."""

    def __init__(self, subject: Field, *, of_sample: bool) -> None:
        super().__init__(subject)
        self._of_sample = of_sample

    def states(self, batch: Batch) -> list[pl.Series]:
        zeros = pl.zeros(len(batch), eager=True)
        return [batch.column_as(self.subject.name, HopType.NUMBER), zeros, zeros, zeros]

    def fold(self, state: Sequence[pl.Expr]) -> list[pl.Expr]:
        return [state[0].drop_nulls(), *(column.first() for column in state[1:])]

    def settle(self, folded: list[pl.Series]) -> list[pl.Series]:
        states = []
        for values, count, average, squares in zip(*(column.to_list() for column in folded), strict=True):
            for value in values:
                count += 1
                delta = value - average
                average += delta / count
                squares += delta * (value - average)
            states.append((None, count, average, squares))
        return [pl.Series([state[number] for state in states], dtype=pl.Float64) for number in range(4)]

    def result(self, state: Sequence[pl.Series]) -> pl.Series:
        _, counts, _, squares = state
        return only((squares / (counts - int(self._of_sample))).sqrt(), counts > 0)


class Percentile(Fold):
    def __init__(self, subject: Field, percent: float, *, nearest_rank: bool = False) -> None:
        super().__init__(subject)
        self._share, self._nearest_rank = percent / 100, nearest_rank

    def states(self, batch: Batch) -> list[pl.Series]:
        return [_lists(batch.column_as(self.subject.name, HopType.NUMBER).fill_nan(None))]

    def fold(self, state: Sequence[pl.Expr]) -> list[pl.Expr]:
        return [state[0].explode().drop_nulls()]

    def result(self, state: Sequence[pl.Series]) -> pl.Series:
        values = state[0].list.sort()
        counts = values.list.len().cast(pl.Float64)

        def ranked(ranks: pl.Series) -> pl.Series:
            return values.list.get(ranks.cast(pl.Int64) - 1, null_on_oob=True)

        if self._nearest_rank:
            return ranked((counts * self._share).ceil())
        place = ((counts + 1) * self._share).clip(lower_bound=1)
        place = place.zip_with(place < counts, counts)
        lower, upper = ranked(place.floor()), ranked(place.ceil())
        return (lower + (place - place.floor()) * (upper - lower)).zip_with(upper != lower, lower).fill_null(math.nan)


class Extreme(Fold):
    """The first of the least or greatest values."""

    def __init__(
        self, subject: Field, *, greatest: bool, null_counts: bool = False, empty_counts: bool = False
    ) -> None:
        super().__init__(subject)
        self._greatest, self._null_counts, self._empty_counts = greatest, null_counts, empty_counts

    def states(self, batch: Batch) -> list[pl.Series]:
        values = batch.column(self.subject.name)
        keys = sort_key(values, self.subject)
        if self._empty_counts and self.subject.type is HopType.STRING:
            keys = values.cast(keys.dtype).zip_with(keys.is_null(), keys)
        return [self.as_stored(batch), keys]

    def fold(self, state: Sequence[pl.Expr]) -> list[pl.Expr]:
        values, keys = state
        best = keys.max() if self._greatest else keys.min()
        if self._null_counts:
            best = pl.when(keys.null_count() == 0).then(best)
        return [values.filter(keys.eq_missing(best)).first(), best]


class Edge(Fold):
    """The first or the last value."""

    def __init__(self, subject: Field, *, last: bool, skips_null: bool, skips_empty: bool = False) -> None:
        super().__init__(subject)
        self._last, self._skips_null, self._skips_empty = last, skips_null, skips_empty

    def states(self, batch: Batch) -> list[pl.Series]:
        if not self._skips_null:
            return [self.as_stored(batch)]
        values = batch.column(self.subject.name)
        return [
            only(self.as_stored(batch), ~is_null(values, self.subject) if self._skips_empty else values.is_not_null())
        ]

    def fold(self, state: Sequence[pl.Expr]) -> list[pl.Expr]:
        pick = state[0].last if self._last else state[0].first
        return [pick(ignore_nulls=self._skips_null)]


class Concatenation(Fold):
    def __init__(self, subject: Field, separator: str) -> None:
        super().__init__(subject)
        self.separator = separator

    def states(self, batch: Batch) -> list[pl.Series]:
        return [only(batch.text(self.subject.name), batch.column(self.subject.name).is_not_null())]

    def fold(self, state: Sequence[pl.Expr]) -> list[pl.Expr]:
        # No separator follows the empty texts at the start.
        return [state[0].filter(state[0].str.len_bytes().cum_sum() > 0).str.join(self.separator)]


class DistinctConcatenation(Concatenation):
    """In the order of the values, not of their texts."""

    def states(self, batch: Batch) -> list[pl.Series]:
        return [_lists(batch.column(self.subject.name))]

    def fold(self, state: Sequence[pl.Expr]) -> list[pl.Expr]:
        return [state[0].explode().drop_nulls().unique(maintain_order=True)]

    def result(self, state: Sequence[pl.Series]) -> pl.Series:
        rows = state[0].alias("value").to_frame().with_row_index("group").explode("value").drop_nulls()
        values = rows["value"]
        rows = rows.with_columns(
            identity=stored_key(values, self.subject),
            order=sort_key(values, Field("", self.subject.type)),
            text=convert(values, self.subject, HopType.STRING),
        )
        distinct = rows.unique(["group", "identity"], keep="first").sort("order")
        joined = distinct.group_by("group").agg(pl.col("text").str.join(self.separator))
        return pl.repeat("", len(state[0]), eager=True).scatter(joined["group"], joined["text"])


def integer_total(totals: pl.Series, subject: Field) -> pl.Series:
    narrowed = totals.cast(pl.Int64, strict=False)
    if narrowed.null_count() > totals.null_count():
        raise HopError(f"The sum of '{subject.name}' is outside the range of an Integer")
    return narrowed


def mean(totals: pl.Series, counts: pl.Series, kind: HopType) -> pl.Series:
    if kind is HopType.BIG_NUMBER:
        return big_number.divide(totals, counts.clip(lower_bound=1).cast(pl.String))
    return totals.cast(pl.Float64) / counts.cast(pl.Float64)


def _lists(values: pl.Series) -> pl.Series:
    return values.reshape((len(values), 1)).arr.to_list() if len(values) else pl.Series([], dtype=pl.List(values.dtype))
