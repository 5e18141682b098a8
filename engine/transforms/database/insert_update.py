from dataclasses import replace

from engine.definitions.options import options, tag
from engine.runtime.description import Description, Given
from engine.transforms.database.keyed_changes import KeyedChanges
from engine.transforms.database.keyed_rows import KeyedOptions, ValueOptions
from engine.transforms.database.row_writer import Decisions, RowWriter
from engine.values.batch import Batch
from engine.values.field import Layout
from engine.values.types import Row


@options
class InsertUpdateOptions(KeyedOptions):
    values: list[ValueOptions] = tag("lookup/value", factory=list, label="Update fields")
    commit: str = tag(default="", label="Commit size")
    only_insert: bool = tag("update_bypassed", default=False, label="Don't perform any updates")


class InsertUpdate(RowWriter[InsertUpdateOptions]):
    title = "Insert / update"
    category = "Output"
    side_effect = "writes to a table"
    error_code = "ISU001"

    @classmethod
    def describe(cls, options: InsertUpdateOptions, given: Given) -> Description:
        return options.description(given, options.values)

    def open(self) -> None:
        super().open()
        self.works_on(self.options.table, self.options.commit)

    def prepare(self, layout: Layout) -> None:
        declared = self.options
        values = [replace(value, update=value.update and not declared.only_insert) for value in declared.values]
        keyed = self._keyed = KeyedChanges(self.table(declared.schema, declared.table), declared, values, layout)
        self.allow_sets(keyed.table, keyed.conditions, [keyed.insert, keyed.update])

    def inputs(self, batch: Batch) -> Batch:
        return batch.select(self._keyed.field_names).settled()

    def decide_all(self, inputs: Batch) -> Decisions | None:
        if not self.are_independent(inputs):
            return None
        found = self._keyed.search.find_all(self.keys(inputs))
        return Decisions([None] * len(inputs), self._keyed.upserts(inputs, found))

    def write_row(self, row: Row) -> None:
        keyed = self._keyed
        stored = self.find(keyed.search, keyed.key_values(row))
        if stored is None:
            self.write(keyed.insert, keyed.insert_values(row))
            self.counters.output += 1
        elif keyed.update and keyed.differs(stored, row):
            self.write(keyed.update, keyed.update_values(row))
            self.counters.updated += 1
