import threading
from collections.abc import Iterable

import polars as pl

from engine.definitions.options import options, tag
from engine.errors import HopError
from engine.runtime.transform import BatchTransform
from engine.values.batch import Batch
from engine.values.field import Field
from engine.values.types import HopType

_INTEGERS = range(-(2**63), 2**63)


@options
class SequenceOptions:
    field: str = tag("valuename", default="")
    use_counter: bool = False
    counter_name: str = ""
    start: str = tag("start_at", default="1")
    increment: str = tag("increment_by", default="1")
    maximum: str = tag("max_value", default="999999999")
    use_database: bool = False
    connection: str = tag(default="", refers_to="rdbms")
    schema: str = ""
    sequence: str = tag("seqname", default="")


class Counter:
    """Starts again once it would pass the limit, if the limit lies ahead of the start."""

    def __init__(self, start: int, increment: int, limit: int) -> None:
        self._start, self._increment = start, increment
        self._period = (limit - start) // increment + 1 if (limit - start) * increment > 0 else None
        self._taken = 0
        self._lock = threading.Lock()

    def take(self, count: int) -> pl.Series:
        with self._lock:
            first, self._taken = self._taken, self._taken + count
        parts = [pl.Series(dtype=pl.Int64)] if not count else []
        if self._period is not None and self._period < count:
            steps = pl.int_range(first, first + count, eager=True) % self._period
            return steps * self._increment + self._start
        while count:
            step = first % self._period if self._period else first
            length = min(count, self._period - step) if self._period else count
            parts.append(self._run(step, length))
            first, count = first + length, count - length
        return pl.concat(parts)

    def _run(self, step: int, length: int) -> pl.Series:
        first = self._start + step * self._increment
        if first + (length - 1) * self._increment not in _INTEGERS:
            raise HopError("The counter has run out of the range of an Integer")
        return pl.int_range(length, eager=True) * self._increment + first


class AddSequence(BatchTransform[SequenceOptions]):
    title = "Add sequence"

    @classmethod
    def refusals(cls, options: SequenceOptions) -> Iterable[str]:
        if options.use_database:
            yield "a database sequence is not supported"

    def open(self) -> None:
        options = self.options
        if not options.use_counter:
            raise HopError("Neither a counter nor a database sequence is chosen")
        counter = Counter(
            self.number(options.start, "The start value"),
            self.number(options.increment, "The increment"),
            self.number(options.maximum, "The maximum value"),
        )
        # Copies share it, and so do other transforms of the pipeline that use its name.
        key = (Counter, self.resolve(options.counter_name) or options.field)
        self._counter: Counter = self.pipeline.shared.setdefault(key, counter)

    def process(self, batch: Batch) -> Batch:
        return batch.append((Field(self.options.field, HopType.INTEGER), self._counter.take(len(batch))))
