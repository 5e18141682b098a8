"""Vectorised writing of numbers. A null in a result marks a row that is left to the exact path."""

from dataclasses import replace
from typing import TypeVar, cast

import polars as pl

from engine.values import big_number
from engine.values.number_mask import NumberMask
from engine.values.rowwise import only, undecided
from engine.values.types import HopType, repeated

# Any decimal of this many digits survives the trip through a double.
_SAFE_DIGITS = 15
# Polars may write a smaller double with an exponent.
_LEAST_WITHOUT_EXPONENT = 1e-4

Double = TypeVar("Double", float, pl.Series)


def format_numbers(column: pl.Series, kind: HopType, mask: NumberMask) -> pl.Series:
    if mask.exponent_digits or (mask.multiplier != 1 and kind is not HopType.NUMBER) or mask.group.isdigit():
        return undecided(len(column), HopType.STRING)
    if (plain := plain_numbers(column, kind, mask)) is not None:
        return plain.cast(pl.String)
    places: int | None
    if kind is HopType.NUMBER:
        if not mask.rounding.startswith("half"):
            return undecided(len(column), HopType.STRING)
        negative = column.reinterpret(dtype=pl.Int64) < 0
        digits, places = _double_digits((column * mask.multiplier).abs(), mask)
    elif kind is HopType.INTEGER:
        negative, digits, places = column < 0, column.cast(pl.String).str.strip_prefix("-"), 0
    else:
        negative = column.str.starts_with("-")
        digits, places = _decimal_digits(column.str.strip_prefix("-"), mask), None
    body = _lay_out(digits, places, mask)
    positive = _between(body, *mask.positive)
    return _between(body, *mask.negative).zip_with(negative, positive) if negative.any() else positive


def plain_numbers(column: pl.Series, kind: HopType, mask: NumberMask) -> pl.Series | None:
    """Integers or Decimals that Polars itself writes just as the mask does, if there are such."""
    if not mask.is_bare or not _is_unadorned(mask) or mask.exponent_digits or mask.multiplier != 1:
        return None
    if kind is HopType.INTEGER:
        return None if mask.min_fraction else column
    places = mask.min_fraction
    if kind is not HopType.NUMBER or (places and mask.decimal != ".") or not mask.rounding.startswith("half"):
        return None
    size, fixed = column.abs(), replace(mask, max_fraction=places)
    if not _rounds_exactly(size, fixed) or (mask.max_fraction > places and _has_more_decimals(size, places)):
        return None
    rounded, negative = _rounded(size, fixed), column.reinterpret(dtype=pl.Int64) < 0
    if negative.any():
        # Java writes -0.00, which no Decimal holds.
        if (negative & (rounded == 0)).any():
            return None
        rounded = (-rounded).zip_with(negative, rounded)
    return _as_decimals(rounded, fixed)


def _has_more_decimals(size: pl.Series, places: int) -> bool:
    # A whole column, because Polars multiplies by the reciprocal of a single divisor, and that is not exact.
    scale = repeated(10.0**places, HopType.NUMBER, len(size))
    return ((size * scale).round() / scale != size).any()


def _rounds_exactly(size: pl.Series, mask: NumberMask) -> bool:
    return mask.max_fraction <= _SAFE_DIGITS and (size < 10.0 ** (_SAFE_DIGITS - mask.max_fraction)).all()


def _double_digits(size: pl.Series, mask: NumberMask) -> tuple[pl.Series, int | None]:
    """Rounded and unsigned, with the number of decimals if all have the same."""
    places = mask.max_fraction
    if _rounds_exactly(size, mask):
        return _as_decimals(_rounded(size, mask), mask).cast(pl.String), places
    size = only(size, size < 10.0**_SAFE_DIGITS)
    if not places:
        return _as_decimals(_rounded(size, mask), mask).cast(pl.String), 0
    # Java writes the shortest digits that identify the double, and rounds only if they do not fit.
    shortest = only(size, (size >= _LEAST_WITHOUT_EXPONENT) | (size == 0)).cast(pl.String)
    digits = only(shortest, shortest.str.len_bytes() - shortest.str.find(".", literal=True) <= places + 1)
    if places <= _SAFE_DIGITS and digits.null_count() > size.null_count():
        whole = size.floor()
        rounded = whole.cast(pl.Int64).cast(pl.Decimal(38, places)) + _as_decimals(_rounded(size - whole, mask), mask)
        digits = digits.fill_null(rounded.cast(pl.String))
    return digits, None


