from collections.abc import Iterator

import polars as pl

from engine.values.sizes import BATCH_ROWS


def expand(sizes: pl.Series) -> Iterator[tuple[pl.Series, pl.Series]]:
    """For `sizes[n]` rows for each n, a batch at a time: that n, and the row's number among them."""
    ends = sizes.cum_sum()
    starts, total = ends - sizes, int(sizes.sum())
    all_single = (sizes == 1).all()
    for first in range(0, total, BATCH_ROWS):
        rows = pl.int_range(first, min(first + BATCH_ROWS, total), eager=True)
        group = rows if all_single else ends.search_sorted(rows, side="right")
        yield group, rows - starts.gather(group)
