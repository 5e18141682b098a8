from engine.connectors.databases.settings import ConnectionOptions
from engine.definitions.options import FIELD, options, tag
from engine.errors import HopError
from engine.runtime.description import Description, Given
from engine.runtime.transform import BatchTransform
from engine.transforms.database.connected import Connected
from engine.transforms.database.table_use import ANY_TABLE
from engine.values.batch import Batch
from engine.values.field import Field
from engine.values.rowwise import map_distinct
from engine.values.types import HopType


@options
class TableExistsOptions(ConnectionOptions):
    schema: str = tag("schemaname", default="")
    table_field: str = tag("tablenamefield", default="", label="Table name field", offers=FIELD)
    result_field: str = tag("resultfieldname", default="")


class TableExists(Connected[TableExistsOptions], BatchTransform[TableExistsOptions]):
    title = "Table exists"
    category = "Validation"
    supports_error_hop = True

    @classmethod
    def describe(cls, options: TableExistsOptions, given: Given) -> Description:
        layout = given.input
        answer = Field(given.resolve(options.result_field), HopType.BOOLEAN).made_from(layout[options.table_field])
        return Description(layout.plus(answer))

    def open(self) -> None:
        if not self.options.result_field:
            raise HopError("No result field is set")
        super().open()
        self.use.reads(ANY_TABLE)

    def process(self, batch: Batch) -> Batch:
        answers = map_distinct(self._exists, batch.text(self.options.table_field), HopType.STRING, HopType.BOOLEAN)
        return batch.extended(self.outgoing, answers)

    def _exists(self, table: str | None) -> bool:
        return bool(table and self.session.can_read(self.table_from_data(self.options.schema, table).name))
