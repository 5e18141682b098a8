"""The order in which a Java HashMap gives back its keys, which some transforms pass on as the order of their rows."""

import math

import polars as pl

from engine.values.batch import Batch
from engine.values.compare import java_hash
from engine.values.field import Field
from engine.values.sizes import BATCH_ROWS
from engine.values.text import joined_bytes
from engine.values.types import HopType

DEFAULT_CAPACITY = 16
_LOAD_FACTOR = 0.75
_INT_BITS = 0xFFFF_FFFF


def value_hashes(column: pl.Series, kind: HopType) -> pl.Series:
    """Java's `hashCode`, without a sign."""
    if kind is HopType.NUMBER:
        column = column.fill_nan(math.nan).reinterpret(dtype=pl.Int64)
    if column.dtype == pl.Int64:
        return ((column ^ (column // 2**32)) & _INT_BITS).fill_null(0)
    if kind is HopType.STRING and len(column):
        return pl.concat(_text_hashes(column.slice(start, BATCH_ROWS)) for start in range(0, len(column), BATCH_ROWS))
    return (java_hash(column, Field("", kind)) * column.is_not_null().cast(pl.Int64)) & _INT_BITS


def _text_hashes(texts: pl.Series) -> pl.Series:
    """The sum of each character times 31 to the power of how many follow it, in wrapping 32-bit arithmetic."""
    texts = texts.fill_null("")
    lengths = texts.str.len_bytes().cast(pl.Int64)
    ends = lengths.cum_sum()
    characters = pl.Series([joined_bytes(texts)]).cast(pl.List(pl.UInt8))[0].cast(pl.UInt32)
    # Powers are counted from the end of all the texts, and then divided by those that follow each text.
    powers, inverses = (_powers(base, len(characters)) for base in (31, pow(31, -1, 2**32)))
    sums = pl.concat([pl.zeros(1, pl.UInt32, eager=True), (characters * powers.head(-1).reverse()).cum_sum()])
    hashes = ((sums.gather(ends) - sums.gather(ends - lengths)) * inverses.gather(len(characters) - ends)).cast(
        pl.Int64
    )
    others = (texts.str.len_chars() != lengths).arg_true()
    return hashes.scatter(others, java_hash(texts.gather(others), Field("")) & _INT_BITS)


def _powers(base: int, highest: int) -> pl.Series:
    powers = pl.ones(1, pl.UInt32, eager=True)
    while len(powers) <= highest:
        powers = pl.concat([powers, powers * pow(base, len(powers), 2**32)], rechunk=True)
    return powers.head(highest + 1)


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
