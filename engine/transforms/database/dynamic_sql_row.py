from collections.abc import Iterator

from engine.connectors.databases.describing import Database, joined
from engine.connectors.databases.settings import ConnectionOptions
from engine.connectors.databases.statements import Statement
from engine.definitions.options import FIELD, options, tag
from engine.errors import RowError
from engine.runtime.description import Description, Given
from engine.runtime.transform import RowTransform
from engine.transforms.database.connected import Connected
from engine.transforms.database.row_queries import Matches, RowQueries
from engine.transforms.database.table_use import ANY_TABLE
from engine.values.convert import convert_value
from engine.values.field import Layout
from engine.values.types import HopType, Row


@options
class DynamicSqlRowOptions(ConnectionOptions):
    template: str = tag("sql", default="", label="Template SQL", language="sql")
    sql_field: str = tag("sql_fieldname", default="", label="SQL field name", offers=FIELD)
    row_limit: int = tag("rowlimit", default=0, label="Number of rows to return")
    outer_join: bool = False
    replace_variables: bool = tag("replace_vars", default=False)
    query_only_on_change: bool = False


class DynamicSqlRow(Connected[DynamicSqlRowOptions], RowTransform[DynamicSqlRowOptions]):
    title = "Dynamic SQL row"
    category = "Transform"
    supports_error_hop = True
    error_code = "DynamicSQLRow001"

    @classmethod
    def describe(cls, options: DynamicSqlRowOptions, given: Given) -> Description:
        """The template stands for the queries that come with the rows."""
        layout, database = given.input, Database(given, options.connection)
        sql = layout[options.sql_field]
        return joined(layout, database.query(options.template, resolves=options.replace_variables), sql)

    def open(self) -> None:
        super().open()
        self.use.reads(ANY_TABLE)

    def output_layout(self, layout: Layout) -> Layout:
        """The database tells it, on the run's own connection."""
        declared = self.options
        self._position, self._field = layout.position(declared.sql_field), layout[declared.sql_field]
        self._template = self._statement(declared.template).describe()
        self._no_match = [(None,) * len(self._template)] if declared.outer_join else []
        self._queries = RowQueries(
            declared.row_limit, 1 if declared.query_only_on_change else -1, remembers_misses=True
        )
        return layout.plus(*self._template)

    def process_row(self, row: Row) -> Iterator[Row]:
        self.counters.input += 1
        sql = convert_value(row[self._position], self._field, HopType.STRING) or ""
        matches = self._queries.remembered(sql, lambda: self._fetch(sql))
        return (row + match for match in (matches.rows if matches.height else self._no_match))

    def _fetch(self, sql: str) -> Matches:
        with self.for_one_row():
            if not sql.strip():
                raise RowError(f"The field '{self._field.name}' holds no SQL")
            statement = self._statement(sql)
            matches = self._queries.run(statement)
            if matches.height and [field.type for field in statement.layout] != [
                field.type for field in self._template
            ]:
                raise RowError(f"The query gives ({statement.layout}), but the template gives ({self._template})")
        self.counters.input += matches.height
        return matches

    def _statement(self, sql: str) -> Statement:
        resolved = self.resolve(sql) if self.options.replace_variables else sql
        return Statement(self.session, self.session.dialect.text.one_query(resolved))
