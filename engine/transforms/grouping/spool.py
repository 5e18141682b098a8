from collections import deque
from collections.abc import Iterator

from engine.runtime.spill import Parked, Spill
from engine.values.batch import Batch

MEMORY_BYTES = 32 * 2**20


def size_of(batch: Batch) -> int:
    """In bytes. Polars' estimate leaves out the 16 that each text takes besides its characters."""
    return int(batch.frame.estimated_size()) + 16 * len(batch) * sum(
        not dtype.is_numeric() for dtype in batch.frame.dtypes
    )


class Spool:
    """Batches kept for later, in order: the first ones in memory and the rest on disk."""

    def __init__(self) -> None:
        self._batches: deque[Batch | Parked] = deque()
        self._bytes = 0
        self._spill: Spill | None = None

    def add(self, batch: Batch) -> None:
        self._bytes += size_of(batch)
        if self._bytes > MEMORY_BYTES:
            self._spill = self._spill or Spill()
        self._batches.append(self._spill.park(batch) if self._spill else batch)

    def __iter__(self) -> Iterator[Batch]:
        for batch in self._batches:
            if isinstance(batch, Parked):
                assert self._spill
                batch = self._spill.fetch(batch)
            yield batch

    def clear(self) -> None:
        if self._spill:
            self._spill.close()
        self._batches, self._bytes, self._spill = deque(), 0, None
