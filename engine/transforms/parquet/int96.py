"""Spark's and Hive's INT96 timestamps. Polars reads them as nanoseconds with no zone, which end in the year 2262."""

import io
import re
from pathlib import Path

import polars as pl


def scan(source: Path | bytes) -> pl.LazyFrame:
    """With INT96 columns as instants, in microseconds."""
    table = pl.scan_parquet(source, glob=False, hive_partitioning=False)
    schema = table.collect_schema()
    names = [name for name, dtype in schema.items() if dtype == pl.Datetime("ns") and _is_int96(name, source)]
    if not names:
        return table
    widened = {**schema, **dict.fromkeys(names, pl.Datetime("us"))}
    table = pl.scan_parquet(source, glob=False, hive_partitioning=False, schema=widened)
    return table.with_columns(pl.nth([list(schema).index(name) for name in names]).dt.replace_time_zone("UTC"))


def _is_int96(name: str, source: Path | bytes) -> bool:
    """Polars does not tell a physical type, so this looks for the column's SchemaElement in the Thrift footer."""
    with source.open("rb") if isinstance(source, Path) else io.BytesIO(source) as file:
        file.seek(-8, io.SEEK_END)
        size = int.from_bytes(file.read(4), "little")
        file.seek(-8 - size, io.SEEK_END)
        footer = file.read(size)
    # Its fields: type 3, perhaps a type length, a repetition, and the name after its length.
    element = rb"\x15\x06(?:\x15.\x15|\x25).\x18[\x80-\xff]?." + re.escape(name.encode())
    return re.search(element, footer, re.DOTALL) is not None