def _rounded(size: pl.Series, mask: NumberMask) -> pl.Series:
    """The nearest count of the mask's last decimal, by the exact binary value."""
    scale = 10.0**mask.max_fraction
    scaled = size * scale
    units = scaled.round(mode="half_to_even")
    tie = (scaled - units).abs() == 0.5
    if tie.any():
        # The product was rounded too. Dekker's method recovers by how much, which says on what side it truly lies.
        size_high, scale_high = _high_half(size), _high_half(scale)
        size_low, scale_low = size - size_high, scale - scale_high
        lost = size_high * scale_high - scaled + size_high * scale_low + size_low * scale_high + size_low * scale_low
        up = lost >= 0 if mask.rounding == "half_up" else lost > 0
        if mask.rounding == "half_even":
            tie &= lost != 0
        units = (scaled.floor() + up.cast(pl.Float64)).zip_with(tie, units)
    return units


def _as_decimals(units: pl.Series, mask: NumberMask) -> pl.Series:
    return (units / 10.0**mask.max_fraction).cast(pl.Decimal(38, mask.max_fraction))


def _high_half(value: Double) -> Double:
    spread = value * (2.0**27 + 1)
    return spread - (spread - value)


def _decimal_digits(size: pl.Series, mask: NumberMask) -> pl.Series:
    fits = size.str.contains(rf"^[0-9]+(?:\.[0-9]{{0,{mask.max_fraction}}})?$")
    if fits.all() or mask.rounding not in ("half_even", "half_up"):
        return only(size, fits)
    decimals = big_number.as_decimals(size)
    if decimals is None:
        return only(size, fits)
    mode = "half_to_even" if mask.rounding == "half_even" else "half_away_from_zero"
    return decimals.round(mask.max_fraction, mode=mode).cast(pl.String)  # type: ignore[arg-type]


def _is_unadorned(mask: NumberMask) -> bool:
    """The whole part is written as it is."""
    keeps_zero = mask.min_whole == 1 or not mask.min_whole + mask.max_fraction
    return keeps_zero and not mask.group_size and not mask.always_point


def _lay_out(digits: pl.Series, places: int | None, mask: NumberMask) -> pl.Series:
    if _is_unadorned(mask) and (places == mask.min_fraction or digits.str.contains(".", literal=True).all()):
        digits = digits if places == mask.min_fraction else _without_spare_zeros(digits, mask.min_fraction)
        return digits if mask.decimal == "." else digits.str.replace(".", mask.decimal, literal=True)
    whole, fraction = digits.str.split_exact(".", 1).struct.unnest()
    fraction = fraction.fill_null("").str.strip_chars_end("0")
    if mask.min_fraction:
        fraction = fraction.str.pad_end(mask.min_fraction, "0")
    if mask.min_whole > 1:
        whole = whole.str.zfill(mask.min_whole)
    elif not mask.min_whole:
        whole = whole.zip_with(fraction == "", whole.str.strip_chars_start("0"))
    if mask.group_size:
        whole = _grouped(whole, mask)
    pointed = pl.select(pl.concat_str(whole, pl.lit(mask.decimal), fraction)).to_series()
    return pointed if mask.min_fraction or mask.always_point else whole.zip_with(fraction == "", pointed)


def _without_spare_zeros(digits: pl.Series, least_places: int) -> pl.Series:
    """For digits that all have a point."""
    shortened = digits.str.strip_chars_end("0")
    if not least_places:
        return shortened.str.strip_suffix(".")
    return shortened.str.pad_end(digits.str.find(".", literal=True) + (1 + least_places), "0")


def _grouped(whole: pl.Series, mask: NumberMask) -> pl.Series:
    size = mask.group_size
    groups = -(-cast(int, whole.str.len_bytes().max() or 0) // size)
    if groups < 2:
        return whole
    padded = whole.str.pad_start(groups * size)
    pieces = [padded.str.slice(start, size) for start in range(0, groups * size, size)]
    return pl.select(pl.concat_str(pieces, separator=mask.group)).to_series().str.strip_chars_start(f" {mask.group}")


def _between(body: pl.Series, prefix: str, suffix: str) -> pl.Series:
    body = prefix + body if prefix else body
    return body + suffix if suffix else body
