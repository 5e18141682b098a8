import sys
import threading
from collections.abc import Iterator
from contextlib import nullcontext

import polars as pl

from engine.databases.errors import StatementFailed
from engine.databases.search import FEWEST_FOR_A_SET
from engine.databases.settings import ConnectionOptions
from engine.databases.table import Insert, Parameter, Table
from engine.definitions.options import options, tag
from engine.errors import BadRows, HopError, RowError
from engine.runtime.transform import BatchTransform
from engine.transforms.database.connected import Committing
from engine.transforms.database.table_structure import StructureOptions, fit_table
from engine.values.batch import BATCH_ROWS, Batch
from engine.values.convert import convert
from engine.values.field import Field, Layout
from engine.values.types import HopType, column_of

_LOGGED_IGNORED_ERRORS = 20


@options
class ColumnMapping:
    column: str = tag("column_name", default="")
    field: str = tag("stream_name", default="")


@options
class TableOutputOptions(ConnectionOptions, StructureOptions):
    schema: str = ""
    table: str = ""
    commit: str = "1000"
    truncate: bool = False
    only_when_have_rows: bool = False
    ignore_errors: bool = False
    use_batch: bool = True
    partitioning_enabled: bool = False
    partitioning_field: str = ""
    partitioning_daily: bool = False
    partitioning_monthly: bool = False
    tablename_in_field: bool = False
    tablename_field: str = ""
    tablename_in_table: bool = False
    return_keys: bool = False
    return_field: str = ""
    specify_fields: bool = False
    fields: list[ColumnMapping] = tag("fields/field", factory=list)


