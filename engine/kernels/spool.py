from collections.abc import Callable, Iterator

import polars as pl

from engine.kernels.spill import Parked, Spill
from engine.values.batch import Batch
from engine.values.sizes import BATCH_ROWS

MEMORY_BYTES = 64 * 2**20


def detached(frame: pl.DataFrame) -> pl.DataFrame:
    """With texts of its own. Rows picked from a batch otherwise keep all of that batch's characters in memory."""
    return frame.with_columns(pl.col(pl.String) + "")


def fit_to_keep(batch: Batch) -> Batch:
    """A short batch may be what a filter left of a long one."""
    return batch.with_frame(detached(batch.frame)) if batch.layout and len(batch) < BATCH_ROWS // 4 else batch


class Spool:
    """Batches kept for later: the first ones in memory, and the rest on disk."""

    def __init__(self, memory_bytes: int = MEMORY_BYTES, new_spill: Callable[[], Spill] = Spill) -> None:
        self._memory_bytes, self._new_spill = memory_bytes, new_spill
        self._batches: list[Batch | Parked] = []
        self.size = 0
        self._spill: Spill | None = None

    def add(self, batch: Batch) -> None:
        self.size += batch.size
        if self.size > self._memory_bytes:
            self._spill = self._spill or self._new_spill()
        self._batches.append(self._spill.park(batch) if self._spill else batch)

    def __getitem__(self, number: int) -> Batch:
        batch = self._batches[number]
        if isinstance(batch, Batch):
            return batch
        assert self._spill
        return self._spill.fetch(batch)

    def __iter__(self) -> Iterator[Batch]:
        return map(self.__getitem__, range(len(self._batches)))

    def clear(self) -> None:
        if self._spill:
            self._spill.close()
        self._batches, self.size, self._spill = [], 0, None
