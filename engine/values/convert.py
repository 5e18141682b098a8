"""Conversions between Hop's types, of columns and of single values."""

from functools import partial

import polars as pl

from engine.errors import RowError
from engine.values import settings
from engine.values.exact import converter
from engine.values.field import Field, Trim
from engine.values.number_mask import number_mask
from engine.values.rowwise import map_distinct
from engine.values.text import WHITESPACE, fit, fold_case_value, trim, trim_value
from engine.values.types import HopType, Value

_TEXT_TYPES = (HopType.STRING, HopType.NONE)


def convert(column: pl.Series, source: Field, target: HopType) -> pl.Series:
    """The values as `target`, through the mask, symbols, trim and padding of `source`. Raises BadRows."""
    if source.type in _TEXT_TYPES and target in _TEXT_TYPES:
        column = trim(column, source.trim)
        return fit(column, source.length) if source.padded and source.length > 0 else column
    if source.type is target:
        return column
    return map_distinct(partial(convert_value, source=source, target=target), column, source.type, target)


def convert_value(value: Value, source: Field, target: HopType) -> Value:
    """One value as `target`. Raises RowError."""
    if value is None:
        return " " * source.length if source.padded and source.length > 0 and target in _TEXT_TYPES else None
    try:
        return converter(source, target)(value)
    except ValueError as error:
        raise _failure(value, source, target, str(error)) from None


def parse_column(text: pl.Series, field: Field, *, null_if: str = "", if_null: str = "") -> pl.Series:
    """Text from a file or a definition as the field's type. Raises BadRows."""
    parse = partial(parse_value, field=field, null_if=null_if, if_null=if_null)
    return map_distinct(parse, text, HopType.STRING, field.type)


def parse_value(text: str | None, field: Field, *, null_if: str = "", if_null: str = "") -> Value:
    """One text as the field's type. Raises RowError.

    `if_null` stands in for empty text and for the marker `null_if`; without it, they are null ("" for a String).
    """
    if if_null and (not text or _is_marker(text, null_if)):
        text = if_null
    is_string = field.type is HopType.STRING
    if text is None:
        return "" if is_string and settings.current().empty_differs_from_null else None
    if _is_marker(text, null_if) if null_if else not text.strip(WHITESPACE):
        return "" if is_string else None
    text = trim_value(text, field.trim)
    return text if is_string else convert_value(text, _as_text(field), field.type)


def _is_marker(text: str, marker: str) -> bool:
    return fold_case_value(text) == fold_case_value(marker).ljust(len(text))


@settings.cached
def _as_text(field: Field) -> Field:
    point = field.decimal or ("." if field.type is HopType.BIG_NUMBER else "")
    return field.but(type=HopType.STRING, decimal=point, trim=Trim.NONE, padded=False, read_as=None)


def _failure(value: Value, source: Field, target: HopType, reason: str) -> RowError:
    shown = str(value) if len(str(value)) <= 200 else f"{str(value)[:200]}..."
    message = f"Field '{source.name}': couldn't convert {source.type.value} [{shown}] to {target.value}"
    if source.type is HopType.STRING and target.is_numeric:
        message += f" with mask [{number_mask(source).pattern}]"
    elif source.type is HopType.STRING and target.is_temporal:
        defaults = settings.current()
        default = defaults.date_mask if target is HopType.DATE else defaults.timestamp_mask
        message += f" with mask [{source.mask or default}]"
    return RowError(f"{message}: {reason}" if reason else message, field=source.name)
