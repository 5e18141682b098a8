"""One run, as a Python program feeds, watches and ends it."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from types import TracebackType
from typing import Any, Self

import polars as pl

from engine.api.frames import from_frame, to_frame
from engine.api.rows import Rows
from engine.errors import HopError
from engine.runtime.execution import Execution
from engine.runtime.log import LogLine, as_text
from engine.runtime.pipeline import PipelineRun
from engine.runtime.result import Result
from engine.values.field import Layout


class PlainRun:
    """Of a workflow or a pipeline. As a context manager it starts on entry, and is waited for on exit."""

    def __init__(self, execution: Execution) -> None:
        self.execution = execution
        self._lines: list[LogLine] = []
        execution.context.log.listeners.append(self._lines.append)
        self._started = False

    @property
    def log(self) -> str:
        return as_text(self._lines)

    def start(self) -> Self:
        if not self._started:
            self._started = True
            self.execution.start()
        return self

    def wait(self, seconds: float | None = None) -> Result:
        """Starts the run if need be. Raises TimeoutError if it is still running then."""
        self.start()
        if result := self.execution.wait(seconds):
            return result
        kind = self.execution.definition.kind.capitalize()
        raise TimeoutError(f"{kind} '{self.execution.name}' is still running after {seconds} s")

    def stop(self) -> Result:
        self.execution.stop()
        return self.wait()

    def __enter__(self) -> Self:
        return self.start()

    def __exit__(self, kind: type[BaseException] | None, error: BaseException | None, _: TracebackType | None) -> None:
        if error:
            self.execution.stop()
        self.wait()


class Run(PlainRun):
    """Of a pipeline. Set up listeners, then `start` it."""

    execution: PipelineRun

    def __init__(self, execution: PipelineRun) -> None:
        super().__init__(execution)
        injectors = (step.name for step in execution.definition.steps_that_run() if step.type.lower() == "injector")
        self._producers = {name.lower(): execution.producer(name) for name in injectors}

    def listen(self, transform: str, listener: Callable[[pl.DataFrame], None]) -> None:
        """Has each batch that the transform writes passed on, on the transform's thread. An exception fails it."""
        for copy in self.execution.copies_of(transform):
            copy.write_listeners.append(lambda batch: listener(to_frame(batch)))

    def collect(self, transform: str) -> Rows:
        copies = self.execution.copies_of(transform)
        rows = Rows(copies[0], self.execution.context)
        for copy in copies:
            copy.write_listeners.append(rows.batches.append)
        return rows

    def inject(self, injector: str, rows: pl.DataFrame | Iterable[Mapping[str, Any] | Sequence[Any]]) -> None:
        """Starts the run if need be, and waits while the pipeline is behind. Sequences follow the declared fields."""
        if injector.lower() not in self._producers:
            raise HopError(f"Pipeline '{self.execution.name}' has no Injector named '{injector}'")
        declared: Layout = self.execution.copies_of(injector)[0].step.options.no_rows().layout
        with self.execution.context.settings.applied():
            batch = from_frame(rows if isinstance(rows, pl.DataFrame) else _framed(list(rows), declared), declared)
        self.start()
        if not self._producers[injector.lower()].put(batch):
            reason = self.wait().reason or "it has ended"
            raise HopError(f"Pipeline '{self.execution.name}' takes no more rows: {reason}")

    def wait(self, seconds: float | None = None) -> Result:
        """It also ends the injectors' input."""
        self.start()
        for producer in self._producers.values():
            producer.finish()
        return super().wait(seconds)


def _framed(rows: list[Any], declared: Layout) -> pl.DataFrame:
    try:
        if rows and isinstance(rows[0], Mapping):
            return pl.from_dicts(rows, infer_schema_length=None)
        return pl.DataFrame(rows, schema=declared.names, orient="row", infer_schema_length=None)
    except (pl.exceptions.PolarsError, TypeError) as error:
        raise HopError(f"These rows do not fit the injector's fields ({declared}): {error}") from None
