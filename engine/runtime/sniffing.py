"""Shows rows as they pass, without ever holding up or failing the pipeline."""

import threading
from collections import deque
from typing import Any

from engine.errors import HopError
from engine.values.batch import Batch
from engine.values.field import Layout


class Sniffer:
    """Add it to a copy's read or write listeners; it keeps the latest rows."""

    def __init__(self, rows: int = 50) -> None:
        self._limit = rows
        self._batches: deque[Batch] = deque()
        self._lock = threading.Lock()

    def __call__(self, batch: Batch) -> None:
        with self._lock:
            self._batches.append(batch.slice(max(len(batch) - self._limit, 0)))
            while sum(map(len, self._batches)) - len(self._batches[0]) >= self._limit > 0:
                self._batches.popleft()

    def latest(self) -> Batch | None:
        with self._lock:
            alike = [batch for batch in self._batches if batch.layout == self._batches[-1].layout]
        if not alike:
            return None
        batch = Batch.concat(alike)
        return batch.slice(max(len(batch) - self._limit, 0))


def describe_fields(layout: Layout) -> list[dict[str, Any]]:
    return [
        {
            "name": field.name,
            "type": field.type.value,
            "length": field.length,
            "precision": field.precision,
            "mask": field.mask or "",
        }
        for field in layout
    ]


def rows_as_text(batch: Batch) -> list[tuple[str | None, ...]]:
    return list(zip(*(_as_text(batch, position) for position in range(len(batch.layout))), strict=True))


def rows_for_log(batch: Batch) -> list[str]:
    rows = rows_as_text(batch) if batch.layout else [()] * len(batch)
    return [", ".join(f"[{'null' if text is None else text}]" for text in row) for row in rows]


def _as_text(batch: Batch, position: int) -> list[str | None]:
    try:
        return batch.text(position).to_list()
    except HopError:
        return [None if value is None else str(value) for value in batch.stored(position)]
