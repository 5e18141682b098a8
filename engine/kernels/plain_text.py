import polars as pl

from engine.values.convert import convert
from engine.values.field import Field
from engine.values.number_mask import java_double_text
from engine.values.rowwise import map_distinct
from engine.values.types import HopType


def plain_text(column: pl.Series, field: Field) -> pl.Series:
    """What Hop matches a value by where it needs text: Integers and Numbers go without their mask."""
    if field.type is HopType.INTEGER:
        return column.cast(pl.String)
    if field.type is HopType.NUMBER:
        return map_distinct(
            lambda value: None if value is None else java_double_text(value), column, field.type, HopType.STRING
        )
    return convert(column, field, HopType.STRING)
