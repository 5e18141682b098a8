import threading
from collections.abc import Callable
from dataclasses import replace

import polars as pl

from engine.connectors.databases.describing import Database
from engine.connectors.databases.settings import ConnectionOptions
from engine.connectors.databases.table import Parameter
from engine.definitions.options import COLUMN, FIELD, options, tag
from engine.errors import HopError
from engine.kernels.spool import Spool
from engine.runtime.description import Description, Given
from engine.runtime.transform import BatchTransform
from engine.transforms.database.connected import ONLY_AT_THE_END, Committing
from engine.transforms.database.inserter import Inserter
from engine.transforms.database.table_structure import StructureOptions, fit_table
from engine.transforms.database.table_use import ANY_TABLE
from engine.values.batch import Batch
from engine.values.convert import convert
from engine.values.field import Field, Layout
from engine.values.sizes import BATCH_BYTES, BATCH_ROWS
from engine.values.types import HopType, column_of, repeated


@options
class ColumnMapping:
    column: str = tag("column_name", default="", offers=COLUMN, label="Table field")
    field: str = tag("stream_name", default="", offers=FIELD, label="Stream field")


@options
class TableOutputOptions(ConnectionOptions, StructureOptions):
    schema: str = tag(default="", label="Target schema")
    table: str = tag(default="", label="Target table")
    commit: str = tag(default="1000", label="Commit size")
    truncate: bool = tag(default=False, label="Truncate table")
    only_when_have_rows: bool = tag(default=False, label="Truncate on first row")
    ignore_errors: bool = tag(default=False, label="Ignore insert errors")
    use_batch: bool = tag(default=True, label="Use batch update for inserts")
    partitioning_enabled: bool = tag(default=False, label="Partition data over tables")
    partitioning_field: str = tag(default="", offers=FIELD, when="partitioning_enabled")
    partitioning_daily: bool = tag(default=False, label="Partition data per day", when="partitioning_enabled")
    partitioning_monthly: bool = tag(default=True, label="Partition data per month", when="partitioning_enabled")
    tablename_in_field: bool = False
    tablename_field: str = tag(default="", offers=FIELD, when="tablename_in_field")
    tablename_in_table: bool = tag(default=False, label="Store the tablename field", when="tablename_in_field")
    return_keys: bool = tag(default=False, label="Return auto-generated key")
    return_field: str = tag(default="", label="Name of auto-generated key field", when="return_keys")
    specify_fields: bool = tag(default=False, label="Specify database fields")
    fields: list[ColumnMapping] = tag("fields/field", factory=list, label="Fields to insert", when="specify_fields")

    shown_first = ("connection", "schema", "table", "commit", "truncate", "specify_fields", "fields")

    def columns_for(self, layout: Layout, resolve: Callable[[str], str]) -> list[tuple[str, str]]:
        """Each column that is written, with the name of its field."""
        if self.specify_fields:
            return [(mapping.column, mapping.field) for mapping in self.fields]
        left_out = self.tablename_in_field and not self.tablename_in_table
        table_field = layout[resolve(self.tablename_field)].name if left_out else None
        return [(name, name) for name in layout.names if name != table_field]


