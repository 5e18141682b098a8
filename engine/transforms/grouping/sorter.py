"""A stable sort of more rows than fit in memory."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import polars as pl

from engine.runtime.spill import Parked, Spill
from engine.transforms.grouping.ordering import Ordering
from engine.transforms.grouping.spool import size_of
from engine.values.batch import BATCH_ROWS, Batch

RUN_BYTES = 48 * 2**20
# A run is read back in this many blocks, and the merge holds about one block of each run.
BLOCKS_PER_RUN = 64
_LEAST_BLOCK_ROWS = 256


@dataclass(frozen=True, slots=True)
class _Block:
    run: int
    rows: Parked


class Sorter:
    """Writes sorted runs to disk, then reads their blocks back in the order of each block's first key.

    Once some blocks are read, every row that comes before the next block's first row is among them.
    """

    def __init__(self, ordering: Ordering, new_spill: Callable[[], Spill] = Spill, run_rows: int | None = None) -> None:
        self._ordering, self._new_spill, self._run_rows = ordering, new_spill, run_rows
        self._waiting: list[Batch] = []
        self._rows = self._bytes = 0
        self._spill: Spill | None = None
        self._blocks: list[_Block] = []
        self._first_keys: list[pl.DataFrame] = []

    def add(self, batch: Batch) -> None:
        self._waiting.append(batch)
        self._rows += len(batch)
        self._bytes += size_of(batch)
        if self._bytes >= RUN_BYTES or (self._run_rows and self._rows >= self._run_rows):
            self._park_run()

    def sorted(self) -> Iterator[Batch]:
        if self._spill:
            if self._rows:
                self._park_run()
            yield from self._merged(self._spill)
        elif self._rows:
            rows = self._take_waiting()
            yield from _in_order(rows, self._ordering.order(self._ordering.keys(rows)), BATCH_ROWS)

    def close(self) -> None:
        if self._spill:
            self._spill.close()

    def _take_waiting(self) -> Batch:
        rows = Batch.concat(self._waiting)
        self._waiting, self._rows, self._bytes = [], 0, 0
        return rows.with_frame(rows.frame.rechunk())

    def _park_run(self) -> None:
        self._spill = self._spill or self._new_spill()
        rows = self._take_waiting()
        keys = self._ordering.keys(rows)
        order = self._ordering.order(keys)
        size, run = max(len(rows) // BLOCKS_PER_RUN, _LEAST_BLOCK_ROWS), len(self._first_keys)
        self._blocks += [_Block(run, self._spill.park(block)) for block in _in_order(rows, order, size)]
        # Copied through Python, since gathered texts would keep the whole run's characters in memory.
        self._first_keys.append(pl.DataFrame(keys[order.gather_every(size)].rows(), keys.schema, orient="row"))

    def _merged(self, spill: Spill) -> Iterator[Batch]:
        first_keys = pl.concat(self._first_keys)
        turns = self._ordering.order(first_keys).to_list()
        step = max(BLOCKS_PER_RUN // 2, len(self._first_keys) // 2)
        # By run, the rows that were read but may not leave yet.
        held: dict[int, list[Batch]] = {}
        for start in range(0, len(turns), step):
            for turn in turns[start : start + step]:
                held.setdefault(self._blocks[turn].run, []).append(spill.fetch(self._blocks[turn].rows))
            following = turns[start + step] if start + step < len(turns) else None
            ready = []
            for run in sorted(held):
                rows = Batch.concat(held.pop(run))
                count = len(rows)
                if following is not None:
                    ties_go_first = run <= self._blocks[following].run
                    keys, bound = self._ordering.keys(rows), first_keys.row(following)
                    count = self._ordering.count_before(keys, bound, inclusive=ties_go_first)
                ready.append(rows.slice(0, count))
                if count < len(rows):
                    held[run] = [rows.slice(count)]
            rows = Batch.concat(ready)
            rows = rows.with_frame(rows.frame.rechunk())
            yield from _in_order(rows, self._ordering.order(self._ordering.keys(rows)), BATCH_ROWS)


def _in_order(rows: Batch, order: pl.Series, size: int) -> Iterator[Batch]:
    for start in range(0, len(order), size):
        yield rows.take(order.slice(start, size))
