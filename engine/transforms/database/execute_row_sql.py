from engine.connectors.databases.scripts import Script, read_script
from engine.definitions.option_writing import write_number
from engine.definitions.options import FIELD, options, tag
from engine.errors import HopError, RowError, describe
from engine.runtime.description import Description, Given
from engine.runtime.transform import RowTransform
from engine.transforms.database.connected import Committing
from engine.transforms.database.script_counts import ScriptCountOptions
from engine.transforms.database.table_use import ANY_TABLE
from engine.values.convert import convert_value
from engine.values.field import Layout
from engine.values.types import HopType, Row


@options
class ExecuteRowSqlOptions(ScriptCountOptions):
    sql_field: str = tag(default="", label="SQL field name", offers=FIELD)
    commit: str = tag(default="0", write=write_number)
    from_file: bool = tag("sqlFromfile", default=False, label="Read SQL from file")
    single_statement: bool = tag("sendOneStatement", default=False)

    shown_first = ("connection", "sql_field", "from_file", "single_statement", "commit")


class ExecuteRowSql(Committing[ExecuteRowSqlOptions], RowTransform[ExecuteRowSqlOptions]):
    title = "Execute row SQL script"
    category = "Scripting"
    side_effect = "runs SQL"
    error_code = "ExecSqlRow001"

    @classmethod
    def describe(cls, options: ExecuteRowSqlOptions, given: Given) -> Description:
        layout = given.input
        sql = layout[options.sql_field]
        return Description(layout.plus(*options.count_fields()), uses=[sql])

    def open(self) -> None:
        super().open()
        size = self.commit_size_of(self.options.commit)
        self.commit_every(size)
        # With any commit size, a row's statements succeed or fail together.
        self.session.autocommit &= size < 1
        # Hop commits after the first row, and then after every so many.
        self.uncommitted = self.commit_size - 1
        self.use.reads(ANY_TABLE)
        self.use.writes(ANY_TABLE, self.commit_size)

    def prepare(self, layout: Layout) -> None:
        super().prepare(layout)
        self._position, self._field = layout.position(self.options.sql_field), layout[self.options.sql_field]

    def process_row(self, row: Row) -> list[Row]:
        with self.writing(), self.for_one_row():
            sql = convert_value(row[self._position], self._field, HopType.STRING) or ""
            if self.options.from_file:
                sql = self._read(sql)
            lines = Script(self.session, sql, single=self.options.single_statement).run()
        self.uncommitted += 1
        self.commit_if_due()
        return [(*row, *self.options.counts(lines))]

    def _read(self, name: str) -> str:
        try:
            return read_script(self.locate(name))
        except (HopError, OSError) as error:
            raise RowError(describe(error)) from None
