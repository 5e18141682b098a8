"""A nested pipeline through which the rows of a transform stream."""

from collections.abc import Callable, Iterable
from typing import Any

from engine.definitions.parsing import Definition
from engine.errors import HopError
from engine.runtime.execution import Call
from engine.runtime.pipeline import PipelineRun
from engine.runtime.producer import Producer
from engine.runtime.result import Result
from engine.runtime.transform import Transform
from engine.runtime.transform_copy import TransformCopy
from engine.values.batch import Batch
from engine.values.field import Layout


class StreamedPipeline:
    """The transform's own thread feeds it, and the thread of the copy that is tapped emits for the transform."""

    def __init__(self, owner: Transform[Any], definition: Definition, call: Call) -> None:
        call.run_configuration, call.streams = call.run_configuration or "local", True
        child = owner.nested(definition, call)
        if not isinstance(child, PipelineRun):
            raise HopError(f"Rows cannot stream through run configuration '{child.configuration.name}', only locally")
        self.child, self._owner = child, owner
        self._feed: tuple[Producer, Iterable[Batch]] | None = None
        self._tap: tuple[TransformCopy, Callable[[Batch], None]] | None = None
        self._started = False

    def feed(self, transform: str, batches: Iterable[Batch]) -> None:
        self._feed = self.child.producer(transform, writer=self._owner.copy.party), batches

    def tap(self, copy: TransformCopy, emit: Callable[[Batch], None]) -> None:
        self._tap = copy, emit
        copy.write_listeners.append(emit)

    def prepare(self) -> None:
        if not self.child.prepare():
            self._outcome()

    def run(self) -> Result:
        """Raises if the pipeline fails."""
        self.prepare()
        self._started = True
        own = self._owner.copy
        with own.written_by(self._tap[0].party if self._tap else own.party):
            self.child.start()
            try:
                self._pump()
                self._owner.await_copies([self._tap[0]] if self._tap else [])
            except BaseException:
                self.child.stop()
                raise
            finally:
                self.child.wait()
        result = self._outcome()
        if self._tap:
            copy, emit = self._tap
            emit(Batch.nulls(copy.output_layout or Layout(), 0))
        return result

    def close(self) -> None:
        """Ends a pipeline that was prepared, but whose turn never came."""
        if not self._started and self.child.started_at:
            self.child.stop()
            self.child.run()

    def _pump(self) -> None:
        if self._feed:
            producer, batches = self._feed
            for batch in batches:
                if not producer.put(batch):
                    break
            producer.finish()

    def _outcome(self) -> Result:
        self._owner.raise_if_stopped()
        result = self.child.result
        assert result
        if result.errors:
            raise HopError(f"Pipeline '{self.child.name}' failed. {result.reason}")
        return result
