"""Exact arithmetic on BigNumber values and columns.

Polars' Decimal rounds and overflows without a word, so a column becomes one only where its digits are sure to fit.
"""

import decimal
import operator
from collections.abc import Callable
from decimal import Decimal
from functools import cache, reduce
from typing import cast

import polars as pl

from engine.errors import RowError
from engine.values.rowwise import map_distinct, map_rows, only, patch, refuse
from engine.values.sizes import FEW_ROWS
from engine.values.types import HopType, column_of, values_of

# Python's default context rounds to 28 digits, so `a + b` on Decimals is not exact: use `EXACT.add(a, b)`.
EXACT = decimal.Context(prec=decimal.MAX_PREC, Emax=decimal.MAX_EMAX, Emin=decimal.MIN_EMIN)
QUOTIENT_DIGITS = 34

_POLARS_DIGITS = 38
_DIGITS, _COMPLEMENTS = "0123456789", "9876543210"
_EXPONENT_BIAS = 5_000_000


def from_float(value: float) -> Decimal:
    """The shortest decimal that reads back as the same double, with Java's scale."""
    number = Decimal(repr(value))
    if not number.is_finite():
        raise ValueError("a BigNumber cannot hold it")
    if value and not 1e-3 <= abs(value) < 1e7:
        digits = len(number.normalize(EXACT).as_tuple().digits)
        number = number.quantize(Decimal((0, (1,), min(number.adjusted() - max(digits, 2) + 1, 0))), context=EXACT)
    return EXACT.plus(number)


def quotient(dividend: Decimal, divisor: Decimal) -> Decimal:
    """To at least 34 digits, and never fewer than the operands have. Raises RowError for a zero divisor."""
    if not divisor:
        raise RowError("Division by zero")
    digits = max(QUOTIENT_DIGITS, len(dividend.as_tuple().digits) + len(divisor.as_tuple().digits))
    return EXACT.plus(_context(digits).divide(dividend, divisor))


def add(left: pl.Series, right: pl.Series) -> pl.Series:
    return _sum(left, right, operator.add, EXACT.add)


def subtract(left: pl.Series, right: pl.Series) -> pl.Series:
    return _sum(left, right, operator.sub, EXACT.subtract)


def totals(lists: pl.Series) -> pl.Series:
    """The sum of each list of numbers, which holds no null. Null for an empty list."""
    filled = lists.list.len() > 0
    rows = lists.to_frame("text").with_row_index("list").filter(filled).explode("text")
    numbers = as_decimals(rows["text"], headroom=len(str(rows.height))) if rows.height >= FEW_ROWS else None
    if numbers is None:
        sums = (reduce(EXACT.add, map(Decimal, texts)) if texts else None for texts in lists.to_list())
        return column_of(sums, HopType.BIG_NUMBER)
    scales = _scales(rows["text"])
    rows = rows.select("list", number=numbers, spare_zeros=_most(scales) - scales)
    summed = rows.group_by("list", maintain_order=True).agg(pl.col("number").sum(), pl.col("spare_zeros").min())
    return _from_decimals(summed["number"], summed["spare_zeros"]).gather(only(filled.cum_sum() - 1, filled))


def multiply(left: pl.Series, right: pl.Series) -> pl.Series:
    shapes = _shapes(left, right)
    if shapes:
        (left_whole, left_scales), (right_whole, right_scales) = shapes
        scale = _most(left_scales) + _most(right_scales)
        if left_whole + right_whole + scale <= _POLARS_DIGITS:
            # A product has the larger of its operands' scales, so one of them is given the sum.
            product = _decimals(left, scale) * _decimals(right, _most(right_scales))
            return _from_decimals(product, scale - left_scales - right_scales)
    return combine(EXACT.multiply, left, right)


def divide(left: pl.Series, right: pl.Series) -> pl.Series:
    """Raises BadRows for zero divisors."""
    present = left.is_not_null() & right.is_not_null()
    refuse(present & right.str.contains(r"^0(?:\.0*)?(?:E|$)"), "Division by zero")
    if _most(left.str.len_bytes()) + _most(right.str.len_bytes()) > QUOTIENT_DIGITS:
        return combine(quotient, left, right)
    # Every row gets the same number of digits, so the loop can stay in C.
    operands = (map(Decimal, column.fill_null("1").to_list()) for column in (left, right))
    quotients = map(EXACT.plus, map(_context(QUOTIENT_DIGITS).divide, *operands))
    return only(pl.Series(list(map(str, quotients)), dtype=pl.String), present)


def without_spare_zeros(column: pl.Series, *operands: pl.Series) -> pl.Series:
    """A whole number without decimals, and any other without the zeros that go past the decimals of its operands."""
    ends_in_zero = column.str.ends_with("0")
    if not ends_in_zero.any():
        return column
    padded = ends_in_zero & column.str.contains(".", literal=True) & ~column.str.contains("E", literal=True)
    stripped = column.str.strip_chars_end("0")
    least = pl.max_horizontal(0, *map(_scales, operands)) - _scales(stripped)
    kept = pl.select(pl.lit(column).str.head(least.clip(0) + stripped.str.len_bytes())).to_series()
    trimmed = stripped.str.strip_suffix(".").zip_with(stripped.str.ends_with("."), kept)
    return trimmed.zip_with(padded, column)


