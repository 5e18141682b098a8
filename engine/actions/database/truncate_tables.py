from engine.connectors.databases.access import connect
from engine.connectors.databases.describing import Database
from engine.connectors.databases.settings import ConnectionOptions
from engine.definitions.options import options, tag
from engine.runtime.action import Action
from engine.runtime.description import Description, Given
from engine.runtime.result import Result


@options
class TruncatedTable:
    name: str = ""
    schema: str = tag("schemaname", default="")


@options
class TruncateTablesOptions(ConnectionOptions):
    from_result_rows: bool = tag("arg_from_previous", default=False, label="Previous results to args")
    tables: list[TruncatedTable] = tag("fields/field", factory=list)


class TruncateTables(Action[TruncateTablesOptions]):
    title = "Truncate tables"
    category = "Utility"

    @classmethod
    def describe(cls, options: TruncateTablesOptions, given: Given) -> Description:
        database, tables = Database(given, options.connection), [] if options.from_result_rows else options.tables
        return Description(writes=[database.write(table.schema, table.name) for table in tables if table.name])

    def execute(self, result: Result) -> bool:
        tables = [(self.resolve(table.schema), self.resolve(table.name)) for table in self.options.tables]
        if self.options.from_result_rows:
            tables = [
                ((row.text(1).item() or "") if len(row.layout) > 1 else "", row.text(0).item())
                for row in result.each_row()
            ]
            if not tables:
                return True
        result.lines.deleted = 0
        with connect(self, self.options.connection) as session:
            for schema, name in tables:
                if not name:
                    self.log.error("A table without a name was passed over")
                    continue
                session.truncate(session.dialect.table(schema, name))
                result.lines.deleted += 1
        return True
