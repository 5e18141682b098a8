from collections.abc import Sequence
from enum import Enum

import polars as pl

from engine.definitions.options import FIELD, MASK, is_yes, options, tag
from engine.definitions.variables import Variables
from engine.errors import HopError, WrongType
from engine.kernels import folds
from engine.kernels.aggregates import ALL_NULLS_ARE_ZERO, MIN_NULL_IS_VALUED, GroupField, nulls_as_zero
from engine.kernels.group_table import GroupTable
from engine.kernels.neighbours import Neighbours
from engine.kernels.ordering import Ordering
from engine.kernels.plain_text import plain_text
from engine.runtime.description import Description, Given
from engine.runtime.transform import BatchTransform
from engine.values.batch import Batch
from engine.values.convert import convert
from engine.values.field import Field, Layout
from engine.values.rowwise import only
from engine.values.sizes import VALUE_BYTES
from engine.values.types import HopType


class Function(Enum):
    NONE = "-"
    SUM = "SUM"
    AVERAGE = "AVERAGE"
    MIN = "MIN"
    MAX = "MAX"
    COUNT_ALL = "COUNT_ALL"
    CONCAT_COMMA = "CONCAT_COMMA"

    @classmethod
    def _missing_(cls, value: object) -> "Function":
        return cls.__members__.get(str(value).removeprefix("TYPE_AGGR_"), cls.NONE)


_NUMERIC = (HopType.INTEGER, HopType.NUMBER, HopType.BIG_NUMBER)
# Any type can hold the others.
_HELD_BY = {
    Function.SUM: (*_NUMERIC, HopType.STRING),
    Function.AVERAGE: _NUMERIC,
    Function.CONCAT_COMMA: (HopType.STRING,),
}


@options
class Target:
    source: str = tag("field_name", default="", label="Value fieldname", offers=FIELD)
    key: str = tag("key_value", default="", label="Key value")
    name: str = tag("target_name", default="", label="Target fieldname")
    type: HopType = tag("target_type", default=HopType.NONE)
    length: int = tag("target_length", default=-1)
    precision: int = tag("target_precision", default=-1)
    # Hop uses it only to read dates, and ignores a target's symbols and null text.
    format: str = tag("target_format", default="", refers_to=MASK)
    function: Function = tag("target_aggregation_type", default=Function.NONE, label="Aggregation")

    shown_first = ("name", "source", "key", "type", "function")

    def field_in(self, layout: Layout) -> Field:
        source = layout[self.source]
        kind = source.type if self.type is HopType.NONE else self.type
        if kind not in (*_HELD_BY.get(self.function, HopType), HopType.NONE):
            raise WrongType(f"The {kind.value} field '{self.name}' cannot hold the aggregate {self.function.value}")
        return Field(self.name, kind, self.length, self.precision, is_long=source.is_long).made_from(source)


@options
class DenormaliserOptions:
    key_field: str = tag(default="", offers=FIELD)
    group: list[GroupField] = tag("group/field", factory=list, label="The fields that make up the grouping")
    targets: list[Target] = tag("fields/field", factory=list, label="Target fields")


class Denormaliser(BatchTransform[DenormaliserOptions]):
    """Makes one row of each run of neighbouring rows, with a field for each key."""

    title = "Row denormaliser"
    category = "Transform"

    @classmethod
    def describe(cls, options: DenormaliserOptions, given: Given) -> Description:
        layout = given.input
        key = layout.position(options.key_field)
        sources = {layout.position(target.source) for target in options.targets}
        if key in sources:
            raise HopError(f"'{options.key_field}' cannot be both the key field and a value field")
        uses = [layout[key], *(layout[field.name] for field in options.group)]
        kept = [field for position, field in enumerate(layout) if position not in {key, *sources}]
        return Description(Layout([*kept, *(target.field_in(layout) for target in options.targets)]), uses=uses)

    def prepare(self, layout: Layout) -> None:
        chosen = self.options
        kept = self.outgoing.fields[: len(self.outgoing) - len(chosen.targets)]
        self._neighbours = Neighbours(Ordering.of(layout, [field.name for field in chosen.group]))
        pivots = [_Pivot(target, layout, chosen.key_field, self.variables) for target in chosen.targets]
        last_values = [folds.Edge(field, last=True, skips_null=False) for field in kept]
        self._table = GroupTable([*last_values, *pivots])

    def growth(self, batch: Batch) -> float:
        """Told as an eighth, since every target costs a millisecond for each batch, however small that is."""
        return VALUE_BYTES * len(self.options.targets) / 8

    def process(self, batch: Batch) -> Batch:
        groups, _ = self._neighbours.place(batch)
        key = self.options.key_field
        keys = plain_text(batch.column(key), batch.layout[key])
        self._table.add(groups.to_frame("group"), batch.replace(key, only(keys, keys != ""), Field(key)))
        return Batch.from_columns(self.outgoing, self._table.pop(keep_last=True))

    def finish(self) -> None:
        if self.counters.read:
            self.emit(Batch.from_columns(self.outgoing, self._table.pop()))


