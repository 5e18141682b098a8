from dataclasses import replace

from engine.definitions.options import options, tag
from engine.errors import HopError
from engine.runtime.description import Description, Given
from engine.transforms.database.keyed_changes import KeyedChanges
from engine.transforms.database.keyed_rows import KeyedOptions, ValueOptions
from engine.transforms.database.row_writer import RowWriter
from engine.values.batch import Batch
from engine.values.field import Field, Layout
from engine.values.types import HopType, Row, Value, column_of


@options
class UpdateOptions(KeyedOptions):
    values: list[ValueOptions] = tag("lookup/value", factory=list, label="Update fields")
    commit: str = tag(default="", label="Commit size")
    skip_lookup: bool = False
    ignore_missing: bool = tag("error_ignored", default=False, label="Ignore lookup failure")
    found_field: str = tag("ignore_flag_field", default="", label="Flag field (key found)")


class UpdateRows(RowWriter[UpdateOptions]):
    title = "Update"
    category = "Output"
    side_effect = "writes to a table"
    error_code = "UPD001"

    @classmethod
    def describe(cls, options: UpdateOptions, given: Given) -> Description:
        described = options.description(given, options.values)
        if not options.found_field:
            return described
        found = Field(options.found_field, HopType.BOOLEAN).made_from(*described.uses)
        return replace(described, output=described.output.plus(found))

    def open(self) -> None:
        super().open()
        self.works_on(self.options.table, self.options.commit)

    def prepare(self, layout: Layout) -> None:
        declared = self.options
        values = [replace(value, update=True) for value in declared.values]
        keyed = self._keyed = KeyedChanges(self.table(declared.schema, declared.table), declared, values, layout)
        if not keyed.update:
            raise HopError("No fields to update are set")
        self._update = keyed.update
        self.allow_sets(keyed.table, keyed.conditions, [keyed.update])

    def inputs(self, batch: Batch) -> Batch:
        return batch.select(self._keyed.field_names).settled()

    def write_row(self, row: Row) -> bool:
        keyed = self._keyed
        if self.options.skip_lookup:
            self.counters.input += 1
        elif (stored := self.find(keyed.search, keyed.key_values(row))) is None:
            if not self.options.ignore_missing:
                raise keyed.not_found(row)
            return False
        elif not keyed.differs(stored, row):
            return True
        self.write(self._update, keyed.update_values(row))
        self.counters.updated += 1
        return True

    def output(self, batch: Batch, results: list[Value]) -> Batch:
        if not self.options.found_field:
            return batch
        return batch.extended(self.outgoing, column_of(results, HopType.BOOLEAN))
