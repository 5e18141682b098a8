import threading
from typing import TYPE_CHECKING

import polars as pl

from engine.definitions.options import options, tag
from engine.errors import HopError
from engine.runtime.description import Description, Given
from engine.runtime.transform import BatchTransform
from engine.values.batch import Batch
from engine.values.field import Field
from engine.values.types import HopType, column_of

if TYPE_CHECKING:
    from engine.connectors.databases.session import Session

_INTEGERS = range(-(2**63), 2**63)


@options
class SequenceOptions:
    field: str = tag("valuename", default="", label="Name of value", new="valuename")
    use_counter: bool = tag(default=False, label="Use counter to calculate sequence", new=True)
    counter_name: str = ""
    start: str = tag("start_at", default="1", label="Start at value")
    increment: str = tag("increment_by", default="1", label="Increment by")
    maximum: str = tag("max_value", default="999999999", label="Maximum value")
    use_database: bool = tag(default=False, label="Use DB to get sequence")
    connection: str = tag(default="", refers_to="rdbms", when="use_database")
    schema: str = tag(default="", label="Schema name", when="use_database")
    sequence: str = tag("seqname", default="", label="Sequence name", when="use_database")

    shown_first = ("field", "start", "increment", "maximum")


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
        if self._period:
            first %= self._period
        last = min(first + count, self._period or first + count) - 1
        if count and self._start + last * self._increment not in _INTEGERS:
            raise HopError("The counter has run out of the range of an Integer")
        steps = pl.int_range(first, first + count, eager=True)
        if self._period and first + count > self._period:
            steps %= self._period
        return steps * self._increment + self._start


class AddSequence(BatchTransform[SequenceOptions]):
    title = "Add sequence"
    category = "Transform"
    side_effect = "takes values from a database's sequence"
    _session: "Session | None" = None

    @classmethod
    def has_side_effect(cls, options: SequenceOptions) -> bool:
        return options.use_database

    @classmethod
    def describe(cls, options: SequenceOptions, given: Given) -> Description:
        return Description(given.input.plus(Field(options.field, HopType.INTEGER)))

    def open(self) -> None:
        if self.options.use_database:
            from engine.connectors.databases.access import connect  # which a counter has no need to load

            self._session = connect(self, self.options.connection)
        elif self.options.use_counter:
            self._counter = self._shared_counter()
        else:
            raise HopError("Neither a counter nor a database sequence is chosen")

    def process(self, batch: Batch) -> Batch:
        return batch.extended(self.outgoing, self._take(len(batch)))

    def close(self) -> None:
        if self._session:
            self._session.close()

    def _take(self, count: int) -> pl.Series:
        if not self._session:
            return self._counter.take(count)
        schema, sequence = self.resolve(self.options.schema), self.resolve(self.options.sequence)
        return column_of(self._session.next_values(schema, sequence, count), HopType.INTEGER)

    def _shared_counter(self) -> Counter:
        """Copies share it, and so do other transforms of the pipeline that use its name."""
        options = self.options
        own = Counter(
            self.number(options.start, "The start value"),
            self.number(options.increment, "The increment"),
            self.number(options.maximum, "The maximum value"),
        )
        key = (Counter, self.resolve(options.counter_name) or options.field)
        shared: Counter = self.pipeline.shared.setdefault(key, own)
        return shared