class _Pivot(folds.Fold):
    """A target field: another fold, over just the rows with the target's key. Its first column marks those."""

    def __init__(self, target: Target, layout: Layout, key_field: str, variables: Variables) -> None:
        self.field, source = target.field_in(layout), layout[target.source].but(read_as=None)
        if self.field.type.is_temporal and source.type is HopType.STRING and target.format:
            source = source.but(mask=target.format)
        super().__init__(source)
        self._function, self._key_field, self._key = target.function, key_field, variables.resolve(target.key)
        self._null_is_zero = is_yes(variables.get(ALL_NULLS_ARE_ZERO, ""))
        self._inner = self._inner_fold(null_is_least=is_yes(variables.get(MIN_NULL_IS_VALUED, "")))

    def states(self, batch: Batch) -> list[pl.Series]:
        chosen = (batch.column(self._key_field) == self._key).fill_null(False)
        values, wanted = only(batch.carried(self.subject.name), chosen), self._inner.subject
        if wanted is not self.subject:
            values = convert(values, self.subject, wanted.type)
        if self._function is Function.CONCAT_COMMA:
            return [chosen, values]
        return [chosen, *self._inner.states(Batch.of([(wanted, values)]))]

    def fold(self, state: Sequence[pl.Expr]) -> list[pl.Expr]:
        chosen, *inner = state
        if self._function is Function.CONCAT_COMMA:
            # Nulls at the start are skipped, and later ones spelled out.
            listed = inner[0].fill_null("null").filter(chosen & (inner[0].cum_count() > 0)).str.join(",")
            return [chosen.any(), pl.when(inner[0].count() > 0).then(listed)]
        return [chosen.any(), *self._inner.fold([column.filter(chosen) for column in inner])]

    def settle(self, folded: list[pl.Series]) -> list[pl.Series]:
        return [folded[0], *self._inner.settle(folded[1:])]

    def result(self, state: Sequence[pl.Series]) -> pl.Series:
        values = self._inner.result(state[1:])
        if isinstance(self._inner, folds.Concatenation):
            values = only(values, values != "")
        field = Field(self.field.name, HopType.INTEGER) if self._function is Function.COUNT_ALL else self._inner.subject
        values = convert(values, field, self.field.type)
        return nulls_as_zero(values, self.field.type) if self._null_is_zero else values

    def _inner_fold(self, *, null_is_least: bool) -> folds.Fold:
        function, kind = self._function, self.field.type
        converted = Field(self.field.name, kind, is_long=self.field.is_long)
        if function in (Function.MIN, Function.MAX):
            # As in Hop, values are compared before they are converted.
            is_min = function is Function.MIN
            return folds.Extreme(self.subject, greatest=not is_min, null_counts=is_min and null_is_least)
        if function is Function.COUNT_ALL:
            return folds.CountRows(self.subject)
        if function in (Function.NONE, Function.CONCAT_COMMA):
            return folds.Edge(converted, last=True, skips_null=False)
        if kind is HopType.STRING:
            return folds.Concatenation(converted, "")
        return folds.Sum(converted) if function is Function.SUM else folds.Average(converted)
