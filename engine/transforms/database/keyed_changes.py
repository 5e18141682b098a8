"""The statements of Insert / update, Update and Synchronize after merge, which share their options."""

from collections.abc import Sequence
from functools import cached_property

import polars as pl

from engine.connectors.databases.search import Found, Search
from engine.connectors.databases.table import Change, Delete, Insert, Parameter, Table, Update
from engine.errors import HopError, RowError
from engine.transforms.database.keyed_rows import KeyedOptions, ValueOptions, any_differ, picker, rows_that_differ
from engine.values.batch import Batch
from engine.values.convert import convert_value
from engine.values.field import Layout
from engine.values.types import HopType, Row


class KeyedChanges:
    """Its rows have the values of the keys' fields, and then those of the values' fields."""

    def __init__(self, table: Table, declared: KeyedOptions, values: Sequence[ValueOptions], layout: Layout) -> None:
        columns = [value.column.lower() for value in values]
        if twice := next((column for column in columns if columns.count(column) > 1), None):
            raise HopError(f"The column '{twice}' is listed twice")
        self.table = table
        self.field_names = [*declared.key_fields, *(value.field for value in values)]
        self.conditions = [key.to_condition(layout) for key in declared.keys]
        self._key_fields = [layout[name] for name in declared.key_fields]
        self._assignments = [Parameter(value.column, layout[value.field]) for value in values]
        count = len(self._key_fields)
        updated = [position for position, value in enumerate(values) if value.update]
        self._updated = [self._assignments[position] for position in updated]
        self._updated_fields = [assignment.field for assignment in self._updated]
        self._insert_positions = range(count, count + len(values))
        self._compared_positions = [count + position for position in updated]
        self._update_positions = [*self._compared_positions, *range(count)]
        self.key_values = picker(range(count))
        self.insert_values = picker(self._insert_positions)
        self.update_values = picker(self._update_positions)
        self._compared_values = picker(self._compared_positions)
        self.update = Update(table, self._updated, self.conditions) if updated else None

    @cached_property
    def search(self) -> Search:
        return Search(self.table, self.conditions, [each.column for each in self._updated])

    @cached_property
    def insert(self) -> Insert:
        return Insert(self.table, self._assignments)

    @cached_property
    def delete(self) -> Delete:
        return Delete(self.table, conditions=self.conditions)

    def differs(self, stored: Row, row: Row) -> bool:
        """Whether the update would change what the search found."""
        return any_differ(stored, self.search.layout.fields, self._compared_values(row), self._updated_fields)

    def upserts(self, rows: Batch, found: Found) -> list[tuple[Change, Batch, pl.Series]]:
        """The insert and the update, each with its values and the rows that need it."""
        is_found = found.counts > 0
        inserts = (self.insert, rows.select(self._insert_positions), ~is_found)
        if not self.update:
            return [inserts]
        differ = rows_that_differ(found.rows.filter(is_found), rows.select(self._compared_positions).filter(is_found))
        changed = is_found.clone().scatter(is_found.arg_true(), differ)
        return [inserts, (self.update, rows.select(self._update_positions), changed)]

    def not_found(self, row: Row) -> RowError:
        pairs = zip(self.key_values(row), self._key_fields, strict=True)
        shown = ", ".join(f"[{convert_value(value, field, HopType.STRING) or ''}]" for value, field in pairs)
        names = ", ".join(field.name for field in self._key_fields)
        return RowError(f"Entry to update with following key could not be found: {shown}", field=names)
