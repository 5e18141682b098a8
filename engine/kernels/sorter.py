"""A stable sort of more rows than fit in memory."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future

import polars as pl

from engine.kernels.ordering import Ordering
from engine.kernels.read_ahead import read_ahead
from engine.kernels.spill import Spill
from engine.kernels.spool import MEMORY_BYTES, Spool, detached, fit_to_keep
from engine.kernels.threads import second_thread
from engine.values.batch import Batch
from engine.values.field import Field
from engine.values.sizes import BATCH_ROWS
from engine.values.types import HopType

RUN_BYTES = 48 * 2**20
# The merge holds about one block of each run.
BLOCKS_PER_RUN = 64
# The types that have these columns and whose values are their own keys.
_KEY_TYPES: dict[object, HopType] = {pl.String: HopType.NONE, pl.Binary: HopType.BINARY}


class Sorter:
    """Cuts sorted runs into blocks, and reads those back in the order of each block's first key.

    Once some blocks are read, every row that comes before the next block's first row is among them.
    """

    def __init__(
        self, ordering: Ordering, memory_bytes: int = MEMORY_BYTES, new_spill: Callable[[], Spill] = Spill
    ) -> None:
        self._given = ordering
        self._run_bytes = min(RUN_BYTES, memory_bytes)
        self._waiting: list[Batch] = []
        self._waiting_bytes = 0
        self._blocks = Spool(memory_bytes, new_spill)
        self._block_runs: list[int] = []
        self._first_keys: list[pl.DataFrame] = []
        # It stores one run while the next arrives, and merges one portion while the one before leaves.
        self._beside = second_thread()
        self._storing: Future[None] | None = None

    def add(self, batch: Batch) -> None:
        if len(batch):
            self._waiting.append(self._with_keys(fit_to_keep(batch)))
            self._waiting_bytes += self._waiting[-1].size
        if self._waiting_bytes >= self._run_bytes:
            self._end_run()

    def sorted(self) -> Iterator[Batch]:
        portions: Iterable[list[Batch]] = [self._waiting]
        if self._storing:
            if self._waiting:
                self._end_run()
            self._storing.result()
            portions = self._merged()
        for rows, order in read_ahead(map(self._with_order, filter(None, portions)), self._beside):
            yield from _in_order(rows.select(range(self._width)), order, BATCH_ROWS)

    def close(self) -> None:
        self._beside.shutdown()
        self._blocks.clear()

    def _with_keys(self, batch: Batch) -> Batch:
        """Keys that are text take long to compute, so they travel with the rows."""
        given, self._width = self._given, len(batch.layout)
        positions, fields = list(given.positions), list(given.key_fields)
        for number, key in zip(range(len(positions)), given.keys(batch), strict=False):
            if kind := _KEY_TYPES.get(key.dtype.base_type()):
                positions[number] = len(batch.layout)
                fields[number] = Field("sort key", kind, descending=given.descending[number])
                batch = batch.append((fields[number], key))
        self._ordering = Ordering(positions, fields)
        return batch

    def _end_run(self) -> None:
        if self._storing:
            self._storing.result()
        self._storing = self._beside.submit(self._store_run, self._waiting)
        self._waiting, self._waiting_bytes = [], 0

    def _store_run(self, batches: list[Batch]) -> None:
        rows = _joined(batches)
        keys = self._ordering.keys(rows)
        order = self._ordering.order(keys)
        size = max(len(rows) // BLOCKS_PER_RUN, 1)
        for block in _in_order(rows, order, size):
            self._blocks.add(block)
            self._block_runs.append(len(self._first_keys))
        self._first_keys.append(detached(keys[order.gather_every(size)]))

    def _with_order(self, batches: list[Batch]) -> tuple[Batch, pl.Series]:
        rows = _joined(batches)
        return rows, self._ordering.order(self._ordering.keys(rows))

    def _merged(self) -> Iterator[list[Batch]]:
        """Portions of rows, each wholly before the next, with earlier runs first."""
        first_keys = pl.concat(self._first_keys)
        turns = self._ordering.order(first_keys).to_list()
        step = max(BLOCKS_PER_RUN, len(self._first_keys)) // 2
        # By run, the rows that were read but may not leave yet.
        held: dict[int, list[Batch]] = {}
        for start in range(0, len(turns), step):
            for turn in turns[start : start + step]:
                held.setdefault(self._block_runs[turn], []).append(self._blocks[turn])
            following = turns[start + step] if start + step < len(turns) else None
            ready = []
            for run in sorted(held):
                rows = Batch.concat(held.pop(run))
                count = len(rows)
                if following is not None:
                    ties_go_first = run <= self._block_runs[following]
                    keys, bound = self._ordering.keys(rows), first_keys.row(following)
                    count = self._ordering.count_before(keys, bound, inclusive=ties_go_first)
                ready.append(rows.slice(0, count))
                if count < len(rows):
                    held[run] = [rows.slice(count)]
            yield ready


def _joined(batches: list[Batch]) -> Batch:
    """Empties the list, so that the rows are not held twice."""
    rows = Batch.concat(batches)
    batches.clear()
    return rows.with_frame(rows.frame.rechunk())


def _in_order(rows: Batch, order: pl.Series, size: int) -> Iterator[Batch]:
    for start in range(0, len(order), size):
        yield rows.take(order.slice(start, size))
