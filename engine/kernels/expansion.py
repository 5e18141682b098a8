from collections.abc import Iterator

import polars as pl

from engine.values.sizes import rows_per_batch


def expand(sizes: pl.Series, row_bytes: float = 0) -> Iterator[tuple[pl.Series, pl.Series]]:
    """For `sizes[n]` rows for each n, a batch at a time: that n, and the row's number among them."""
    ends = sizes.cum_sum()
    starts, total = ends - sizes, int(sizes.sum())
    all_single = (sizes == 1).all()
    step = rows_per_batch(row_bytes)
    for first in range(0, total, step):
        rows = pl.int_range(first, min(first + step, total), eager=True)
        group = rows if all_single else ends.search_sorted(rows, side="right")
        yield group, rows - starts.gather(group)
