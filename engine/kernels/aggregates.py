"""The aggregates of Group by and Memory group by: their options, and the fold that computes each."""

from collections.abc import Callable
from decimal import Decimal
from enum import Enum
from functools import cached_property

import polars as pl

from engine.definitions.options import COLUMN, FIELD, is_yes, options, tag
from engine.definitions.variables import Variables
from engine.errors import HopError
from engine.kernels import folds
from engine.values.field import Field, Layout
from engine.values.number_mask import default_mask
from engine.values.types import HopType, column_of

ALL_NULLS_ARE_ZERO = "HOP_AGGREGATION_ALL_NULLS_ARE_ZERO"
MIN_NULL_IS_VALUED = "HOP_AGGREGATION_MIN_NULL_IS_VALUED"


class Function(Enum):
    SUM = "SUM"
    AVERAGE = "AVERAGE"
    MEDIAN = "MEDIAN"
    PERCENTILE = "PERCENTILE"
    PERCENTILE_NEAREST_RANK = "PERCENTILE_NEAREST_RANK"
    MIN = "MIN"
    MAX = "MAX"
    COUNT_ALL = "COUNT_ALL"
    COUNT_ANY = "COUNT_ANY"
    COUNT_DISTINCT = "COUNT_DISTINCT"
    FIRST = "FIRST"
    LAST = "LAST"
    FIRST_INCL_NULL = "FIRST_INCL_NULL"
    LAST_INCL_NULL = "LAST_INCL_NULL"
    STD_DEV = "STD_DEV"
    STD_DEV_SAMPLE = "STD_DEV_SAMPLE"
    CONCAT_COMMA = "CONCAT_COMMA"
    CONCAT_STRING = "CONCAT_STRING"
    CONCAT_STRING_CRLF = "CONCAT_STRING_CRLF"
    CONCAT_DISTINCT = "CONCAT_DISTINCT"
    CUM_SUM = "CUM_SUM"
    CUM_AVG = "CUM_AVG"
    MOVING_AVG = "MOVING_AVG"

    @property
    def counts(self) -> bool:
        return self.name.startswith("COUNT")

    @property
    def concatenates(self) -> bool:
        return self.name.startswith("CONCAT")

    @property
    def picks_a_value(self) -> bool:
        return self.name.startswith(("FIRST", "LAST", "MIN", "MAX"))

    @property
    def is_running(self) -> bool:
        return self in (Function.CUM_SUM, Function.CUM_AVG, Function.MOVING_AVG)


_ZEROS = {HopType.INTEGER: 0, HopType.NUMBER: 0.0, HopType.BIG_NUMBER: Decimal(0), HopType.STRING: ""}


@options
class GroupField:
    name: str = tag(default="", offers=FIELD)


@options
class Aggregate:
    name: str = tag("aggregate", default="", offers=COLUMN)
    subject: str = tag(default="", offers=FIELD)
    function: Function | None = tag("type", default=None, label="Type", new=Function.SUM)
    argument: str = tag("valuefield", default="", label="Value")


@options
class GroupingOptions:
    group: list[GroupField] = tag("group/field", factory=list, label="The fields that make up the group")
    aggregates: list[Aggregate] = tag("fields/field", factory=list)
    give_back_row: bool = tag(default=False, label="Always give back a result row")

    def completed(self, layout: Layout) -> Layout:
        """With every field that these options name, for an input that sent no row and could not tell its layout."""
        names = [*(field.name for field in self.group), *(each.subject for each in self.aggregates)]
        return layout.plus(*map(Field, names))


