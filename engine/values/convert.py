"""Conversions between Hop's types, of columns and of single values."""

import re
from collections.abc import Callable
from functools import partial

import polars as pl

from engine.errors import RowError
from engine.values import long_numbers, settings
from engine.values.date_mask import date_mask
from engine.values.encodings import EncodingError
from engine.values.exact import converter
from engine.values.fast_casts import CASTS
from engine.values.fast_date_formatting import format_dates
from engine.values.fast_date_parsing import parse_dates
from engine.values.fast_number_formatting import format_numbers, plain_numbers
from engine.values.fast_number_parsing import parse_numbers
from engine.values.field import Field, Trim
from engine.values.number_mask import default_mask, number_mask
from engine.values.rowwise import map_distinct, map_rows, only, patch, undecided
from engine.values.sizes import FEW_ROWS
from engine.values.text import WHITESPACE, fit, fold_case, fold_case_value, trim, trim_value
from engine.values.types import HopType, Value, repeated

_TEXT_TYPES = (HopType.STRING, HopType.NONE)
_WITH_DECIMALS = re.compile(r"[+-]?[\d\s'.,]*(?P<symbol>[.,])\d+")


def convert(column: pl.Series, source: Field, target: HopType) -> pl.Series:
    """The values as `target`, through the mask, symbols, trim and padding of `source`. Raises BadRows."""
    if source.type in _TEXT_TYPES and target in _TEXT_TYPES:
        column = trim(column, source.trim)
        return fit(column, source.length) if source.padded and source.length > 0 else column
    if source.type is target:
        return column
    if source.type is HopType.NUMBER and long_numbers.is_text(column):
        return _convert_digits(column, source, target)
    exact = partial(convert_value, source=source, target=target)
    if len(column) < FEW_ROWS:
        return map_distinct(exact, column, source.type, target)
    if column.null_count() == len(column):
        return repeated(exact(None), target, len(column))
    if target in _TEXT_TYPES and source.padded and source.length > 0:
        return fit(convert(column, source.but(padded=False), target), source.length)
    if source.type in _TEXT_TYPES and target is not HopType.BINARY:
        column = trim(column, source.trim)
    return _completed(_convert_most(column, source, target), column, exact, source.type, target)


def convert_value(value: Value, source: Field, target: HopType) -> Value:
    """One value as `target`. Raises RowError."""
    if value is None:
        return " " * source.length if source.padded and source.length > 0 and target in _TEXT_TYPES else None
    try:
        return converter(source, target)(value)
    except (ValueError, EncodingError) as error:
        raise _failure(value, source, target, str(error)) from None


def printable(column: pl.Series, field: Field) -> pl.Series:
    """The values as text, or as numbers that Polars writes as that very text, which saves making it. Raises BadRows."""
    if field.type is HopType.NUMBER and long_numbers.long_rows(column).is_empty():
        column = long_numbers.doubles(column)
    elif field.type is HopType.NUMBER:
        return convert(column, field, HopType.STRING)
    may_be_plain = field.type.is_numeric and not field.padded and column.count() >= FEW_ROWS
    plain = plain_numbers(column, field.type, number_mask(field)) if may_be_plain else None
    return convert(column, field, HopType.STRING) if plain is None else plain


def parse_column(text: pl.Series, field: Field, *, null_if: str = "", if_null: str = "") -> pl.Series:
    """Text from a file or a definition as the field's type. Raises BadRows."""
    parse = partial(parse_value, field=field, null_if=null_if, if_null=if_null)
    is_string = field.type is HopType.STRING
    if len(text) < FEW_ROWS or text.null_count() == len(text):
        return map_distinct(parse, text, HopType.STRING, field.type)
    if if_null:
        # With no marker, spaces alone are one.
        filled = (text if null_if else text.str.strip_chars_end(" ")) != ""
        text = text.zip_with(filled.fill_null(False), pl.Series([if_null]))
    elif is_string and settings.current().empty_differs_from_null:
        text = text.fill_null("")
    usual = text
    if null_if:
        # What may be the marker goes the exact way, where it is one distinct value or a few.
        usual = only(text, fold_case(text).str.strip_chars_end(" ") != fold_case_value(null_if).rstrip(" "))
    if is_string:
        result = trim(usual, field.trim) if null_if else _blank_to_empty(usual, field.trim)
    else:
        result = _convert_most(trim(usual, field.trim), _as_text(field), field.type)
    return _completed(result, text, parse, HopType.STRING, field.type)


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


