"""Values as Java's `toString` writes them, which some of Hop's transforms use in place of the field's mask."""

import polars as pl

from engine.values import long_numbers
from engine.values.convert import convert
from engine.values.field import Field
from engine.values.number_mask import java_double_text
from engine.values.rowwise import map_distinct, only, patch
from engine.values.types import HopType

_DATE = Field("date", HopType.DATE, mask="EEE MMM dd HH:mm:ss zzz yyyy", date_locale="en_US")
_TIMESTAMP = Field("timestamp", HopType.TIMESTAMP, mask="yyyy-MM-dd HH:mm:ss.SSSSSSSSS")


def java_text(column: pl.Series, kind: HopType) -> pl.Series:
    if kind is HopType.NUMBER:
        texts, rows = _double_texts(long_numbers.doubles(column)), long_numbers.long_rows(column)
        return texts if rows.is_empty() else patch(texts, rows, lambda: column.gather(rows))
    if kind is HopType.DATE:
        return convert(column, _DATE, HopType.STRING)
    if kind is HopType.TIMESTAMP:
        return convert(column, _TIMESTAMP, HopType.STRING).str.replace(r"0{1,8}$", "")
    return (
        convert(column, Field("bytes", kind), HopType.STRING) if column.dtype == pl.Binary else column.cast(pl.String)
    )


def _double_texts(column: pl.Series) -> pl.Series:
    def text(value: float | None) -> str | None:
        return None if value is None else java_double_text(value)

    # Only within this range does Java write no exponent.
    plain = (column.abs() >= 1e-3) & (column.abs() < 1e7)
    return map_distinct(text, only(column, ~plain), HopType.NUMBER, HopType.STRING).fill_null(column.cast(pl.String))
