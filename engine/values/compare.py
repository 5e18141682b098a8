"""Hop's null tests and its order of values."""

import math
import struct
from collections.abc import Iterable
from decimal import Decimal
from typing import Any

import polars as pl

from engine.errors import BadRows
from engine.values import big_number, long_numbers, settings
from engine.values.collation import collation_key, collation_keys
from engine.values.convert import convert, convert_value
from engine.values.field import Field
from engine.values.long_numbers import LongNumber
from engine.values.rowwise import map_distinct, map_rows, only
from engine.values.sizes import FEW_ROWS
from engine.values.text import fold_case, fold_case_value, is_ascii, joined_bytes, trim, trim_value
from engine.values.types import HopType, Value, values_of

_ALL_BUT_SIGN = 2**63 - 1
_NAN_BITS = 0x7FF8_0000_0000_0000


def is_null(column: pl.Series, field: Field) -> pl.Series:
    if field.type is HopType.STRING and not settings.current().empty_differs_from_null:
        return (column == "").fill_null(True) if column.has_nulls() else column == ""
    return column.is_null()


def is_null_value(value: Value, field: Field) -> bool:
    if field.type is HopType.STRING and value == "":
        return not settings.current().empty_differs_from_null
    return value is None


def compare(left: pl.Series, left_field: Field, right: pl.Series, right_field: Field) -> pl.Series:
    """-1, 0 or 1 for each row, never null. `right` may be a single value. Raises BadRows."""
    if len(left) < FEW_ROWS or _has_long_numbers(left, left_field) or _has_long_numbers(right, right_field):
        others = values_of(right, right_field.type) * (len(left) if len(right) == 1 else 1)
        arguments = [values_of(left, left_field.type), others]
        order = map_rows(lambda a, b: compare_values(a, left_field, b, right_field), arguments, HopType.INTEGER)
        return order.cast(pl.Int8)
    if left_field.type is HopType.INTEGER and right_field.type is HopType.NUMBER:
        left, left_field = left.cast(pl.Float64), right_field
    elif left_field.type is not right_field.type:
        try:
            right = convert(right, right_field, left_field.type)
        except BadRows as bad:
            raise (BadRows(dict.fromkeys(range(len(left)), bad.errors[0])) if len(right) == 1 else bad) from None
    left, right = sort_key(left, left_field), sort_key(right, left_field)
    # For texts, testing equality is ten times quicker than a second test of order.
    order = (left != right).cast(pl.Int8) - 2 * (left < right).cast(pl.Int8)
    if order.has_nulls():
        order = order.fill_null(right.is_null().cast(pl.Int8) - left.is_null().cast(pl.Int8))
    return order


def compare_values(a: Value, a_field: Field, b: Value, b_field: Field) -> int:
    """-1, 0 or 1. Raises RowError where `b` cannot be converted to the type of `a`."""
    if LongNumber in (type(a), type(b)) and _are_finite_decimals(a, b):
        a, b = Decimal(str(a)), Decimal(str(b))
        return (a > b) - (a < b)
    if a_field.type is HopType.INTEGER and b_field.type is HopType.NUMBER:
        a, a_field = None if a is None else float(a), b_field
    elif a_field.type is not b_field.type:
        b = convert_value(b, b_field, a_field.type)
    a, b = sort_key_value(a, a_field), sort_key_value(b, a_field)
    if a is None or b is None:
        return (b is None) - (a is None)
    return (a > b) - (a < b)


def _has_long_numbers(column: pl.Series, field: Field) -> bool:
    return field.keeps_digits and not long_numbers.long_rows(column).is_empty()


def _are_finite_decimals(*values: Value) -> bool:
    return all(isinstance(value, float | Decimal) and math.isfinite(value) for value in values)


def sort_key(column: pl.Series, field: Field) -> pl.Series:
    """A column that Polars orders as Hop orders the values, with null for what Hop calls null."""
    if field.type is HopType.BIG_NUMBER:
        return big_number.order_key(column)
    if field.type is HopType.INTERNET_ADDRESS:
        return sort_key(convert(column, field, HopType.BIG_NUMBER), field.but(type=HopType.BIG_NUMBER))
    key = equality_key(column, field)
    if field.type is HopType.STRING and field.collator_strength is not None:
        return collation_keys(only(trim(column, field.trim), key.is_not_null()), field.collator_strength)
    if field.type is HopType.STRING and not is_ascii(key) and _reaches_the_private_use_area(key):
        # UTF-16 puts these after the supplementary planes, and so does a prefix of the last code point.
        return key.str.replace_all("\U0010ffff", "\U0010ffff\0", literal=True).str.replace_all(
            r"[\x{E000}-\x{FFFF}]", "\U0010ffff${0}"
        )
    return key


