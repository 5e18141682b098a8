"""Parts of texts by position, counted in UTF-16 code units as Java counts them."""

import polars as pl

from engine.values.text import utf16_length


def substring_value(text: str, start: int, end: int | None = None) -> str:
    """Positions are not negative. A character that the cut goes through is left out, where Java writes "?"."""
    if text.isascii():
        return text[start:end]
    units = text.encode("utf-16-le")[2 * start : None if end is None else 2 * end]
    return units.decode("utf-16-le", "ignore")


def substring(column: pl.Series, starts: pl.Series, ends: pl.Series) -> pl.Series:
    """Where 0 <= start <= end. A null position gives null."""
    if (utf16_length(column) == column.str.len_chars()).all():
        cut = pl.lit(column).str.slice(pl.lit(starts), pl.lit(ends - starts))
        return pl.select(pl.when(pl.lit(starts + ends).is_not_null()).then(cut)).to_series()
    rows = zip(column, starts, ends, strict=True)
    return pl.Series([None if None in row else substring_value(*row) for row in rows], dtype=pl.String)