def retyped(field: Field, kind: HopType) -> Field:
    """The field under another type. As in Hop it keeps its mask, even if that was only the default of its old type."""
    mask = default_mask(field.type) if field.mask is None else field.mask
    return field.but(type=kind, mask=mask, currency="", padded=False, read_as=None)


def _convert_digits(column: pl.Series, source: Field, target: HopType) -> pl.Series:
    """Of a Number that keeps its digits: as doubles, but for the values that no double holds."""
    result, rows = convert(long_numbers.doubles(column), source, target), long_numbers.long_rows(column)
    if rows.is_empty():
        return result
    if target in _TEXT_TYPES:
        exact = source.but(type=HopType.BIG_NUMBER, mask=number_mask(source).pattern)
        return patch(result, rows, lambda: convert(column.gather(rows), exact, target))
    each = partial(convert_value, source=source, target=target)
    return patch(result, rows, lambda: map_rows(each, [long_numbers.numbers_of(column.gather(rows))], target))


def _convert_most(column: pl.Series, source: Field, target: HopType) -> pl.Series:
    """The vectorised paths, which give null for a row that they cannot vouch for."""
    kind = source.type
    if kind in _TEXT_TYPES:
        if target.is_numeric:
            return parse_numbers(column, number_mask(source), target)
        if target.is_temporal:
            return parse_dates(column, date_mask(source, target))
    elif target in _TEXT_TYPES:
        if kind.is_numeric:
            return format_numbers(column, kind, number_mask(source))
        if kind.is_temporal:
            return format_dates(column, date_mask(source, kind))
        if kind is HopType.BOOLEAN:
            words = pl.Series([convert_value(value, source, target) for value in (False, True)])
            return words.gather(column.cast(pl.UInt32))
    cast = CASTS.get((kind, target))
    return cast(column) if cast else undecided(len(column), target)


def _completed(
    result: pl.Series, column: pl.Series, exact: Callable[[Value], Value], kind: HopType, target: HopType
) -> pl.Series:
    """`result`, with the exact answer for each value that it left open."""
    if result.null_count() == column.null_count():
        return result
    empty_is_null = kind in _TEXT_TYPES and target not in (*_TEXT_TYPES, HopType.BINARY)
    rows = result.is_null() & ((column != "").fill_null(False) if empty_is_null else column.is_not_null())
    if not rows.any():
        return result
    return patch(result, rows.arg_true(), lambda: map_distinct(exact, column.filter(rows), kind, target))


def _blank_to_empty(text: pl.Series, side: Trim) -> pl.Series:
    if side is not Trim.NONE:
        return trim(text, side)
    # Comparing is several times quicker than trimming, and few texts start with whitespace.
    suspects = (text != "") & ((text < "!") | (text >= "\u1680"))
    if not (trim(text.filter(suspects), Trim.LEFT) == "").any():
        return text
    return pl.Series([""]).zip_with((trim(text, Trim.LEFT) == "").fill_null(False), text)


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
        mask = number_mask(source)
        message += f" with mask [{mask.pattern}]"
        reason = ". ".join(filter(None, (reason, _advice_on_symbols(value, source, mask.decimal))))
    elif source.type is HopType.STRING and target.is_temporal:
        defaults = settings.current()
        default = defaults.date_mask if target is HopType.DATE else defaults.timestamp_mask
        message += f" with mask [{source.mask or default}]"
    if not reason and source.type is HopType.STRING and trim_value(value, source.trim) != trim_value(value):
        reason = "it has spaces around it. Set the field's trim type"
    return RowError(f"{message}: {reason}" if reason else message, field=source.name)


def _advice_on_symbols(text: str, source: Field, decimal: str) -> str:
    """For a number that seems written with the other decimal symbol. No switch is offered that would misread it."""
    other, locale = (",", "user.language=de and user.country=DE") if decimal != "," else (".", "user.language=en")
    if not (written := _WITH_DECIMALS.fullmatch(text)) or written["symbol"] != other:
        return ""
    advice = f"If '{other}' is its decimal symbol, set the field's decimal and grouping symbols"
    if source.decimal or source.group:
        return advice
    return f"{advice}, or, with no edit, give the project its locale in system properties such as {locale}"
