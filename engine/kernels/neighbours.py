import polars as pl

from engine.kernels.ordering import Ordering, run_starts
from engine.values.batch import Batch
from engine.values.types import Row


class Neighbours:
    """Follows, batch after batch, the runs of rows with equal keys. Each batch goes to one method only."""

    def __init__(self, ordering: Ordering) -> None:
        self._ordering = ordering
        self._last_key: Row | None = None
        self._last_run = self._last_rank = -1

    def starts(self, batch: Batch) -> pl.Series:
        """Whether each row is the first of its run."""
        keys = self._ordering.keys(batch)
        starts = run_starts(keys)
        if len(batch):
            starts.scatter(0, keys.row(0) != self._last_key)
            self._last_key = keys.row(-1)
        return starts

    def place(self, batch: Batch) -> tuple[pl.Series, pl.Series]:
        """The number of each row's run, and how many rows of that run came before it."""
        starts = self.starts(batch)
        runs = starts.cast(pl.Int64).cum_sum() + self._last_run
        positions = pl.int_range(len(batch), eager=True)
        run_began = pl.when(starts).then(positions).forward_fill().fill_null(-1 - self._last_rank)
        ranks = positions - pl.select(run_began).to_series()
        if len(batch):
            self._last_run, self._last_rank = runs[-1], ranks[-1]
        return runs.set_sorted(), ranks
