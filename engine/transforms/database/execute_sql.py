import re
from collections.abc import Iterator
from dataclasses import replace

from engine.connectors.databases.describing import Database
from engine.connectors.databases.scripts import Script
from engine.definitions.options import FIELD, options, tag
from engine.errors import HopError
from engine.runtime.description import Description, Given
from engine.runtime.transform import RowTransform
from engine.transforms.database.connected import Connected
from engine.transforms.database.script_counts import ScriptCountOptions
from engine.transforms.database.table_use import ANY_TABLE
from engine.values.batch import Batch
from engine.values.convert import convert_value
from engine.values.field import Field, Layout
from engine.values.types import HopType, Row, Value

# SQL Server and MySQL drop it from a literal.
_BACKSLASH_AT_LINE_END = re.compile(r"\\[\r\n]")


@options
class Argument:
    name: str = tag(default="", offers=FIELD)


@options
class ExecuteSqlOptions(ScriptCountOptions):
    sql: str = tag(default="", label="SQL script", language="sql")
    execute_each_row: bool = tag(default=False, label="Execute for each row")
    single_statement: bool = False
    replace_variables: bool = False
    quote_strings: bool = tag("quoteString", default=False)
    bind_parameters: bool = tag("set_params", default=False)
    arguments: list[Argument] = tag("arguments/argument", factory=list, label="Parameters", when="execute_each_row")

    shown_first = ("connection", "sql", "replace_variables", "single_statement", "execute_each_row", "arguments")


class ExecuteSql(Connected[ExecuteSqlOptions], RowTransform[ExecuteSqlOptions]):
    title = "Execute SQL script"
    category = "Scripting"
    side_effect = "runs SQL"
    supports_error_hop = True
    error_code = "ExecSql001"

    @classmethod
    def describe(cls, options: ExecuteSqlOptions, given: Given) -> Description:
        layout = given.input if options.execute_each_row else Layout()
        described = Database(given, options.connection).script(
            options.sql,
            [layout[argument.name] for argument in options.arguments if options.execute_each_row],
            resolves=options.replace_variables,
            single=options.single_statement,
            are_pasted=not options.bind_parameters,
        )
        return replace(described, output=layout.plus(*options.count_fields()))

    def open(self) -> None:
        super().open()
        self._sql = self.resolve(self.options.sql) if self.options.replace_variables else self.options.sql
        if self.options.execute_each_row:
            # A field that is pasted in may name the table.
            tables = ANY_TABLE if self.options.arguments and not self.options.bind_parameters else self._sql
            self.use.reads(tables)
            self.use.writes(tables)
        else:
            # As in Hop, this is done before any transform of the pipeline starts.
            self._lines = Script(self.session, self._sql, single=self.options.single_statement).run()

    def run(self) -> None:
        if self.options.execute_each_row:
            super().run()
            return
        self.emit(Batch.from_rows(self.description().output, [self.options.counts(self._lines)]))

    def prepare(self, layout: Layout) -> None:
        super().prepare(layout)
        declared = self.options
        self._positions = [layout.position(argument.name) for argument in declared.arguments]
        self._fields = [layout[position] for position in self._positions]
        self._script = None
        if declared.bind_parameters or not self._fields:
            self._script = Script(self.session, self._sql, single=declared.single_statement, fields=self._fields)
        else:
            self._pieces = list(self.session.dialect.text.of_scripts.pieces(self._sql))
            if (marks := self._sql.count("?")) > len(self._fields):
                raise HopError(f"The SQL has {marks} ? marks, but only {len(self._fields)} fields are given for them")

    def process_row(self, row: Row) -> list[Row]:
        values = [row[position] for position in self._positions]
        with self.for_one_row():
            if self._script:
                lines = self._script.run(values)
            else:
                lines = Script(self.session, self._filled_in(values), single=self.options.single_statement).run()
        return [(*row, *self.options.counts(lines))]

    def _filled_in(self, values: list[Value]) -> str:
        """Without bound parameters, every `?` takes a field's text, also in a literal or as the name of a table."""
        arguments = iter(zip(values, self._fields, strict=True))
        return "".join(self._piece_with(kind, text, arguments) for kind, text in self._pieces)

    def _piece_with(self, kind: str, piece: str, arguments: Iterator[tuple[Value, Field]]) -> str:
        dialect = self.session.dialect

        def next_text(_: re.Match[str]) -> str:
            value, field = next(arguments)
            text = convert_value(value, field, HopType.STRING) or ""
            if kind == "comment":
                return ""
            if kind == "literal" and "'" in piece[:2]:
                # Text that would end its literal is escaped, but not text that the pipeline has escaped already.
                is_escaped = dialect.text.is_literal(f"'{text}'") and not _BACKSLASH_AT_LINE_END.search(text)
                return text if is_escaped else dialect.escape(text)
            return dialect.literal(text) if self.options.quote_strings and field.type is HopType.STRING else text

        return re.sub(r"\?", next_text, piece)
