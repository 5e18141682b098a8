"""The order in which a Java HashMap gives back its keys, which is the order of Memory group by's rows."""

import polars as pl

from engine.values.batch import Batch
from engine.values.compare import java_hash
from engine.values.field import Field
from engine.values.types import HopType

_FIRST_CAPACITY = 8192
_LOAD_FACTOR = 0.75
_INT_BITS = 0xFFFF_FFFF


def hash_map_order(keys: Batch) -> pl.Series:
    """The positions of these distinct rows, which were put in from first to last."""
    capacity = _FIRST_CAPACITY
    while len(keys) > capacity * _LOAD_FACTOR:
        capacity *= 2
    hashes = pl.ones(len(keys), pl.Int64, eager=True)
    for position, field in enumerate(keys.layout):
        hashes = (hashes * 31 + _hashes(keys.column(position), field.type)) & _INT_BITS
    buckets = (hashes ^ (hashes // 2**16)) & (capacity - 1)
    return buckets.to_frame("bucket").select(pl.arg_sort_by("bucket", maintain_order=True)).to_series()


def _hashes(column: pl.Series, kind: HopType) -> pl.Series:
    if kind in (HopType.INTEGER, HopType.DATE):
        return ((column ^ (column // 2**32)) & _INT_BITS).fill_null(0)
    present = column != "" if kind is HopType.STRING else column.is_not_null()
    return (java_hash(column, Field("", kind)) * present.cast(pl.Int64)).fill_null(0)