class Aggregation:
    """One aggregate over a known input. Hop's two transforms differ a little over empty text and empty groups."""

    def __init__(
        self, declared: Aggregate, layout: Layout, variables: Variables, *, in_memory: bool, converts: bool
    ) -> None:
        """Unless it `converts`, a lazily read value that is only picked keeps its text."""
        if declared.function is None:
            raise HopError(f"The aggregate '{declared.name}' has no type")
        self.name, self.function = declared.name, declared.function
        self._declared, self._variables, self._in_memory = declared, variables, in_memory
        needs_no_subject = self.function is Function.COUNT_ANY and declared.subject not in layout
        self.subject = Field("") if needs_no_subject else layout[declared.subject]
        self._null_is_zero = is_yes(variables.get(ALL_NULLS_ARE_ZERO, ""))
        self._null_is_least = is_yes(variables.get(MIN_NULL_IS_VALUED, ""))
        if converts or self._null_is_zero or not self.function.picks_a_value:
            self.subject = self.subject.but(read_as=None)

    @cached_property
    def argument(self) -> str:
        return self._variables.resolve(self._declared.argument)

    @property
    def type(self) -> HopType:
        function, kind = self.function, self.subject.type
        if function.counts:
            return HopType.INTEGER
        if function.concatenates:
            return HopType.STRING
        totals = function in (Function.SUM, Function.AVERAGE, Function.CUM_SUM, Function.CUM_AVG)
        return (
            kind if function.picks_a_value or (totals and (kind.is_numeric or kind is HopType.NONE)) else HopType.NUMBER
        )

    def without_nulls_if_asked(self, results: pl.Series) -> pl.Series:
        return nulls_as_zero(results, self.type) if self._null_is_zero else results

    @cached_property
    def fold(self) -> folds.Fold | None:
        subject, kind, in_memory = self.subject, Function, self._in_memory
        makers: dict[Function, Callable[[], folds.Fold]] = {
            kind.SUM: lambda: folds.Sum(subject),
            kind.AVERAGE: lambda: folds.Average(subject),
            kind.MEDIAN: lambda: folds.Percentile(subject, 50),
            kind.PERCENTILE: lambda: folds.Percentile(subject, self._percent()),
            kind.PERCENTILE_NEAREST_RANK: lambda: folds.Percentile(subject, self._percent(), nearest_rank=True),
            kind.MIN: lambda: folds.Extreme(
                subject, greatest=False, null_counts=self._null_is_least, empty_counts=not in_memory
            ),
            kind.MAX: lambda: folds.Extreme(subject, greatest=True),
            kind.COUNT_ALL: lambda: folds.CountValues(subject),
            kind.COUNT_ANY: lambda: folds.CountRows(subject),
            kind.COUNT_DISTINCT: lambda: folds.CountDistinct(subject, zero_is_null=not in_memory),
            kind.FIRST: lambda: folds.Edge(subject, last=False, skips_null=True, skips_empty=in_memory),
            kind.LAST: lambda: folds.Edge(subject, last=True, skips_null=True, skips_empty=in_memory),
            kind.FIRST_INCL_NULL: lambda: folds.Edge(subject, last=False, skips_null=False),
            kind.LAST_INCL_NULL: lambda: folds.Edge(subject, last=True, skips_null=False),
            kind.STD_DEV: lambda: folds.Deviation(subject, of_sample=False),
            kind.STD_DEV_SAMPLE: lambda: folds.Deviation(subject, of_sample=True),
            kind.CONCAT_COMMA: lambda: folds.Concatenation(subject, ", "),
            kind.CONCAT_STRING: lambda: folds.Concatenation(subject, self.argument),
            kind.CONCAT_STRING_CRLF: lambda: folds.Concatenation(subject, "\n"),
            kind.CONCAT_DISTINCT: lambda: folds.DistinctConcatenation(subject, self.argument),
        }
        return None if self.function.is_running else makers[self.function]()

    def _percent(self) -> float:
        try:
            if 0 < (percent := float(self.argument)) <= 100:
                return percent
        except ValueError:
            pass
        raise HopError(f"The percentile of '{self.name}' should be above 0 and at most 100, not '{self.argument}'")


def inherited_mask(subject: Field, kind: HopType) -> str | None:
    """The subject's mask. Hop gives numeric fields their default mask outright, so a result of another type gets it."""
    if subject.mask is not None or subject.type is kind:
        return subject.mask
    return default_mask(subject.type) or None


def nulls_as_zero(column: pl.Series, kind: HopType) -> pl.Series:
    return column.fill_null(column_of([_ZEROS[kind]], kind).item()) if kind in _ZEROS else column
