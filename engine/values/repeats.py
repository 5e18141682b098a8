"""Texts often repeat within a column, and then it pays to work on each of them once."""

from collections.abc import Callable
from typing import cast

import polars as pl

_SAMPLE_ROWS = 512


def coded(text: pl.Series) -> pl.Series:
    """As a Categorical that shares its codes with no other column, so that they are freed with it."""
    return text.cast(pl.Categorical(pl.Categories.random()))


def once_per_text(function: Callable[[pl.Series], pl.Series], text: pl.Series) -> pl.Series:
    """For a function that gives equal texts equal results, keeps null as null, and raises no BadRows."""
    categories = coded(text)
    codes = categories.to_physical()
    count = 0 if (last := codes.max()) is None else cast(int, last) + 1
    distinct = pl.int_range(count, dtype=pl.UInt32, eager=True).cat.to(cast(pl.Categorical, categories.dtype))
    return function(distinct.cast(pl.String)).gather(codes)


def mostly_repeats(text: pl.Series) -> bool:
    """Judged by a sample."""
    step = len(text) // _SAMPLE_ROWS
    return step > 1 and text.gather_every(step).n_unique() < 0.9 * _SAMPLE_ROWS
