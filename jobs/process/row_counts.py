"""How many rows a transform read from a dataset or wrote to it, where its counters can tell."""

from collections.abc import Collection

from engine.runtime.transform_copy import TransformCopy
from engine.values.batch import Batch

# Their counters are of files, or of another pipeline's rows.
_COUNTING_OTHER_THINGS = {"getfilesrowscount", "metainject"}


class RowCounts:
    def __init__(self, copy: TransformCopy) -> None:
        self._copy = copy
        # Unlike `counters.written`, a row that takes two hops counts once.
        self._sent_on = 0
        # A transform without hops may keep rows only because somebody listens.
        if copy.routes:
            copy.write_listeners.append(self._count)

    @property
    def _emitted(self) -> int:
        return self._sent_on if self._copy.routes else self._copy.counters.written

    @property
    def has_ended(self) -> bool:
        return self._copy.status in ("Finished", "Stopped", "Halted")

    def rows(self, kind: str, writes: bool, touched: Collection[tuple[str, bool]]) -> int | None:
        """`touched` has the kind of each dataset of this copy, and whether that was written."""
        copy, counters = self._copy, self._copy.counters
        is_alone = sum(written == writes for _, written in touched) == 1
        if not is_alone or copy.status != "Finished" or copy.step.type.lower() in _COUNTING_OTHER_THINGS:
            return None
        if writes and kind == "table":
            return counters.output + counters.updated or None
        if not (counters.output if writes else counters.input):
            return None if counters.read or counters.input or counters.rejected or self._emitted else 0
        if writes:
            return counters.read - counters.rejected  # `output` counts headers too.
        if len(touched) > 1 and kind == "table":
            return None  # It looked for the rows that it writes.
        return counters.input if kind == "table" else min(counters.input, self._emitted + counters.rejected)

    def _count(self, batch: Batch) -> None:
        self._sent_on += len(batch)
