"""A nested pipeline through which the rows of a transform stream."""

from collections import deque
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from engine.definitions.parsing import Definition
from engine.errors import HopError
from engine.runtime.execution import Call
from engine.runtime.failure import Failed, Failure
from engine.runtime.pipeline import PipelineRun
from engine.runtime.producer import Producer
from engine.runtime.result import Result
from engine.runtime.streams import Outlet
from engine.runtime.transform import Transform
from engine.runtime.transform_copy import BatchListener, TransformCopy
from engine.values.batch import Batch
from engine.values.field import Layout


class Feed(NamedTuple):
    producer: Producer
    batches: Iterator[Batch]


class Tap(NamedTuple):
    copy: TransformCopy
    emit: BatchListener
    outlet: Outlet


class StreamedPipeline:
    """The transform's own thread feeds it, and the thread of a copy that is tapped emits for the transform."""

    def __init__(self, owner: Transform[Any], definition: Definition, call: Call) -> None:
        call.run_configuration, call.streams = call.run_configuration or "local", True
        child = owner.nested(definition, call)
        if not isinstance(child, PipelineRun):
            raise HopError(f"Rows cannot stream through run configuration '{child.configuration.name}', only locally")
        self.child, self._owner = child, owner
        owner.copy.inner_copies = child.copies
        self._first_feeds: list[Feed] = []
        self._feeds: list[Feed] = []
        self._taps: list[Tap] = []
        self._started = False

    def feed(self, transform: str, batches: Iterable[Batch], *, first: bool = False) -> None:
        """Feeds take turns, once those that go `first` have been fed whole."""
        producer = self.child.producer(transform, writer=self._owner.copy.party)
        (self._first_feeds if first else self._feeds).append(Feed(producer, iter(batches)))

    def tap(self, copy: TransformCopy, emit: BatchListener, outlet: Outlet | None = None) -> None:
        """`emit` writes to the outlet, which no other tap may share. By default that is the transform's output."""
        self._taps.append(Tap(copy, emit, outlet or self._owner.copy.output))
        copy.write_listeners.append(emit)

    def prepare(self) -> None:
        if not self.child.prepare():
            self._outcome()

    def run(self) -> Result:
        """Raises if the pipeline fails."""
        self.prepare()
        self._started = True
        for tap in self._taps:
            self._owner.pipeline.exchange.lend(tap.outlet.queues, tap.copy.party)
        self.child.start()
        try:
            for feed in self._first_feeds:
                _pump([feed])
            _pump(self._feeds)
            self._owner.await_copies([tap.copy for tap in self._taps])
        except BaseException:
            self.child.stop()
            raise
        finally:
            self.child.wait()
        result = self._outcome()
        for tap in self._taps:
            tap.emit(Batch.nulls(tap.copy.output_layout or Layout(), 0))
        return result

    def close(self) -> None:
        """Ends a pipeline that was prepared, but whose turn never came."""
        if not self._started and self.child.started_at:
            self.child.stop()
            self.child.run()

    def _outcome(self) -> Result:
        self._owner.raise_if_stopped()
        result = self.child.result
        assert result
        if result.errors:
            raise Failed(f"Pipeline '{self.child.name}' failed. {result.reason}", result.failure or Failure())
        return result


def _pump(feeds: Iterable[Feed]) -> None:
    waiting = deque(feeds)
    while waiting:
        feed = waiting.popleft()
        batch = next(feed.batches, None)
        if batch is not None and feed.producer.put(batch):
            waiting.append(feed)
        else:
            feed.producer.finish()
