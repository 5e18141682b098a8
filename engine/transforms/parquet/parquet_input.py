from collections.abc import Iterator
from contextlib import contextmanager

import polars as pl

from engine.definitions.field_options import FieldOptions
from engine.definitions.options import MASK, PATH, options, tag
from engine.errors import HopError
from engine.files.details import behind_row
from engine.files.listing import existing_file
from engine.locations import Location
from engine.runtime.transform import Transform
from engine.transforms.parquet import int96
from engine.values.batch import Batch
from engine.values.big_number import canonical
from engine.values.convert import convert
from engine.values.field import Field
from engine.values.java_text import java_text
from engine.values.moments import from_wall
from engine.values.rowwise import undecided
from engine.values.sizes import BATCH_ROWS
from engine.values.types import HopType


@options
class ParquetField(FieldOptions):
    source: str = tag("source_field", default="")
    name: str = tag("target_field", default="")
    type: HopType = tag("target_type", default=HopType.NONE)
    format: str = tag("target_format", default="", refers_to=MASK)
    length: int = tag("target_length", default=-1)
    precision: int = tag("target_precision", default=-1)


@options
class ParquetInputOptions:
    filename_field: str = ""
    model_file: str = tag("metadata_filename", default="", refers_to=PATH)
    nulls_when_empty: bool = False
    fields: list[ParquetField] = tag("fields/field", factory=list)


class ParquetInput(Transform[ParquetInputOptions]):
    title = "Parquet file input"

    def open(self) -> None:
        self._fields = {each.name or each.source: each for each in self.options.fields}

    def run(self) -> None:
        options = self.options
        if not self._fields and self.resolve(options.model_file):
            with _scanning(self.locate(options.model_file)) as table:
                self._take_all_fields(table)
        for batch in self.input:
            for position, name in enumerate(batch.text(self.resolve(options.filename_field))):
                if name:
                    self._read(self.locate(name), batch.slice(position, 1))
        layout = self.input.layout.plus(*(self._target(name) for name in self._fields))
        self.emit(Batch.nulls(layout, int(options.nulls_when_empty and not self.counters.input)))

    def _take_all_fields(self, table: pl.LazyFrame) -> None:
        schema = table.collect_schema()
        self._fields = {name: ParquetField(source=name, type=_own_type(name, schema[name])) for name in schema}

    def _target(self, name: str) -> Field:
        field = self._fields[name].to_field()
        return field.but(name=name, type=HopType.STRING if field.type is HopType.NONE else field.type)

    def _read(self, file: Location, row: Batch) -> None:
        with _scanning(file) as table:
            if not self._fields:
                self._take_all_fields(table)
            names = table.collect_schema().names()
            spellings = {name.lower(): name for name in names} | {name: name for name in names}
            sources = {}
            for name, field in self._fields.items():
                if not (source := spellings.get(field.source) or spellings.get(field.source.lower())):
                    raise HopError(f"It has no column '{field.source}'. Its columns are: {', '.join(names)}")
                sources[name] = source
            wanted = table.select(pl.nth([names.index(name) for name in dict.fromkeys(sources.values())]))
            for frame in wanted.collect_batches(chunk_size=BATCH_ROWS):
                targets = ((self._target(name), frame.get_column(source)) for name, source in sources.items())
                self.counters.input += frame.height
                self.emit(behind_row(row, Batch.of((field, _converted(column, field)) for field, column in targets)))


@contextmanager
def _scanning(file: Location) -> Iterator[pl.LazyFrame]:
    """With a column `a.b` for each member of a group."""
    source = existing_file(file).local_path or file.read_bytes()
    try:
        table = int96.scan(source)
        while groups := [name for name, dtype in table.collect_schema().items() if dtype == pl.Struct]:
            table = table.unnest(groups, separator=".")
        yield table
    except pl.exceptions.PolarsError as error:
        raise HopError(f"{file} cannot be read as a Parquet file: {str(error).splitlines()[0]}") from None
    except HopError as error:
        raise HopError(f"{file}: {error}") from None


def _own_type(name: str, dtype: pl.DataType) -> HopType:
    if dtype.is_nested() or dtype == pl.Duration:
        raise HopError(f"The column '{name}' is {dtype}, for which Hop has no type")
    if dtype.is_decimal() or dtype == pl.UInt64:
        return HopType.BIG_NUMBER
    if dtype.is_numeric():
        return HopType.INTEGER if dtype.is_integer() else HopType.NUMBER
    if dtype.is_temporal():
        return HopType.DATE if dtype == pl.Date else HopType.TIMESTAMP
    return HopType.BOOLEAN if dtype == pl.Boolean else HopType.BINARY if dtype == pl.Binary else HopType.STRING


def _converted(column: pl.Series, field: Field) -> pl.Series:
    if column.null_count() == len(column):
        return undecided(len(column), field.type)
    kind = _own_type(column.name, column.dtype)
    if kind.is_temporal:
        moments = column.to_physical().cast(pl.Datetime("ns")) if column.dtype == pl.Time else column
        column = from_wall(moments, kind)
    else:
        column = column.cast(kind.dtype)
    if kind is HopType.BIG_NUMBER:
        column = canonical(column)
    if field.type is HopType.STRING and not kind.is_temporal:
        return java_text(column, kind)
    if kind is HopType.BINARY and field.type is not kind:
        column, kind = java_text(column, kind), HopType.STRING
    return convert(column, Field(field.name, kind, mask=field.mask, decimal="."), field.type)
