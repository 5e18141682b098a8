import polars as pl

from engine.connectors.databases.describing import Database
from engine.connectors.databases.search import Found, Search
from engine.connectors.databases.table import Condition, Table
from engine.definitions.options import COLUMN, options, tag
from engine.errors import BadRows, HopError, RowError
from engine.runtime.description import Description, Given
from engine.transforms.database.keyed_rows import KeyedOptions
from engine.transforms.database.looking_up import LookingUp
from engine.values.batch import Batch
from engine.values.convert import convert_value
from engine.values.field import Field, Layout, Trim
from engine.values.text import trim
from engine.values.types import HopType, repeated


@options
class ReturnedValue:
    column: str = tag("name", default="", offers=COLUMN, label="Table field")
    rename: str = tag(default="", label="New name")
    default: str = ""
    type: HopType = tag(default=HopType.NONE, new=HopType.STRING)
    trim: Trim = tag("trim_type", default=Trim.NONE)

    shown_first = ("column", "rename", "default", "type")

    def field_for(self, stored: Field) -> Field:
        field = stored if self.type is HopType.NONE else Field("", self.type).made_from(stored)
        return field.but(name=self.rename or self.column, is_long=stored.is_long)


@options
class DatabaseLookupOptions(KeyedOptions):
    values: list[ReturnedValue] = tag(
        "lookup/value",
        factory=list,
        label="Values to return",
        suggest=lambda options, given: Database(given, options.connection).all_columns(options.schema, options.table),
    )
    order_by: str = tag("lookup/orderby", default="", language="sql")
    fail_on_multiple: bool = tag("lookup/fail_on_multiple", default=False, label="Fail on multiple results")
    drop_missing: bool = tag(
        "lookup/eat_row_on_failure", default=False, label="Do not pass the row if the lookup fails"
    )
    cache: bool = tag(default=False, label="Enable cache")
    cache_size: int = tag(default=0, when="cache")
    cache_load_all: bool = tag(default=False, label="Load all data from table", when="cache")

    shown_first = ("connection", "schema", "table", "keys", "values", "fail_on_multiple", "drop_missing")


class DatabaseLookup(LookingUp[DatabaseLookupOptions]):
    title = "Database lookup"
    category = "Lookup"
    supports_error_hop = True
    error_code = "DBLOOKUPD001"

    @classmethod
    def describe(cls, options: DatabaseLookupOptions, given: Given) -> Description:
        layout, database = given.input, Database(given, options.connection)
        keys = [layout[name] for name in options.key_fields]
        stored = database.columns(options.schema, options.table, [value.column for value in options.values])
        output = layout.plus(*map(ReturnedValue.field_for, options.values, stored))
        return Description(output, uses=keys, reads=[database.table(options.schema, options.table)])

    def open(self) -> None:
        super().open()
        declared = self.options
        size = max(declared.cache_size, 0) if declared.cache else -1
        self.looks_in(
            declared.schema, declared.table, cache_size=size, loads_all=declared.cache and declared.cache_load_all
        )

    def prepare(self, layout: Layout) -> None:
        declared = self.options
        conditions = [key.to_condition(layout) for key in declared.keys]
        self.start_search(lambda: self._new_search(conditions))
        self._fields = list(map(ReturnedValue.field_for, declared.values, self._search.layout))
        self._defaults = [
            convert_value(value.default or None, Field(field.name), field.type)
            for value, field in zip(declared.values, self._fields, strict=True)
        ]

    def process(self, batch: Batch) -> Batch:
        with self.coded_errors():
            wanted = zip(self.options.key_fields, self._search.parameters, strict=True)
            keys = Batch.of(((field, batch.column_for(name, field)) for name, (_, field) in wanted), len(batch))
            found = self.find_all(keys)
            missing = found.counts == 0
            _refuse(found.counts > 1, RowError("Only 1 row was expected as a result of a lookup, but it found more"))
            if self.has_error_hop and not self.options.drop_missing:
                _refuse(missing, RowError("No lookup found", code="DBL001"))
            output = batch.append(*((field, self._returned(n, found)) for n, field in enumerate(self._fields)))
        if not self.options.cache:
            self.counters.input += int((~missing).sum())
        return output.filter(~missing) if self.options.drop_missing else output

    def _new_search(self, conditions: list[Condition]) -> Search:
        declared = self.options
        table = self.table(declared.schema, declared.table)
        columns = table.layout()
        return Search(
            table,
            [self._in_column_type(condition, table, columns) for condition in conditions],
            [value.column for value in declared.values],
            declared.order_by,
            most=1 + declared.fail_on_multiple,
            renames=[value.rename for value in declared.values],
        )

    def _returned(self, position: int, found: Found) -> pl.Series:
        kind, default = self._fields[position].type, self._defaults[position]
        column = found.rows.column_for(position, self._fields[position])
        if kind is HopType.STRING:
            column = trim(column, self.options.values[position].trim)
        if default is None:
            return column
        return column.zip_with(found.counts > 0, repeated(default, kind, len(column)).cast(column.dtype))

    def _in_column_type(self, condition: Condition, table: Table, columns: Layout) -> Condition:
        name = condition.column.strip(self.session.dialect.quote_sign)
        if name not in columns:
            raise HopError(f"{table.name} has no column '{name}'. It has: {', '.join(columns.names)}")
        kind = columns[name].type
        fields = (
            field.but(type=kind, trim=Trim.NONE, padded=False, read_as=None).but(
                is_long=field.is_long or (columns[name].is_long and field.type is HopType.BIG_NUMBER)
            )
            for field in condition.fields
        )
        return Condition(condition.column, condition.operator, tuple(fields))


def _refuse(rows: pl.Series, error: RowError) -> None:
    if rows.any():
        raise BadRows(dict.fromkeys(rows.arg_true(), error))