class TableOutput(Committing[TableOutputOptions], BatchTransform[TableOutputOptions]):
    title = "Table output"
    error_code = "TOP001"

    def open(self) -> None:
        declared = self.options
        commit = self.commit_size_of(declared.commit)
        super().open()
        self.commit_every(commit if commit > 0 else sys.maxsize)
        self._has_one_table = not declared.tablename_in_field and not declared.partitioning_enabled
        # In Hop's batch mode rows move on only once they are committed, so that what follows can refer to them.
        self._holds_rows = declared.use_batch and commit > 0 and not declared.return_keys and not self.has_error_hop
        self._goes_on = self.has_error_hop or (declared.ignore_errors and not self._holds_rows)
        self._unwritten: list[Batch] = []
        self._unwritten_rows = 0
        self._uncommitted_rows: list[Batch] = []
        self._inserts: dict[str, Insert] = {}
        self._ignored = 0

    def prepare(self, layout: Layout) -> None:
        declared = self.options
        if declared.specify_fields:
            pairs = [(mapping.column, mapping.field) for mapping in declared.fields]
        else:
            left_out = declared.tablename_in_field and not declared.tablename_in_table
            table_field = layout[self.resolve(declared.tablename_field)].name if left_out else None
            pairs = [(name, name) for name in layout.names if name != table_field]
        self._positions = [layout.position(field) for _, field in pairs]
        self._assignments = [Parameter(column, layout[field].but(read_as=None)) for column, field in pairs]

    def process(self, batch: Batch) -> Batch | None:
        rows = batch.select(self._positions).settled()
        if not len(batch):
            return self._with_keys(batch, [])
        if not self._has_one_table:
            rows = rows.append((Field("table"), self._table_names(batch)))
        elif not self._inserts:
            self._ready_table()
        if self._holds_rows:
            self._uncommitted_rows.append(batch)
            self._unwritten.append(rows)
            self._unwritten_rows += len(rows)
            self._write_held_rows()
            return None
        errors, keys = self._write(rows)
        self.reject(batch, errors)
        kept = batch.take([position for position in range(len(batch)) if position not in errors]) if errors else batch
        return self._with_keys(kept, keys)

    def finish(self) -> None:
        if self.options.truncate and not self.options.only_when_have_rows and self._has_one_table and not self._inserts:
            self._once_for_all_copies(self.table(self.options.schema, self.options.table), fit=False)
        self.commit_the_rest()
        for batch in self._uncommitted_rows:
            self.emit(batch)

    def close(self) -> None:
        if self.copy.errors and self.uncommitted and self._holds_rows:
            self.counters.output -= self.uncommitted
        super().close()

    def commit_the_rest(self) -> None:
        if self._unwritten:
            self._write(Batch.concat(self._unwritten))
            self._unwritten.clear()
        self.session.commit()

    def _write_held_rows(self) -> None:
        """Short of a commit, rows wait here and not in a transaction, whose locks would hold other transforms up."""
        count = self._unwritten_rows
        beyond_commit = (self.uncommitted + count) % self.commit_size
        if beyond_commit >= count < BATCH_ROWS:
            return
        rows = Batch.concat(self._unwritten)
        now = count - beyond_commit if beyond_commit < count else count
        self._unwritten = [rows.slice(now)] if now < count else []
        self._unwritten_rows = count - now
        self._write(rows.slice(0, now))
        if beyond_commit < count:
            held = Batch.concat(self._uncommitted_rows)
            self._uncommitted_rows = [held.slice(len(held) - beyond_commit)]
            self.emit(held.slice(0, len(held) - beyond_commit))

    def _write(self, rows: Batch) -> tuple[dict[int, RowError], list[int | None]]:
        """Returns the rejected rows' errors, and the other rows' generated keys."""
        errors: dict[int, RowError] = {}
        keys: list[int | None] = []
        with self.writing():
            for start, piece in self._left_to_single_inserts(rows):
                for position, row in enumerate(piece.rows(), start):
                    try:
                        keys.append(self._insert_row(row))
                    except RowError as error:
                        errors[position] = error
                        if self.must_fail(rows, position, len(errors) - 1):
                            if self.has_error_hop:
                                return errors, keys
                            raise
        return errors, keys

    def _left_to_single_inserts(self, rows: Batch) -> Iterator[tuple[int, Batch]]:
        """Inserts what it can in bulk, closing in on the rows that fail. Yields the rest with their positions."""
        inserts = [insert for insert, _ in self._by_table(rows)]
        can_undo = all(self._can_undo(insert) for insert in inserts)
        keeps_order = len(inserts) == 1 or self._holds_rows
        if self.options.return_keys or not keeps_order or (self._goes_on and not can_undo):
            yield 0, rows
            return
        start, most = 0, len(rows)
        while start < len(rows):
            count, room = min(max(most, 1), len(rows) - start), self.commit_size - self.uncommitted
            if count > room:
                # Several commits can be one, since a failure is undone and tried again in smaller pieces.
                count = room + (count - room) // self.commit_size * self.commit_size * can_undo
            piece = rows.slice(start, count)
            if count < FEWEST_FOR_A_SET:
                count = min(max(most, 1), FEWEST_FOR_A_SET, len(rows) - start)
                yield start, rows.slice(start, count)
            else:
                try:
                    self._insert_together(piece, can_undo)
                except (StatementFailed, BadRows) as error:
                    if not can_undo:
                        raise HopError(str(error)) from None
                    hint = error.row if isinstance(error, StatementFailed) else None
                    most = count // 2 if hint is None else min(hint, count - 1)
                    continue
            start, most = start + count, max(2 * most, 2 * FEWEST_FOR_A_SET)

    def _can_undo(self, insert: Insert) -> bool:
        bulk = insert.table.bulk
        return bool(bulk and bulk.can_apply(insert) and not (self._goes_on and bulk.draws_numbers(insert)))

    def _insert_together(self, rows: Batch, can_undo: bool) -> None:
        with self.session.undone_on_error() if can_undo else nullcontext():
            for insert, share in self._by_table(rows):
                insert.execute_all(share)
        self._count(len(rows))

    def _insert_row(self, row: tuple[object, ...]) -> int | None:
        insert = self._insert_for(self.options.table if self._has_one_table else str(row[-1]))
        values, key = row[: len(self._assignments)], None
        try:
            with self.session.surviving_errors() if self._goes_on else nullcontext():
                if self.options.return_keys:
                    key = insert.execute_for_key(values)
                else:
                    insert.statement.execute(values)
        except RowError as error:
            error.code = self.error_code
            if self.has_error_hop or not self._goes_on:
                raise
            self._ignored += 1
            if self._ignored <= _LOGGED_IGNORED_ERRORS:
                self.log.basic(f"A row was not inserted: {error}")
            self.counters.output += 1
        else:
            self._count(1)
        return key

    def _count(self, rows: int) -> None:
        self.counters.output += rows
        self.uncommitted += rows
        self.commit_if_due()

    def _by_table(self, rows: Batch) -> list[tuple[Insert, Batch]]:
        if self._has_one_table:
            return [(self._insert_for(self.options.table), rows)]
        last = len(self._assignments)
        shares = rows.frame.partition_by(str(last), maintain_order=True)
        return [(self._insert_for(share.item(0, last)), rows.with_frame(share).select(range(last))) for share in shares]

    def _insert_for(self, name: str) -> Insert:
        if name not in self._inserts:
            self._inserts[name] = Insert(self.table(self.options.schema, name), self._assignments)
        return self._inserts[name]

    def _table_names(self, batch: Batch) -> pl.Series:
        declared = self.options
        if declared.tablename_in_field:
            return batch.text(self.resolve(declared.tablename_field)).fill_null("")
        name = self.resolve(declared.partitioning_field)
        if not batch.layout[name].type.is_temporal or batch.column(name).has_nulls():
            raise HopError(f"The partitioning field '{name}' must hold a date in every row")
        period = Field(name, HopType.DATE, mask="yyyyMMdd" if declared.partitioning_daily else "yyyyMM")
        return f"{self.resolve(declared.table)}_" + convert(batch.column_as(name, HopType.DATE), period, HopType.STRING)

    def _ready_table(self) -> None:
        table = self._insert_for(self.options.table).table
        self._once_for_all_copies(table, fit=self.options.auto_update_table_structure)

    def _once_for_all_copies(self, table: Table, *, fit: bool) -> None:
        """Fits and empties the table before any copy inserts."""
        lock, done = self.execution.shared.setdefault((TableOutput, self.name), (threading.Lock(), set()))
        with lock, self.writing():
            if (self.options.connection, table.name) in done:
                return
            if fit:
                layout = Layout(field.but(name=column) for column, field in self._assignments)
                fit_table(table, layout, self.options, self.log)
            if self.options.truncate:
                self.session.truncate(table.name)
            if fit or len(self.pipeline.copies_of(self.name)) > 1:
                self.session.commit()
            done.add((self.options.connection, table.name))

    def _with_keys(self, batch: Batch, keys: list[int | None]) -> Batch:
        if not self.options.return_keys or not self.options.return_field:
            return batch
        field = Field(self.resolve(self.options.return_field), HopType.INTEGER)
        return batch.append((field, column_of(keys, HopType.INTEGER)))
