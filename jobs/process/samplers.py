"""Keep the first, the last or random ones of the rows that a transform writes."""

import random
import threading
from abc import ABC, abstractmethod
from contextlib import suppress

from engine.errors import HopError
from engine.runtime.sniffing import Sniffer
from engine.values.batch import Batch
from engine.values.field import Layout
from engine.values.types import Row


class Sampler(ABC):
    """A write listener. It leaves out rows that cannot be read, and those whose layout is not the first one's."""

    # As Hop's names for the sets have it.
    word: str

    def __init__(self, size: int) -> None:
        self.layout = Layout()
        self._size, self._seen = size, 0
        self._rows: list[Row] = []
        self._lock = threading.Lock()

    def __call__(self, batch: Batch) -> None:
        with self._lock, suppress(HopError):
            if not self._seen:
                self.layout = batch.layout
            if batch.layout == self.layout:
                self._add(batch)
                self._seen += len(batch)

    def rows(self) -> list[Row]:
        return self._rows

    @abstractmethod
    def _add(self, batch: Batch) -> None: ...


class FirstRows(Sampler):
    word = "First"

    def _add(self, batch: Batch) -> None:
        if self._seen < self._size:
            self._rows += batch.slice(0, self._size - self._seen).rows()


class LastRows(Sampler):
    word = "Last"

    def __init__(self, size: int) -> None:
        super().__init__(size)
        self._sniffer = Sniffer(size)

    def rows(self) -> list[Row]:
        """The newest first, as in Hop."""
        with suppress(HopError):
            if batch := self._sniffer.latest():
                return batch.rows()[::-1]
        return []

    def _add(self, batch: Batch) -> None:
        self._sniffer(batch)


class RandomRows(Sampler):
    word = "Random"

    def _add(self, batch: Batch) -> None:
        # A draw from all rows so far says how many the batch gives. Those that are kept stand in for the earlier ones.
        total = self._seen + len(batch)
        drawn = random.sample(range(total), min(self._size, total))
        if new := [position - self._seen for position in drawn if position >= self._seen]:
            self._rows = random.sample(self._rows, len(drawn) - len(new)) + batch.take(new).rows()
