"""Vectorised reading of numbers. A null in a result marks a row that is left to the exact path."""

import polars as pl

from engine.values import big_number
from engine.values.number_mask import NumberMask
from engine.values.rowwise import only, undecided
from engine.values.text import joined_bytes
from engine.values.types import HopType


def parse_numbers(text: pl.Series, mask: NumberMask, target: HopType) -> pl.Series:
    affixes = "".join(mask.positive + mask.negative)
    symbols = {mask.decimal, mask.group} if mask.group_size else {mask.decimal}
    if mask.multiplier != 1 or any(char.isdigit() or char in "E-" for char in symbols):
        return undecided(len(text), target)
    if any(char.isdigit() or char in symbols or char == "E" for char in affixes):
        return undecided(len(text), target)
    if target is HopType.INTEGER and mask.is_bare:
        # Beyond digits and a minus sign Polars takes only a leading plus sign, which sorts before them.
        whole = text.cast(pl.Int64, strict=False)
        if whole.null_count() == text.null_count() and not (text < "-").any():
            return whole
    plain = _plain_spelling(text, mask, whole_only=target is HopType.INTEGER)
    if target is not HopType.BIG_NUMBER:
        return plain.cast(target.dtype, strict=False)
    numbers = big_number.canonical(plain)
    if numbers.null_count() > plain.null_count() + (plain == "").sum():
        one_zero_at_most = plain.str.replace(r"^(-?)0*\.", "${1}0.").str.replace(r"^(-?)0+([0-9])", "${1}${2}")
        return big_number.canonical(one_zero_at_most)
    return numbers


def _plain_spelling(text: pl.Series, mask: NumberMask, *, whole_only: bool) -> pl.Series:
    """Digits, a minus sign and a point, though not always in an order that makes a number."""
    bare = mask.is_bare
    point = pl.escape_regex(mask.decimal)
    expected = b"0123456789-" + (b"" if whole_only or not mask.decimal.isascii() else mask.decimal.encode())
    if not bare or joined_bytes(text).translate(None, expected):
        grouped = mask.group_size and mask.group != mask.decimal
        body = f"(?:[0-9]*|{mask.grouped_digits})" if grouped else "[0-9]*"
        body += f"(?:{point}[0-9]*)?"
        if bare:
            text = only(text, text.str.contains(f"^-?{body}$"))
        else:
            positive, negative = (
                only(text, text.str.contains(f"^{pl.escape_regex(prefix)}{body}{pl.escape_regex(suffix)}$"))
                .str.strip_prefix(prefix)
                .str.strip_suffix(suffix)
                for prefix, suffix in (mask.positive, mask.negative)
            )
            text = positive.fill_null("-" + negative)
        if grouped:
            text = text.str.replace_all(mask.group, "", literal=True)
        if whole_only:
            return text.str.split_exact(mask.decimal, 1).struct[0]
    return text if mask.decimal == "." else text.str.replace(mask.decimal, ".", literal=True)
