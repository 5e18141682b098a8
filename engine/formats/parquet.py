"""The columns of a Parquet file, in Hop's types. Polars' reader holds whole row groups, and hides logical types."""

import uuid
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import IO, Any

import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq

from engine.connectors.files.listing import existing_file
from engine.errors import HopError
from engine.locations import Location
from engine.values.big_number import canonical
from engine.values.moments import from_wall
from engine.values.sizes import VALUE_BYTES, rows_per_batch
from engine.values.types import HopType

_BUFFER_BYTES = 2**20
_SMALL_CHUNK_BYTES = 4 * 2**20
_BY_LOGICAL_TYPE = {"JSON": HopType.JSON, "UUID": HopType.UUID, "ENUM": HopType.STRING}


@contextmanager
def reading_parquet(file: Location) -> Iterator["ParquetTable"]:
    with existing_file(file).open("rb") as stream:
        try:
            yield ParquetTable(stream)
        except (pa.ArrowException, OSError, pl.exceptions.PolarsError) as error:
            raise HopError(f"{file} cannot be read as a Parquet file: {str(error).splitlines()[0]}") from None
        except HopError as error:
            raise HopError(f"{file}: {error}") from None


class ParquetTable:
    """It has a column `a.b` for each member of a group."""

    def __init__(self, stream: IO[bytes]) -> None:
        metadata = pq.read_metadata(stream)
        self._groups = [metadata.row_group(number) for number in range(metadata.num_row_groups)]
        self._leaves = {leaf.path: (position, leaf) for position, leaf in enumerate(metadata.schema)}
        self._file = pq.ParquetFile(
            stream,
            metadata=metadata,
            buffer_size=_BUFFER_BYTES,
            pre_buffer=False,
            read_dictionary=[name for name in self._leaves if self._repeats_few_values(name)],
            # Spark's and Hive's timestamps. In nanoseconds they would end in the year 2262.
            coerce_int96_timestamp_unit="us",
        )
        self._types = {field.name: field.type for field in _flat_fields(self._file.schema_arrow)}
        self.names = list(self._types)

    def type_of(self, name: str) -> HopType:
        if name not in self._leaves or self._leaves[name][1].max_repetition_level:
            raise HopError(f"The column '{name}' is a list or a map, for which Hop has no type. Leave it out")
        leaf, stored = self._leaves[name][1], _plain(self._types[name])
        if leaf.converted_type == "INTERVAL" or pa.types.is_duration(stored):
            raise HopError(f"The column '{name}' is an interval, for which Hop has no type. Leave it out")
        return _BY_LOGICAL_TYPE.get(leaf.logical_type.type) or _hop_type(stored)

    def batches(self, names: Sequence[str]) -> Iterator[dict[str, Any]]:
        """Arrow's columns by name, for `values_in` to take."""
        rows = min(map(rows_per_batch, (self._row_bytes(group, names) for group in self._groups)), default=1)
        for batch in self._file.iter_batches(rows, columns=names):
            table = pa.Table.from_batches([batch])
            while any(map(pa.types.is_struct, table.schema.types)):
                table = table.flatten()
            yield {name: table.column(name).chunk(0) for name in names}

    def values_in(self, name: str, column: Any, kind: HopType) -> pl.Series:
        """`kind` is the column's own type, or Binary for one that is stored as bytes."""
        if isinstance(column, pa.DictionaryArray):
            return self.values_in(name, column.dictionary, kind).gather(pl.Series(column.indices))
        column = column.storage if isinstance(column, pa.ExtensionArray) else column
        if pa.types.is_null(column.type):
            return pl.Series([None] * len(column), dtype=kind.dtype)
        if kind is HopType.UUID:
            return pl.Series([each and str(uuid.UUID(bytes=each)) for each in column.to_pylist()], dtype=pl.String)
        if kind is HopType.BIG_NUMBER:
            is_wide = pa.types.is_decimal(column.type) and column.type.bit_width != 128
            return canonical(pl.Series(column.cast(pa.string()) if is_wide else column).cast(pl.String))
        if pa.types.is_timestamp(column.type) and (column.type.tz or self._leaves[name][1].physical_type == "INT96"):
            column = column.cast(pa.timestamp(column.type.unit, "UTC"))
        values = pl.Series(column)
        if kind.is_temporal:
            return from_wall(values.to_physical().cast(pl.Datetime("ns")) if values.dtype == pl.Time else values, kind)
        return values.cast(kind.dtype)

    def _row_bytes(self, group: Any, names: Sequence[str]) -> float:
        stored = sum(group.column(self._leaves[name][0]).total_uncompressed_size for name in names)
        return VALUE_BYTES * len(names) + stored / max(group.num_rows, 1)

    def _repeats_few_values(self, name: str) -> bool:
        """Then its size in the file says nothing of its size in a batch, unless the rows share their values."""
        position, leaf = self._leaves[name]
        chunks = (group.column(position) for group in self._groups)
        is_text = leaf.physical_type == "BYTE_ARRAY" and leaf.logical_type.type in ("STRING", "NONE")
        return is_text and all(
            chunk.has_dictionary_page and chunk.total_uncompressed_size <= _SMALL_CHUNK_BYTES for chunk in chunks
        )


def _flat_fields(fields: Any) -> Iterator[Any]:
    for field in fields:
        yield from _flat_fields(field.flatten()) if pa.types.is_struct(field.type) else [field]


def _plain(stored: Any) -> Any:
    if isinstance(stored, pa.BaseExtensionType):
        return stored.storage_type
    return stored.value_type if pa.types.is_dictionary(stored) else stored


def _hop_type(stored: Any) -> HopType:
    tests = {
        HopType.BIG_NUMBER: (pa.types.is_decimal, pa.types.is_uint64),
        HopType.INTEGER: (pa.types.is_integer,),
        HopType.NUMBER: (pa.types.is_floating,),
        HopType.DATE: (pa.types.is_date,),
        HopType.TIMESTAMP: (pa.types.is_temporal,),
        HopType.BOOLEAN: (pa.types.is_boolean,),
        HopType.STRING: (pa.types.is_string, pa.types.is_large_string, pa.types.is_string_view, pa.types.is_null),
    }
    return next((kind for kind, fits in tests.items() if any(each(stored) for each in fits)), HopType.BINARY)