def combine(function: Callable[[Decimal, Decimal], Decimal], left: pl.Series, right: pl.Series) -> pl.Series:
    """Row by row; null where either is null."""
    operands = [values_of(column, HopType.BIG_NUMBER) for column in (left, right)]
    return map_rows(
        lambda a, b: None if a is None or b is None else EXACT.plus(function(a, b)), operands, HopType.BIG_NUMBER
    )


def as_decimals(column: pl.Series, headroom: int = 1) -> pl.Series | None:
    """As a Polars Decimal with `headroom` more whole digits free (for a sum: the digits of the row count), or None."""
    shape = _shape(column)
    if shape is None or shape[0] + _most(shape[1]) + headroom > _POLARS_DIGITS:
        return None
    return _decimals(column, _most(shape[1]))


def from_decimals(column: pl.Series) -> pl.Series:
    """A Polars Decimal column as a BigNumber column."""
    return _respelled(column.cast(pl.String))


def canonical(text: pl.Series) -> pl.Series:
    """The texts that are spelled as a BigNumber column holds them, with null for the rest."""
    return only(text, text.str.contains(r"^(?:-?[1-9][0-9]*(?:\.[0-9]+)?|-?0\.0{0,5}[1-9][0-9]*|0(?:\.0{1,6})?)$"))


def order_key(column: pl.Series) -> pl.Series:
    """Text that sorts as the numbers do, whatever their scale: sign, magnitude, digits, complemented if negative."""
    if len(column) < FEW_ROWS or column.str.contains("E", literal=True).any():
        return map_distinct(_order_key, column, HopType.BIG_NUMBER, HopType.STRING)
    significant = column.str.replace(".", "", literal=True).str.strip_chars_start("-0")
    magnitude = significant.str.len_bytes().cast(pl.Int64) - _scales(column) + (_EXPONENT_BIAS - 1)
    key = magnitude.cast(pl.String) + significant.str.strip_chars_end("0")
    signed = "2" + key
    if (negative := column.str.starts_with("-")).any():
        signed = ("0" + key.str.replace_many(list(_DIGITS), list(_COMPLEMENTS)) + "~").zip_with(negative, signed)
    return pl.Series(["1"]).zip_with((significant == "").fill_null(False), signed)


def _order_key(value: Decimal | None) -> str | None:
    if not value:
        return None if value is None else "1"
    key = f"{value.adjusted() + _EXPONENT_BIAS:07}" + "".join(map(str, value.as_tuple().digits)).rstrip("0")
    return f"2{key}" if value > 0 else f"0{key.translate(str.maketrans(_DIGITS, _COMPLEMENTS))}~"


@cache
def _context(digits: int) -> decimal.Context:
    return decimal.Context(prec=digits, rounding=decimal.ROUND_HALF_EVEN, Emax=EXACT.Emax, Emin=EXACT.Emin)


def _sum(
    left: pl.Series,
    right: pl.Series,
    on_columns: Callable[[pl.Series, pl.Series], pl.Series],
    on_values: Callable[[Decimal, Decimal], Decimal],
) -> pl.Series:
    shapes = _shapes(left, right)
    if shapes:
        (left_whole, left_scales), (right_whole, right_scales) = shapes
        scales = left_scales.zip_with(left_scales > right_scales, right_scales)
        scale = max(_most(left_scales), _most(right_scales))
        if max(left_whole, right_whole) + scale < _POLARS_DIGITS:
            return _from_decimals(on_columns(_decimals(left, scale), _decimals(right, scale)), scale - scales)
    return combine(on_values, left, right)


def _shapes(*columns: pl.Series) -> list[tuple[int, pl.Series]]:
    shapes = [shape for column in columns if len(column) >= FEW_ROWS and (shape := _shape(column))]
    return shapes if len(shapes) == len(columns) else []


def _shape(column: pl.Series) -> tuple[int, pl.Series] | None:
    """An upper bound on the whole digits, and each row's decimals."""
    if column.str.contains("E", literal=True).any():
        return None
    scales = _scales(column)
    return _most(column.str.len_bytes() - scales), scales


def _scales(column: pl.Series) -> pl.Series:
    return (column.str.len_bytes() - column.str.find(".", literal=True) - 1).fill_null(0).cast(pl.Int64)


def _most(counts: pl.Series) -> int:
    return cast(int, counts.max() or 0)


def _decimals(column: pl.Series, scale: int) -> pl.Series:
    return column.cast(pl.Decimal(_POLARS_DIGITS, scale))


def _from_decimals(column: pl.Series, spare_zeros: pl.Series) -> pl.Series:
    text = column.cast(pl.String)
    if _most(spare_zeros):
        text = pl.select(pl.lit(text).str.head(text.str.len_bytes() - spare_zeros).str.strip_suffix(".")).to_series()
    return _respelled(text)


def _respelled(text: pl.Series) -> pl.Series:
    # Python writes what is smaller than this with an exponent.
    tiny = text.str.starts_with("0.000000") | text.str.starts_with("-0.000000")
    if not tiny.any():
        return text
    kind = HopType.BIG_NUMBER
    return patch(text, tiny.arg_true(), lambda: map_distinct(lambda value: value, text.filter(tiny), kind, kind))
