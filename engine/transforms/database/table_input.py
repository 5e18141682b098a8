from collections import deque
from collections.abc import Callable, Generator
from contextlib import closing
from dataclasses import replace

from engine.connectors.databases.describing import Database
from engine.connectors.databases.scripts import read_script
from engine.connectors.databases.settings import ConnectionOptions
from engine.connectors.databases.statements import Statement
from engine.definitions.field_options import FieldOptions
from engine.definitions.options import INPUT, SOURCE, options, tag
from engine.errors import HopError
from engine.kernels.spool import Spool
from engine.runtime.description import Description, Given
from engine.transforms.database.connected import Connected
from engine.values.batch import Batch
from engine.values.field import Field, Layout, OpenLayout
from engine.values.types import HopType

_SOME_VALUE = Field("parameter", HopType.NONE)


@options
class TableInputOptions(ConnectionOptions):
    sql: str = tag(default="", label="SQL", language="sql")
    sql_file: str = tag("sql_from_file", default="", refers_to=INPUT, label="SQL file")
    limit: str = tag(default="", label="Limit size")
    parameters_from: str = tag(
        "lookup", default="", refers_to=SOURCE, hop="parameters", label="Insert data from transform"
    )
    execute_each_row: bool = tag(default=False, label="Execute for each row")
    variables_active: bool = tag(default=False, label="Replace variables in script")
    use_named_parameters: bool = False
    specify_fields: bool = False
    validate_specified_fields: bool = tag(default=False, when="specify_fields")
    fields: list[FieldOptions] = tag(
        "fields/field",
        factory=list,
        when="specify_fields",
        suggest=lambda options, given: _fields_of_query(options, given),
    )

    shown_first = (
        "connection",
        "sql",
        "variables_active",
        "parameters_from",
        "execute_each_row",
        "limit",
        "specify_fields",
        "fields",
    )

    def specified(self, resolve: Callable[[str], str]) -> list[Field]:
        return [
            each.to_field().but(
                name=resolve(each.name), type=HopType.STRING if each.type is HopType.NONE else each.type
            )
            for each in self.fields
            if each.name
        ]


class TableInput(Connected[TableInputOptions]):
    title = "Table input"
    category = "Input"

    @classmethod
    def describe(cls, options: TableInputOptions, given: Given) -> Description:
        described = _query(options, given) if given.reads_sql else Description(OpenLayout())
        if not options.specify_fields:
            return described
        fields = (field.made_from(described.output[field.name]) for field in options.specified(given.resolve))
        return replace(described, output=Layout(fields))

    def open(self) -> None:
        declared = self.options
        sql = read_script(self.locate(declared.sql_file)) if declared.sql_file else declared.sql
        self._limit = self.number(declared.limit, "The row limit", blank=0)
        if declared.specify_fields and not any(field.name for field in declared.fields):
            raise HopError("It is set to specify its output fields, but lists none")
        super().open()
        text = self.session.dialect.text
        sql = text.one_query(self.resolve(sql) if declared.variables_active else sql)
        self._sql, self._names = text.with_marks_for_names(sql) if declared.use_named_parameters else (sql, [])
        self.use.reads(self._sql, per_row=declared.execute_each_row)

    def run(self) -> None:
        if not self.options.execute_each_row:
            self._run_once()
            return
        statement = None
        for batch in self.input:
            parameters = batch.select(self._names) if self._names else batch
            statement = statement or Statement(self.session, self._sql, parameters.layout.fields)
            self._emit(statement.read_for_each(parameters.rows(), self._limit))

    def _run_once(self) -> None:
        """The fields of all incoming rows, end to end, are the parameters."""
        if not self.options.parameters_from and not self.session.dialect.text.count_marks(self._sql):
            # A hop that leads here only says what comes first.
            deque(self.input, maxlen=0)
        incoming = self.input.read_all()
        if self.options.parameters_from and not len(incoming):
            raise HopError(f"No row came from '{self.options.parameters_from}' to give the SQL its parameters")
        layout = Layout(incoming.layout.fields * len(incoming))
        values = [value for row in incoming.rows() for value in row]
        positions = [layout.position(name) for name in self._names] or range(len(layout))
        statement = Statement(self.session, self._sql, [layout[position] for position in positions])
        self._emit(statement.read([values[position] for position in positions], self._limit))

    def _emit(self, results: Generator[Batch]) -> None:
        if self.use.read_blocks_others:
            results = _read_to_the_end_first(results)
        with closing(results):
            for batch in results:
                self.counters.input += len(batch)
                self.emit(self._as_specified(batch) if self.options.specify_fields else batch)

    def _as_specified(self, batch: Batch) -> Batch:
        columns = []
        for field in self.options.specified(self.resolve):
            kind, found = field.type, batch.layout[field.name].type
            if self.options.validate_specified_fields and found is not kind:
                raise HopError(f"Field '{field.name}' is specified as {kind.value}, but the query gives {found.value}")
            field = field.but(is_long=batch.layout[field.name].is_long)
            columns.append((field, batch.column_for(field.name, field)))
        return Batch.of(columns)


def _query(options: TableInputOptions, given: Given) -> Description:
    layout, database = given.input, Database(given, options.connection)
    sql = database.sql_in(options.sql_file) if options.sql_file else options.sql
    sql = given.resolve(sql) if options.variables_active else sql
    sql, names = database.text.with_marks_for_names(sql) if options.use_named_parameters else (sql, [])
    if names:
        # Run once, it also has the fields of later rows, under names with a suffix.
        parameters = [layout[name] if options.execute_each_row or name in layout else _SOME_VALUE for name in names]
    elif not database.text.count_marks(sql):
        parameters = []
    else:
        # Nobody knows which field of an open layout is in which place.
        parameters = [_SOME_VALUE.made_from(*layout)] if isinstance(layout, OpenLayout) else list(layout)
    described = database.query(sql, parameters, resolves=False)
    return replace(described, uses=[each for each in parameters if each != _SOME_VALUE])


def _fields_of_query(options: TableInputOptions, given: Given) -> Layout:
    if not (options.connection and (options.sql.strip() or options.sql_file)):
        raise HopError("Choose a connection and write the query first")
    return _query(options, given).output


def _read_to_the_end_first(results: Generator[Batch]) -> Generator[Batch]:
    spool = Spool()
    try:
        with closing(results):
            for batch in results:
                spool.add(batch)
        yield from spool
    finally:
        spool.clear()
