from engine.connectors.databases.table import Delete
from engine.definitions.options import options, tag
from engine.runtime.description import Description, Given
from engine.transforms.database.keyed_rows import KeyedOptions
from engine.transforms.database.row_writer import RowWriter
from engine.values.batch import Batch
from engine.values.field import Layout
from engine.values.types import Row


@options
class DeleteOptions(KeyedOptions):
    commit: str = tag(default="", label="Commit size")


class DeleteRows(RowWriter[DeleteOptions]):
    title = "Delete"
    category = "Output"
    side_effect = "writes to a table"
    error_code = "DEL001"

    @classmethod
    def describe(cls, options: DeleteOptions, given: Given) -> Description:
        return options.description(given)

    def open(self) -> None:
        super().open()
        self.works_on(self.options.table, self.options.commit)

    def prepare(self, layout: Layout) -> None:
        table = self.table(self.options.schema, self.options.table)
        self._delete = Delete(table, conditions=[key.to_condition(layout) for key in self.options.keys])
        self.allow_sets(table, self._delete.conditions, [self._delete])

    def inputs(self, batch: Batch) -> Batch:
        return batch.select(self.options.key_fields).settled()

    def write_row(self, row: Row) -> None:
        self.write(self._delete, row)
        self.counters.updated += 1
