from functools import cache

from engine.connectors.databases.describing import Database
from engine.connectors.databases.settings import ConnectionOptions
from engine.definitions.options import FIELD, options, tag
from engine.errors import HopError
from engine.runtime.description import Description, Given
from engine.runtime.transform import BatchTransform
from engine.transforms.database.connected import Connected
from engine.transforms.database.table_use import ANY_TABLE
from engine.values.batch import Batch
from engine.values.field import Field
from engine.values.rowwise import map_rows
from engine.values.types import HopType


@options
class ColumnExistsOptions(ConnectionOptions):
    schema: str = tag("schemaname", default="")
    table: str = tag("tablename", default="", when="not table_in_field")
    table_in_field: bool = tag("istablenameInfield", default=False)
    table_field: str = tag("tablenamefield", default="", label="Table name field", offers=FIELD, when="table_in_field")
    column_field: str = tag("columnnamefield", default="", label="Column name field", offers=FIELD)
    result_field: str = tag("resultfieldname", default="")


class ColumnExists(Connected[ColumnExistsOptions], BatchTransform[ColumnExistsOptions]):
    title = "Column exists"
    category = "Lookup"
    supports_error_hop = True

    @classmethod
    def describe(cls, options: ColumnExistsOptions, given: Given) -> Description:
        layout, database = given.input, Database(given, options.connection)
        names, reads = [layout[options.column_field]], []
        if options.table_in_field:
            names.append(layout[options.table_field])
        else:
            reads.append(database.table(options.schema, options.table))
        answer = Field(given.resolve(options.result_field), HopType.BOOLEAN).made_from(*names)
        return Description(layout.plus(answer), reads=reads)

    def open(self) -> None:
        if not self.options.result_field:
            raise HopError("No result field is set")
        if not self.options.table_in_field and not self.options.table:
            raise HopError("No table name is set")
        super().open()
        self.use.reads(ANY_TABLE if self.options.table_in_field else self.resolve(self.options.table))

    def process(self, batch: Batch) -> Batch:
        declared = self.options
        tables = (
            batch.text(declared.table_field).to_list()
            if declared.table_in_field
            else [self.resolve(declared.table)] * len(batch)
        )
        answers = map_rows(cache(self._exists), [tables, batch.text(declared.column_field).to_list()], HopType.BOOLEAN)
        return batch.extended(self.outgoing, answers)

    def _exists(self, table: str | None, column: str | None) -> bool:
        return bool(
            table and column and self.session.has_column(self.table_from_data(self.options.schema, table).name, column)
        )
