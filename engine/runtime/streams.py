"""A transform copy's ends of its hops: where its rows come from, and how they are dealt out."""

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import polars as pl

from engine.definitions.pipeline import Partitioning
from engine.errors import BadRows, HopError
from engine.kernels.layouts import shape
from engine.runtime.exchange import Exchange
from engine.runtime.queues import Party, Queue
from engine.values.batch import Batch
from engine.values.compare import java_hash
from engine.values.field import Layout
from engine.values.types import HopType


class Inlet:
    """The rows from one or more hops, all under the layout of the first to arrive."""

    def __init__(
        self,
        exchange: Exchange,
        reader: Party,
        queues: Sequence[Queue],
        on_read: Callable[[Batch], None],
        *,
        mixed_layouts: bool = False,
        safe_mode: bool = False,
    ) -> None:
        self._exchange, self._reader, self._on_read = exchange, reader, on_read
        self._mixed_layouts, self._safe_mode = mixed_layouts, safe_mode
        self._layout: Layout | None = None
        self.queues = deque(queues)

    @property
    def layout(self) -> Layout:
        """Known after the first read, even if that found no rows. Empty where the sender could not tell either."""
        return self._layout or next((queue.layout for queue in tuple(self.queues) if queue.layout), Layout())

    @property
    def never_ends(self) -> bool:
        """Known once every transform is open."""
        return self._exchange.never_ends(self.queues)

    def read(self) -> Batch | None:
        """The next batch, which is never empty, or None at the end."""
        batch = self._exchange.take(self._reader, self.queues)
        if batch is None:
            return None
        if self._layout is None:
            self._layout = batch.layout
        elif batch.layout != self._layout:
            batch = self._fit(batch, self._layout)
        self._on_read(batch)
        return batch

    def read_all(self) -> Batch:
        """All remaining rows in memory, as one batch that may be empty."""
        batches = list(self)
        return Batch.concat(batches) if batches else Batch.nulls(self.layout, 0)

    def with_layout(self) -> Iterator[Batch]:
        """The batches, or if there is none, an empty one that passes the layout on."""
        yield from self
        if self._layout is None:
            yield Batch.nulls(self.layout, 0)

    def __iter__(self) -> Iterator[Batch]:
        # Unlike a generator, this keeps no batch alive while it waits for the next.
        return iter(self.read, None)

    def _fit(self, batch: Batch, layout: Layout) -> Batch:
        if self._safe_mode and shape(batch.layout) != shape(layout):
            raise HopError(f"Safe mode: rows of different layouts meet here, ({layout}) and ({batch.layout})")
        if self._mixed_layouts:
            return batch
        if any(wanted.read_as != own.read_as for wanted, own in zip(layout, batch.layout, strict=False)):
            self._layout = layout = Layout(field.but(read_as=None) for field in layout)
        return batch.aligned(layout)


@dataclass(frozen=True)
class Route:
    """One hop: its queue to each copy of the target that this copy feeds."""

    target: str
    queues: list[Queue]
    # Set where rows are dealt to the target's copies by a field, or mirrored to them all.
    partitioning: Partitioning | None = None


class Outlet:
    """Deals rows to routes: round robin, a copy to each, or by partition."""

    def __init__(self, exchange: Exchange, routes: Sequence[Route], *, distribute: bool) -> None:
        self._exchange, self._distribute = exchange, distribute
        self._partitioned = [(route.queues, route.partitioning) for route in routes if route.partitioning]
        self._plain = [queue for route in routes if not route.partitioning for queue in route.queues]
        self._turn = 0
        self.queues = [queue for route in routes for queue in route.queues]

    def send(self, batch: Batch) -> int:
        """Returns what Hop counts as written: a row once for each queue that gets it, and once if there is none."""
        if self.queues and len(batch):
            self._exchange.pace(self.queues)
        deliveries = [*self._by_turn(batch)]
        for queues, partitioning in self._partitioned:
            deliveries += _by_partition(batch, queues, partitioning)
        for queue, share in deliveries:
            self._exchange.put(queue, share)
        return sum(len(share) for _, share in deliveries) if deliveries else len(batch)

    def announce(self, layout: Layout) -> None:
        """Tells the hops that got no row what their rows would have been like."""
        for queue in self.queues:
            queue.layout = queue.layout or layout

    def _by_turn(self, batch: Batch) -> list[tuple[Queue, Batch]]:
        count = len(self._plain)
        if count < 2 or not self._distribute or not len(batch):
            return [(queue, batch) for queue in self._plain]
        first, self._turn = self._turn, (self._turn + len(batch)) % count
        return [
            (self._plain[(first + offset) % count], batch.with_frame(batch.frame.gather_every(count, offset)))
            for offset in range(min(count, len(batch)))
        ]


def _by_partition(batch: Batch, queues: list[Queue], partitioning: Partitioning) -> list[tuple[Queue, Batch]]:
    if partitioning.mirrors or not len(batch):
        return [(queue, batch) for queue in queues]
    field = batch.layout[partitioning.field]
    try:
        column = batch.column(field.name)
    except BadRows as bad:
        raise HopError(f"Rows cannot be partitioned: {bad}") from None
    if field.type is not HopType.INTEGER:
        column = java_hash(column, field).cast(pl.Int64)
    elif column.has_nulls():
        column = column.fill_null(java_hash(column, field).cast(pl.Int64))
    partitions = column.abs() % len(queues)
    return [(queue, batch.filter(partitions == number)) for number, queue in enumerate(queues)]
