from engine.connectors.databases.access import connect
from engine.connectors.databases.describing import Database
from engine.connectors.databases.settings import ConnectionOptions
from engine.definitions.options import options, tag
from engine.runtime.action import Action
from engine.runtime.description import Description, Given
from engine.runtime.result import Result


@options
class TableOptions(ConnectionOptions):
    schema: str = tag("schemaname", default="")
    table: str = tag("tablename", default="")


class TableExists(Action[TableOptions]):
    title = "Table exists"
    category = "Conditions"
    only_asks = True

    @classmethod
    def describe(cls, options: TableOptions, given: Given) -> Description:
        return Description(reads=[Database(given, options.connection).table(options.schema, options.table)])

    def execute(self, result: Result) -> bool:
        schema, table = self.resolve(self.options.schema), self.resolve(self.options.table)
        with connect(self, self.options.connection) as session:
            return session.can_read(session.dialect.table(schema, table))
