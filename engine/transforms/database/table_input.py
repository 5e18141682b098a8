from collections import deque
from collections.abc import Generator
from contextlib import closing

from engine.connectors.databases.scripts import read_script
from engine.connectors.databases.settings import ConnectionOptions
from engine.connectors.databases.statements import Statement
from engine.definitions.field_options import FieldOptions
from engine.definitions.options import INPUT, options, tag
from engine.errors import HopError
from engine.kernels.spool import Spool
from engine.transforms.database.connected import Connected
from engine.values.batch import Batch
from engine.values.field import Layout
from engine.values.types import HopType


@options
class TableInputOptions(ConnectionOptions):
    sql: str = ""
    sql_file: str = tag("sql_from_file", default="", refers_to=INPUT)
    limit: str = ""
    parameters_from: str = tag("lookup", default="")
    execute_each_row: bool = False
    variables_active: bool = False
    use_named_parameters: bool = False
    specify_fields: bool = False
    validate_specified_fields: bool = False
    fields: list[FieldOptions] = tag("fields/field", factory=list)


class TableInput(Connected[TableInputOptions]):
    title = "Table input"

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
        for declared in self.options.fields:
            if not declared.name:
                continue
            kind = HopType.STRING if declared.type is HopType.NONE else declared.type
            field = declared.to_field().but(name=self.resolve(declared.name), type=kind)
            found = batch.layout[field.name].type
            if self.options.validate_specified_fields and found is not kind:
                raise HopError(f"Field '{field.name}' is specified as {kind.value}, but the query gives {found.value}")
            field = field.but(is_long=batch.layout[field.name].is_long)
            columns.append((field, batch.column_for(field.name, field)))
        return Batch.of(columns)


def _read_to_the_end_first(results: Generator[Batch]) -> Generator[Batch]:
    spool = Spool()
    try:
        with closing(results):
            for batch in results:
                spool.add(batch)
        yield from spool
    finally:
        spool.clear()
