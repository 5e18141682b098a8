from collections.abc import Callable
from typing import IO

import polars as pl

from engine.connectors.databases.access import dialect_of
from engine.connectors.databases.settings import ConnectionOptions
from engine.connectors.files.text import Encoding
from engine.definitions.options import ENCODING, MASK, PATH, options, tag
from engine.runtime.description import Description, Given, Write
from engine.runtime.transform import BatchTransform
from engine.values.batch import Batch
from engine.values.compare import is_null
from engine.values.convert import convert
from engine.values.field import Field, Layout
from engine.values.moments import now_ms, to_datetime
from engine.values.rowwise import map_distinct, map_rows, only
from engine.values.types import HopType


@options
class SqlFileOutputOptions(ConnectionOptions):
    schema: str = tag(default="", label="Target schema")
    table: str = tag(default="", label="Target table")
    create: bool = tag(default=False, label="Add create table statement")
    truncate: bool = tag(default=False, label="Add truncate table statement")
    start_new_line: bool = tag("StartNewLine", default=False)
    date_format: str = tag("dateformat", default="", refers_to=MASK)
    encoding: str = tag(default="", offers=ENCODING)
    add_to_result: bool = tag("AddToResult", default=False, label="Add file to result filenames")
    name: str = tag("file/name", default="", refers_to=PATH, label="Filename")
    extension: str = tag("file/extension", "file/extention", default="")
    append: bool = tag("file/append", default=False)
    add_copy_number: bool = tag("file/split", default=False, label="Include transform nr in filename")
    add_date: bool = tag("file/add_date", default=False, label="Include date in filename")
    add_time: bool = tag("file/add_time", default=False, label="Include time in filename")
    split_every: int = tag("file/splitevery", default=0)
    create_parent_folder: bool = tag("file/create_parent_folder", default=False)
    wait_for_rows: bool = tag("file/DoNotOpenNewFileInit", default=False, label="Do not create at start")

    shown_first = ("connection", "schema", "table", "name", "extension", "create", "truncate")

    def with_extension(self, name: str) -> str:
        return f"{name}.{self.extension}" if self.extension else name


class SqlFileOutput(BatchTransform[SqlFileOutputOptions]):
    title = "SQL file output"
    category = "Output"
    side_effect = "writes to a file"
    supports_error_hop = True
    _file: IO[bytes] | None = None
    _files = 0

    @classmethod
    def describe(cls, options: SqlFileOutputOptions, given: Given) -> Description:
        is_numbered = options.add_date or options.add_time or options.add_copy_number or options.split_every > 0
        file = given.file(options.with_extension(options.name + "_*" * is_numbered))
        return Description(given.input, writes=[Write.of(file, given.input)])

    def open(self) -> None:
        declared = self.options
        self._dialect = dialect_of(self, declared.connection)
        self._table = self._dialect.table(self.resolve(declared.schema), self.resolve(declared.table))
        self._encoding = Encoding(self.resolve(declared.encoding))
        if declared.create_parent_folder:
            self.locate(declared.name).parent.make_folders()
        if not declared.wait_for_rows:
            self._next_file()

    def process(self, batch: Batch) -> Batch:
        if not len(batch):
            return batch
        columns = ", ".join(map(self._dialect.quote, batch.layout.names))
        literals = pl.DataFrame([self._literals(batch, n).alias(str(n)) for n in range(len(batch.layout))])
        values = literals.select(pl.concat_str(pl.all().fill_null("null"), separator=",")).to_series()
        ending = ");\n" if self.options.start_new_line else ");"
        statements = f"INSERT INTO {self._table}({columns}) VALUES (" + values + ending
        for statement in map_rows(self._encoding.encode, [statements.to_list()], HopType.BINARY):
            self._file_for_next_row(batch.layout).write(statement)
            self.counters.output += 1
        return batch

    def close(self) -> None:
        if self._file:
            self._file.close()

    def _literals(self, batch: Batch, position: int) -> pl.Series:
        field, dialect = batch.layout[position], self._dialect
        if field.type.is_numeric:
            return only(batch.text(position), batch.column(position).is_not_null())
        quoted: Callable[[str], str] = dialect.literal
        text = batch.text(position)
        if field.type.is_temporal:
            form = "'{}'" if self.options.date_format else dialect.date_literal_sql
            quoted = lambda date: form.format(dialect.escape(date))  # noqa: E731
            if mask := self.options.date_format or dialect.date_literal_mask:
                dates = batch.column_as(position, HopType.DATE)
                text = convert(dates, Field(field.name, HopType.DATE, mask=mask), HopType.STRING)
        literals = map_distinct(quoted, text.fill_null(""), HopType.STRING, HopType.STRING)
        return only(literals, ~is_null(batch.column(position), field))

    def _file_for_next_row(self, layout: Layout) -> IO[bytes]:
        written, every = self.counters.output, self.options.split_every
        # As in Hop, the first file has one row less than the others.
        is_full = written and every > 0 and (written + 1) % every == 0
        file = self._file if self._file and not is_full else self._next_file()
        if not written and self.options.create:
            file.write(self._encoding.encode(f"{self._dialect.create_table_sql(self._table, layout)};\n\n"))
        if not written and self.options.truncate:
            file.write(self._encoding.encode(f"{self._dialect.truncate_sql.format(self._table)};\n\n"))
        return file

    def _next_file(self) -> IO[bytes]:
        self.close()
        declared, now = self.options, to_datetime(now_ms())
        name = declared.name + f"_{now:%Y%m%d}" * declared.add_date + f"_{now:%H%M%S}" * declared.add_time
        name += f"_{self.copy.number}" * declared.add_copy_number + f"_{self._files}" * (declared.split_every > 0)
        location = self.locate(declared.with_extension(name))
        is_new = not (declared.append and location.exists())
        self._file = location.open("ab" if declared.append else "wb")
        self._file.write(self._encoding.mark * is_new)
        self._files += 1
        if declared.add_to_result:
            self.add_result_file(location)
        return self._file
