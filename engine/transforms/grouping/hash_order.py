"""The order in which a Java HashMap gives back its keys, which some transforms pass on as the order of their rows."""

import polars as pl

from engine.values.batch import Batch
from engine.values.compare import java_hash
from engine.values.field import Field
from engine.values.types import HopType

DEFAULT_CAPACITY = 16
_LOAD_FACTOR = 0.75
_INT_BITS = 0xFFFF_FFFF


def value_hashes(column: pl.Series, kind: HopType) -> pl.Series:
    """Java's `hashCode`, without a sign."""
    if kind in (HopType.INTEGER, HopType.DATE):
        return ((column ^ (column // 2**32)) & _INT_BITS).fill_null(0)
    present = column != "" if kind is HopType.STRING else column.is_not_null()
    return (java_hash(column, Field("", kind)) * present.cast(pl.Int64)).fill_null(0) & _INT_BITS


def row_hashes(rows: Batch) -> pl.Series:
    hashes = pl.ones(len(rows), pl.Int64, eager=True)
    for position, field in enumerate(rows.layout):
        hashes = (hashes * 31 + value_hashes(rows.column(position), field.type)) & _INT_BITS
    return hashes


def capacity_for(size: int, capacity: int = DEFAULT_CAPACITY) -> int:
    while size > capacity * _LOAD_FACTOR:
        capacity *= 2
    return capacity


def buckets(hashes: pl.Series, capacity: int | pl.Series) -> pl.Series:
    return (hashes ^ (hashes // 2**16)) % capacity


def hash_map_order(hashes: pl.Series, first_capacity: int = DEFAULT_CAPACITY) -> pl.Series:
    """The positions of distinct keys with these hashes, which were put in from first to last."""
    frame = buckets(hashes, capacity_for(len(hashes), first_capacity)).to_frame("bucket")
    return frame.select(pl.arg_sort_by("bucket", maintain_order=True)).to_series()
