"""Cuts a stream into the groups of rows for which an executor runs its pipeline or workflow."""

import time
from collections.abc import Iterator, Sequence
from itertools import pairwise

from engine.values.batch import Batch
from engine.values.compare import equality_key


class RowGroups:
    """A group ends at `size` rows, where one of the `fields` changes, or after `seconds`. Zero means no such limit."""

    def __init__(self, size: int, fields: Sequence[str], seconds: float) -> None:
        self.size = size
        self._fields, self._seconds = fields, seconds
        self._pending: list[Batch] = []
        self._count = 0
        self._key: list[object] = []
        self._since = time.monotonic()

    def add(self, batch: Batch) -> Iterator[Batch]:
        """The groups that these rows complete."""
        if self._seconds and time.monotonic() - self._since >= self._seconds:
            yield from self.flush()
        for key, rows in self._runs(batch):
            if key != self._key:
                yield from self.flush()
                self._key = key
            start = 0
            while start < len(rows):
                self._pending.append(rows.slice(start, self.size - self._count if self.size else None))
                start += len(self._pending[-1])
                self._count += len(self._pending[-1])
                if self._count == self.size:
                    yield from self.flush()

    def flush(self) -> Iterator[Batch]:
        pending, self._pending, self._count = self._pending, [], 0
        if pending:
            self._since = time.monotonic()
            yield Batch.concat(pending)

    def _runs(self, batch: Batch) -> Iterator[tuple[list[object], Batch]]:
        keys = [equality_key(batch.column(name), batch.layout[name]) for name in self._fields]
        starts = {0, len(batch)}.union(*(key.ne_missing(key.shift()).arg_true() for key in keys))
        for start, end in pairwise(sorted(starts)):
            yield [key[start] for key in keys], batch.slice(start, end - start)