class TableOutput(Committing[TableOutputOptions], BatchTransform[TableOutputOptions]):
    title = "Table output"
    category = "Output"
    side_effect = "writes to a table"
    error_code = "TOP001"

    @classmethod
    def describe(cls, options: TableOutputOptions, given: Given) -> Description:
        layout, database = given.input, Database(given, options.connection)
        columns = [(column, layout[field]) for column, field in options.columns_for(layout, given.resolve)]
        uses, writes = [], []
        if options.tablename_in_field:
            # Only the rows tell which tables are written.
            uses = [layout[given.resolve(options.tablename_field)], *(field for _, field in columns)]
        elif options.partitioning_enabled:
            uses = [layout.typed(given.resolve(options.partitioning_field), HopType.DATE, HopType.TIMESTAMP)]
            write = database.write(options.schema, f"{options.table}_", columns)
            writes = [replace(write, dataset=write.dataset._replace(name=f"{write.dataset.name}*"))]
        else:
            writes = [database.write(options.schema, options.table, columns)]
        if options.return_keys and options.return_field:
            layout = layout.plus(Field(given.resolve(options.return_field), HopType.INTEGER))
        return Description(layout, uses=uses, writes=writes)

    def open(self) -> None:
        declared = self.options
        commit = self.commit_size_of(declared.commit)
        has_period = declared.partitioning_daily or declared.partitioning_monthly
        if declared.partitioning_enabled and not declared.tablename_in_field and not has_period:
            raise HopError("It is set to partition its rows over tables, but neither by month nor by day")
        super().open()
        self.commit_every(commit if commit > 0 else ONLY_AT_THE_END)
        # Only a table that the options name is ever fitted or emptied.
        self._is_ready = declared.tablename_in_field or declared.partitioning_enabled
        empties = not self._is_ready and (declared.truncate or declared.auto_update_table_structure)
        self.use.writes(
            ANY_TABLE if self._is_ready else self.resolve(declared.table), self.commit_size, empties=empties
        )
        # In Hop's batch mode rows move on only once they are committed, so that what follows can refer to them.
        self._holds_rows = declared.use_batch and commit > 0 and not declared.return_keys and not self.has_error_hop
        self._unwritten: list[Batch] = []
        self._unwritten_rows = self._unwritten_bytes = 0
        self._uncommitted_rows = Spool()

    def prepare(self, layout: Layout) -> None:
        declared = self.options
        pairs = declared.columns_for(layout, self.resolve)
        self._positions = [layout.position(field) for _, field in pairs]
        self._assignments = [Parameter(column, layout[field].but(read_as=None)) for column, field in pairs]
        self._inserter = Inserter(
            self,
            self._assignments,
            returns_keys=declared.return_keys,
            ignores_errors=declared.ignore_errors and not self._holds_rows,
            groups_tables=self._holds_rows,
        )

    def process(self, batch: Batch) -> Batch | None:
        rows = batch.select(self._positions).settled()
        if not len(batch):
            return self._with_keys(batch, [])
        rows = rows.append((Field("table"), self._table_names(batch)))
        if not self._is_ready:
            self._ready_table(fit=self.options.auto_update_table_structure)
        if self._holds_rows:
            self._hold(rows)
            self._write_held_rows(batch)
            return None
        errors, keys = self._inserter.insert(rows)
        self.reject(batch, errors)
        kept = batch.keep([position for position in range(len(batch)) if position not in errors]) if errors else batch
        return self._with_keys(kept, keys)

    def finish(self) -> None:
        if self.options.truncate and not self.options.only_when_have_rows and not self._is_ready:
            self._ready_table(fit=False)
        self.commit_the_rest()
        self._emit_held_rows()

    def close(self) -> None:
        if self.copy.errors and self.uncommitted and self._holds_rows:
            self.counters.output -= self.uncommitted
        super().close()

    def commit_the_rest(self) -> None:
        if self._unwritten:
            self._inserter.insert(Batch.concat(self._unwritten))
            self._unwritten.clear()
        self.session.commit()

    def _write_held_rows(self, batch: Batch) -> None:
        """Short of a commit, rows wait here and not in a transaction, whose locks would hold other transforms up."""
        count = self._unwritten_rows
        beyond_commit = (self.uncommitted + count) % self.commit_size
        commits = beyond_commit < count
        if not commits and count < BATCH_ROWS and self._unwritten_bytes < BATCH_BYTES:
            self._uncommitted_rows.add(batch)
            return
        rows = Batch.concat(self._unwritten)
        now = count - beyond_commit if commits else count
        self._unwritten, self._unwritten_rows, self._unwritten_bytes = [], 0, 0
        self._hold(rows.slice(now))
        self._inserter.insert(rows.slice(0, now))
        if commits:
            # The commit fell in this batch.
            self._emit_held_rows()
            self.emit(batch.slice(0, len(batch) - beyond_commit))
            batch = batch.slice(len(batch) - beyond_commit)
        self._uncommitted_rows.add(batch)

    def _hold(self, rows: Batch) -> None:
        if len(rows):
            self._unwritten.append(rows)
            self._unwritten_rows += len(rows)
            self._unwritten_bytes += rows.size

    def _emit_held_rows(self) -> None:
        for batch in self._uncommitted_rows:
            self.emit(batch)
        self._uncommitted_rows.clear()

    def _table_names(self, batch: Batch) -> pl.Series:
        declared = self.options
        if declared.tablename_in_field:
            return batch.text(self.resolve(declared.tablename_field)).fill_null("")
        if not declared.partitioning_enabled:
            return repeated(self.resolve(declared.table), HopType.STRING, len(batch))
        name = self.resolve(declared.partitioning_field)
        if not batch.layout[name].type.is_temporal or batch.column(name).has_nulls():
            raise HopError(f"The partitioning field '{name}' must hold a date in every row")
        period = Field(name, HopType.DATE, mask="yyyyMMdd" if declared.partitioning_daily else "yyyyMM")
        return f"{self.resolve(declared.table)}_" + convert(batch.column_as(name, HopType.DATE), period, HopType.STRING)

    def _ready_table(self, *, fit: bool) -> None:
        """Fits and empties the table, once and before any copy inserts."""
        self._is_ready = True
        table = self.table(self.options.schema, self.options.table)
        lock, done = self.execution.shared.setdefault((TableOutput, self.name), (threading.Lock(), set()))
        with lock, self.writing():
            if (self.options.connection, table.name) in done:
                return
            if fit:
                layout = Layout(field.but(name=column) for column, field in self._assignments)
                fit_table(table, layout, self.options, self.log)
            if self.options.truncate:
                self.session.truncate(table.name)
            if fit or len(self.pipeline.copies_of(self.name)) > 1 or self._truncation_blocks_others:
                self.session.commit()
            done.add((self.options.connection, table.name))

    @property
    def _truncation_blocks_others(self) -> bool:
        lasts_to_the_end = self.commit_size == ONLY_AT_THE_END
        return self.use.truncation_blocks_readers or (self.use.transaction_blocks_others and not lasts_to_the_end)

    def _with_keys(self, batch: Batch, keys: list[int | None]) -> Batch:
        if not self.options.return_keys or not self.options.return_field:
            return batch
        return batch.extended(self.outgoing, column_of(keys, HopType.INTEGER))
