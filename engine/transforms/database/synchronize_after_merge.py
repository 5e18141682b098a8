from dataclasses import replace

from engine.definitions.options import FIELD, options, tag
from engine.errors import HopError
from engine.runtime.description import Description, Given
from engine.transforms.database.keyed_changes import KeyedChanges
from engine.transforms.database.keyed_rows import KeyedOptions, ValueOptions
from engine.transforms.database.row_writer import RowWriter
from engine.transforms.database.table_use import ANY_TABLE
from engine.values.batch import Batch
from engine.values.field import Field, Layout
from engine.values.types import HopType, Row, repeated


@options
class SynchronizeOptions(KeyedOptions):
    values: list[ValueOptions] = tag("lookup/value", factory=list, label="Update fields")
    commit: str = tag(default="100", label="Commit size")
    tablename_in_field: bool = False
    tablename_field: str = tag(default="", offers=FIELD, when="tablename_in_field")
    operation_field: str = tag("operation_order_field", default="", offers=FIELD)
    order_insert: str = tag(default="", label="Insert when value equal")
    order_update: str = tag(default="", label="Update when value equal")
    order_delete: str = tag(default="", label="Delete when value equal")
    perform_lookup: bool = False


class SynchronizeAfterMerge(RowWriter[SynchronizeOptions]):
    title = "Synchronize after merge"
    category = "Output"
    side_effect = "writes to a table"
    error_code = "SUYNC001"

    @classmethod
    def describe(cls, options: SynchronizeOptions, given: Given) -> Description:
        described, layout = options.description(given, options.values), given.input
        uses = [*described.uses, layout[options.operation_field]]
        if options.tablename_in_field:
            # Only the rows tell which tables are written.
            values = (layout[value.field] for value in options.values)
            return Description(layout, uses=[*uses, layout[options.tablename_field], *values])
        return replace(described, uses=uses)

    def open(self) -> None:
        super().open()
        declared = self.options
        self.works_on(ANY_TABLE if declared.tablename_in_field else declared.table, declared.commit)
        self._words = list(map(self.resolve, (declared.order_insert, declared.order_update, declared.order_delete)))
        self._tables: dict[str, KeyedChanges] = {}

    def prepare(self, layout: Layout) -> None:
        self._layout = layout
        if not self.options.tablename_in_field:
            keyed = self._changes_for(self.resolve(self.options.table))
            insert = keyed.insert if self.options.values else None
            self.allow_sets(keyed.table, keyed.conditions, [insert, keyed.update, keyed.delete])

    def inputs(self, batch: Batch) -> Batch:
        declared = self.options
        if declared.tablename_in_field:
            tables = batch.text(declared.tablename_field).fill_null("")
        else:
            tables = repeated(self.resolve(declared.table), HopType.STRING, len(batch))
        values = batch.select([*declared.key_fields, *(value.field for value in declared.values)]).settled()
        return values.append((Field("table"), tables), (Field("operation"), batch.text(declared.operation_field)))

    def write_row(self, row: Row) -> None:
        table, operation = row[-2:]
        if operation is None:
            raise HopError(f"The operation field '{self.options.operation_field}' is empty")
        keyed = self._changes_for(table)
        inserts, updates, deletes = self._words
        if operation == inserts:
            self.write(keyed.insert, keyed.insert_values(row))
            self.counters.output += 1
            return
        stored = None
        if self.options.perform_lookup and (stored := self.find(keyed.search, keyed.key_values(row))) is None:
            raise keyed.not_found(row)
        if operation == updates:
            if keyed.update and (stored is None or keyed.differs(stored, row)):
                self.write(keyed.update, keyed.update_values(row))
                self.counters.updated += 1
        elif operation == deletes:
            self.write(keyed.delete, keyed.key_values(row))
            self.counters.updated += 1

    def _changes_for(self, name: str) -> KeyedChanges:
        if name not in self._tables:
            table = self.table_from_data(self.options.schema, name)
            self._tables[name] = KeyedChanges(table, self.options, self.options.values, self._layout)
        return self._tables[name]