def _reaches_the_private_use_area(texts: pl.Series) -> bool:
    """Whether any character is from U+E000 to U+FFFF or in the last plane, by the first byte of its UTF-8."""
    joined = joined_bytes(texts)
    return any(first_byte in joined for first_byte in b"\xee\xef\xf4")


def sort_key_value(value: Value, field: Field) -> Any:
    """What Python orders and hashes as Hop compares the value; None for what Hop calls null."""
    if is_null_value(value, field):
        return None
    if field.type is HopType.STRING:
        text = trim_value(value, field.trim)
        if field.collator_strength is not None:
            return collation_key(text, field.collator_strength)
        return (fold_case_value(text) if field.case_insensitive else text).encode("utf-16-be")
    if field.type is HopType.NUMBER:
        bits = _double_bits(value)
        return bits ^ _ALL_BUT_SIGN if bits < 0 else bits
    if field.type is HopType.INTERNET_ADDRESS:
        return convert_value(value, field, HopType.BIG_NUMBER)
    return value


def equality_key(column: pl.Series, field: Field) -> pl.Series:
    """A column whose values are equal exactly where Hop's are, with null for what Hop calls null."""
    if field.type is HopType.STRING:
        if not settings.current().empty_differs_from_null and (empty := column == "").any():
            column = only(column, ~empty)
        column = trim(column, field.trim)
        return fold_case(column) if field.case_insensitive else column
    if field.type is HopType.NUMBER:
        bits = long_numbers.doubles(column).fill_nan(math.nan).reinterpret(dtype=pl.Int64)
        return bits.zip_with(bits >= 0, bits ^ _ALL_BUT_SIGN)
    if field.type is HopType.BIG_NUMBER:
        return sort_key(column, field)
    return column


def java_hash(column: pl.Series, field: Field) -> pl.Series:
    """Hop's `hashCode` of each value, as Int64 within the range of Java's int."""
    return map_distinct(lambda value: java_hash_value(value, field), column, field.type, HopType.INTEGER)


def java_hash_value(value: Value, field: Field) -> int:
    kind = field.type
    if is_null_value(value, field):
        return _NULL_HASHES.get(kind, 0)
    if kind is HopType.BOOLEAN:
        return 1231 if value else 1237
    if kind is HopType.BINARY:
        return _polynomial(memoryview(value).cast("b"), start=1)
    if kind is HopType.BIG_NUMBER:
        scale = -value.as_tuple().exponent
        unscaled = int(value.scaleb(scale, big_number.EXACT))
        words = [abs(unscaled) >> shift & 0xFFFF_FFFF for shift in range(0, unscaled.bit_length(), 32)]
        return _polynomial([_polynomial(words[::-1]) * (-1 if unscaled < 0 else 1), scale])
    if kind is HopType.INTERNET_ADDRESS:
        return _polynomial([int(convert_value(value, field, HopType.BIG_NUMBER))])
    if isinstance(value, str):
        return _polynomial(memoryview(convert_value(value, field, HopType.STRING).encode("utf-16-le")).cast("H"))
    bits = _double_bits(value) if kind is HopType.NUMBER else convert_value(value, field, HopType.INTEGER)
    return _polynomial([bits ^ bits >> 32])


_NULL_HASHES = {
    HopType.BOOLEAN: 1,
    HopType.DATE: 2,
    HopType.NUMBER: 4,
    HopType.STRING: 8,
    HopType.INTEGER: 16,
    HopType.BIG_NUMBER: 32,
    HopType.BINARY: 64,
    HopType.TIMESTAMP: 128,
    HopType.INTERNET_ADDRESS: 256,
    HopType.JSON: 512,
}


def _polynomial(terms: Iterable[int], start: int = 0) -> int:
    total = start
    for term in terms:
        total = (total * 31 + term) & 0xFFFF_FFFF
    return total - (total >> 31 << 32)


def _double_bits(value: float) -> int:
    return _NAN_BITS if value != value else struct.unpack("q", struct.pack("d", value))[0]
