from engine.actions.database.table_exists import TableOptions
from engine.connectors.databases.access import connect
from engine.connectors.databases.describing import Database
from engine.definitions.options import options, tag
from engine.errors import HopError
from engine.runtime.action import Action
from engine.runtime.description import Description, Given
from engine.runtime.result import Result


@options
class NamedColumn:
    name: str = ""


@options
class ColumnsExistOptions(TableOptions):
    columns: list[NamedColumn] = tag("fields/field", factory=list)


class ColumnsExist(Action[ColumnsExistOptions]):
    title = "Columns exist in a table"
    category = "Conditions"
    only_asks = True

    @classmethod
    def describe(cls, options: ColumnsExistOptions, given: Given) -> Description:
        return Description(reads=[Database(given, options.connection).table(options.schema, options.table)])

    def execute(self, result: Result) -> bool:
        names = [self.resolve(column.name) for column in self.options.columns]
        with connect(self, self.options.connection) as session:
            table = session.dialect.table(self.resolve(self.options.schema), self.resolve(self.options.table))
            if not session.can_read(table):
                raise HopError(f"The table {table} does not exist")
            missing = [name for name in names if not session.has_column(table, name)]
        result.lines.written = len(names) - len(missing)
        if missing:
            raise HopError(f"The table {table} lacks the columns: {', '.join(missing)}")
        return True
