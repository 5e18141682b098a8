import polars as pl

from engine.connectors.databases.access import dialect_of, start_session
from engine.connectors.databases.describing import Database
from engine.connectors.databases.settings import ConnectionOptions
from engine.definitions.options import COLUMN, FIELD, options, tag
from engine.errors import HopError
from engine.runtime.description import Description, Given
from engine.runtime.transform import BatchTransform
from engine.transforms.database.connected import ONLY_AT_THE_END, Connected
from engine.transforms.database.table_use import TableUse
from engine.values.batch import Batch
from engine.values.convert import convert
from engine.values.field import Field
from engine.values.long_numbers import spelled
from engine.values.types import HopType

_DATE_MASKS = {"DATE": "yyyy/MM/dd", "DATETIME": "yyyy/MM/dd HH:mm:ss.SSS"}


@options
class LoadedColumn:
    # Hop has these two tags the wrong way round.
    column: str = tag("stream_name", default="", offers=COLUMN)
    field: str = tag("field_name", default="", offers=FIELD)
    date_mask: str = ""


@options
class BulkLoaderOptions(ConnectionOptions):
    schema: str = tag(default="", label="Target schema")
    table: str = tag(default="", label="Target table")
    database: str = tag("db_override", "dbNameOverride", default="", label="DB name override")
    load_action: str = ""
    columns: list[LoadedColumn] = tag("mapping", factory=list, label="Fields to load")


class PostgreSQLBulkLoader(Connected[BulkLoaderOptions], BatchTransform[BulkLoaderOptions]):
    """All rows are committed together at the end. The server reads each value's text as its column's type."""

    title = "PostgreSQL Bulk Loader"
    category = "Bulk loading"
    side_effect = "writes to a table"

    @classmethod
    def describe(cls, options: BulkLoaderOptions, given: Given) -> Description:
        layout, schema = given.input, options.schema
        if given.text(options.database).strip():
            schema = f"{options.database}.{schema or 'public'}"
        columns = [(each.column, layout[each.field]) for each in options.columns]
        return Description(layout, writes=[Database(given, options.connection).write(schema, options.table, columns)])

    def open(self) -> None:
        declared = self.options
        dialect = dialect_of(self, declared.connection)
        if dialect.driver_module != "psycopg":
            raise HopError(f"Database connection '{dialect.settings.name}' is not to PostgreSQL")
        if not declared.columns:
            raise HopError("No fields are set to be loaded")
        dialect.address.database = self.resolve(declared.database).strip() or dialect.address.database
        self.session = start_session(self, dialect)
        self.use = TableUse(self, self.session)
        self.session.autocommit = False
        self._truncates = self.resolve(declared.load_action).upper() == "TRUNCATE"
        self.use.writes(self.resolve(declared.table), ONLY_AT_THE_END, empties=self._truncates)

    def process(self, batch: Batch) -> Batch:
        from engine.connectors.databases.postgresql.writing import copy_in  # which imports the driver

        declared = self.options
        values = pl.DataFrame([self._written(batch, each).alias(str(n)) for n, each in enumerate(declared.columns)])
        if len(batch):
            table = self.table(declared.schema, declared.table)
            if not self.counters.output and self._truncates:
                self.session.truncate(table.name)
            copy_in(self.session, table.name, [table.quote(each.column) for each in declared.columns], [values])
            self.counters.output += len(batch)
        return batch

    def finish(self) -> None:
        self.session.commit()

    def _written(self, batch: Batch, loaded: LoadedColumn) -> pl.Series:
        kind = batch.layout[loaded.field].type
        if kind.is_temporal and (mask := _DATE_MASKS.get(loaded.date_mask.upper())):
            dates = batch.column_as(loaded.field, HopType.DATE)
            return convert(dates, Field(loaded.field, HopType.DATE, mask=mask), HopType.STRING)
        if kind is HopType.BINARY:
            return "\\x" + batch.column(loaded.field).bin.encode("hex")
        if batch.layout[loaded.field].keeps_digits:
            return spelled(batch.carried(loaded.field))
        return batch.column(loaded.field) if kind.is_numeric or kind is HopType.BOOLEAN else batch.text(loaded.field)
