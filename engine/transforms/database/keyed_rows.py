"""What the transforms that find a table's rows by keys have in common: their options, and comparing values."""

from collections.abc import Callable, Sequence
from operator import itemgetter

import polars as pl

from engine.connectors.databases.describing import Database
from engine.connectors.databases.settings import ConnectionOptions
from engine.connectors.databases.table import EQUAL_OR_BOTH_NULL, Condition
from engine.definitions.options import COLUMN, FIELD, options, tag
from engine.runtime.description import Description, Given
from engine.values.batch import Batch
from engine.values.compare import compare, compare_values
from engine.values.field import Field, Layout
from engine.values.types import Row

_COMPARATORS = ("=", EQUAL_OR_BOTH_NULL, "<>", "<", "<=", ">", ">=", "LIKE", "BETWEEN", "IS NULL", "IS NOT NULL")


@options
class KeyOptions:
    column: str = tag("field", default="", offers=COLUMN, label="Table field")
    condition: str = tag(default="=", label="Comparator", offers=_COMPARATORS)
    field: str = tag("name", default="", offers=FIELD, label="Stream field")
    second_field: str = tag("name2", default="", label="Stream field 2", offers=FIELD)

    @property
    def operator(self) -> str:
        return self.condition.strip().upper() or "="

    @property
    def field_names(self) -> list[str]:
        """One for each `?` in the condition's SQL."""
        if self.operator in ("IS NULL", "IS NOT NULL"):
            return []
        return [self.field, *{"BETWEEN": [self.second_field], EQUAL_OR_BOTH_NULL: [self.field]}.get(self.operator, [])]

    def to_condition(self, layout: Layout) -> Condition:
        return Condition(self.column, self.operator, tuple(layout[name] for name in self.field_names))


@options
class ValueOptions:
    column: str = tag("name", default="", offers=COLUMN, label="Table field")
    renamed: str = tag("rename", default="", label="Stream field", offers=FIELD)
    update: bool = True

    @property
    def field(self) -> str:
        return self.renamed or self.column


@options
class KeyedOptions(ConnectionOptions):
    schema: str = tag("lookup/schema", default="")
    table: str = tag("lookup/table", default="")
    keys: list[KeyOptions] = tag("lookup/key", factory=list, label="Keys to look up")

    @property
    def key_fields(self) -> list[str]:
        return [name for key in self.keys for name in key.field_names]

    def description(self, given: Given, values: Sequence[ValueOptions] = ()) -> Description:
        """Of a transform that passes its rows on, and changes the table's rows that their keys find."""
        layout = given.input
        keys = [layout[name] for name in self.key_fields]
        columns = [(value.column, layout[value.field]) for value in values]
        write = Database(given, self.connection).write(self.schema, self.table, columns)
        return Description(layout, uses=keys, writes=[write])


def picker(positions: Sequence[int]) -> Callable[[Row], Row]:
    """A function that takes the values at these positions from a row."""
    if len(positions) > 1:
        return itemgetter(*positions)
    return itemgetter(slice(positions[0], positions[0] + 1) if positions else slice(0))


def rows_that_differ(left: Batch, right: Batch) -> pl.Series:
    """`any_differ` for each row of two batches. Raises BadRows."""
    differ = pl.repeat(False, len(left), eager=True)
    for (a_field, a), (b_field, b) in zip(left.pairs(), right.pairs(), strict=True):
        if not differ.all():
            differ |= compare(a, a_field, b, b_field) != 0
    return differ


def any_differ(left: Row, left_fields: Sequence[Field], right: Row, right_fields: Sequence[Field]) -> bool:
    """As Hop compares them: each value on the right takes the type of the one on the left."""
    for a, a_field, b, b_field in zip(left, left_fields, right, right_fields, strict=True):
        if (a != b or a_field.type is not b_field.type) and compare_values(a, a_field, b, b_field):
            return True
    return False
