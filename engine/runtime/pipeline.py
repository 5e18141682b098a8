"""Runs a pipeline: every transform copy on a thread of its own."""

import threading
import time
from contextlib import suppress
from typing import Any

from engine.definitions.pipeline import PipelineDefinition
from engine.definitions.run_configuration import RunConfiguration
from engine.definitions.whole_numbers import whole_number
from engine.errors import HopError, describe
from engine.runtime.context import RunContext
from engine.runtime.error_hop import ErrorHop
from engine.runtime.exchange import Exchange
from engine.runtime.execution import FAILURES, Call, Caller, Execution, Stopped, log_failure
from engine.runtime.failure import Failure, Place
from engine.runtime.log import LogLevel
from engine.runtime.producer import Producer
from engine.runtime.queues import Party
from engine.runtime.refusals import log_doubts, refuse, refuse_history, refuse_nested
from engine.runtime.registry import class_of, options_of
from engine.runtime.result import Counters, Result, ResultFile
from engine.runtime.stand_in import for_preview
from engine.runtime.timing import Activity, bottleneck
from engine.runtime.transform import Transform
from engine.runtime.transform_copy import TransformCopy
from engine.runtime.usage import at_work
from engine.runtime.wiring import wire
from engine.values.batch import Batch


class PipelineRun(Execution):
    def __init__(
        self,
        definition: PipelineDefinition,
        context: RunContext,
        call: Call,
        configuration: RunConfiguration,
        caller: Caller | None = None,
    ) -> None:
        super().__init__(definition, context, call, configuration, caller)
        refuse(definition)
        refuse_history(definition, {run.kind: run.configuration for run in (self.parent, self) if run})
        if not caller:
            refuse_nested(definition, configuration, context, self.variables)
        self.definition: PipelineDefinition = definition
        self.engine = configuration.local
        resolve = self.variables.resolve
        capacity = whole_number(resolve(self.engine.rowset_size), "The row set size", blank=10_000)
        joined = self.parent.exchange if call.streams and isinstance(self.parent, PipelineRun) else None
        self.exchange: Exchange = Exchange(capacity, joined)
        self.feedback_rows = 0
        if self.engine.show_feedback:
            self.feedback_rows = whole_number(resolve(self.engine.feedback_size), "The feedback size", blank=0)
        self.result_rows: list[Batch] = []
        self.result_files: dict[str, ResultFile] = {}
        self.copies = wire(self)
        self.transforms: list[Transform[Any]] = []
        self._first_failure: Failure | None = None
        self.on_stop(self.exchange.stop)

    def copies_of(self, transform: str) -> list[TransformCopy]:
        """For listening to a transform's rows, which can start before the run does."""
        copies = [copy for copy in self.copies if copy.step.name.lower() == transform.lower()]
        if not copies:
            raise HopError(f"Pipeline '{self.name}' runs no transform named '{transform}'")
        return copies

    def producer(self, transform: str, number: int = 0, writer: Party | None = None) -> Producer:
        """For feeding rows to a copy of a transform, usually an Injector. Ask for it before the run is prepared."""
        if self._prepared:
            raise HopError(f"Pipeline '{self.name}' has started, so no way into it can be added")
        copy = self.copies_of(transform)[number]
        producer = Producer(self.exchange, copy.party, writer)
        copy.incoming.setdefault("", []).append(producer.queue)
        return producer

    def end_early(self) -> None:
        """For a transform that stops its pipeline on purpose, which then counts as finished."""
        self.ended_early = True
        self.stop()

    @property
    def status(self) -> str:
        """Stopped if a stop from outside left rows undone, though Hop calls that finished."""
        status = super().status
        undone = any(copy.status != "Finished" for copy in self.copies)
        return "Stopped" if status == "Finished" and undone and not self.ended_early else status

    def final_status(self, result: Result) -> str:
        """Hop calls a pipeline stopped only if it never got going."""
        if result.errors:
            return "Finished (with errors)"
        return "Finished" if any(copy.started_at for copy in self.copies) or not result.stopped else "Stopped"

    def snapshot(self) -> dict[str, Any]:
        return {
            **super().snapshot(),
            "transforms": [copy.snapshot() for copy in self.copies],
            "bottleneck": bottleneck([(copy.step.name, copy.times) for copy in self.copies]),
        }

    def _prepare(self) -> None:
        name = self.configuration.name
        self.log.basic(f"Executing this pipeline using the Local Pipeline Engine with run configuration '{name}'")
        log_doubts(self.definition, self)
        if self.context.metadata.names("pipeline-probe"):
            from engine.runtime.probes import attach_probes  # which runs pipelines itself

            attach_probes(self)
        for copy in self.copies:
            try:
                self._open(copy)
            except Stopped:
                break
            except FAILURES as error:
                self._fail(copy, error)
                self.log.error(f"Transform [{copy.log.subject}] failed to initialize!")
                break
        if self.stop_requested.is_set():
            self._finish(self._halt())

    def _halt(self) -> Result:
        """Ends a run in which no row has moved."""
        for transform in self.transforms:
            self._close(transform)
        for copy in self.copies:
            copy.status = "Stopped" if copy.errors else "Halted"
            self.exchange.finish(copy.party)
        return self._result()

    def _open(self, copy: TransformCopy) -> None:
        cls = class_of("transform", copy.step.type)
        handling = self.definition.error_hop_of(copy.step.name)
        if handling and cls.supports_error_hop:
            copy.error_hop = ErrorHop(handling, self.variables)
        copy.connect(mixed_layouts=cls.takes_mixed_layouts)
        transform = cls(options_of("transform", copy.step), copy)
        self.transforms.append(for_preview(transform, self.context.preview) if self.context.preview else transform)
        with at_work(self.transforms[-1]):
            self.transforms[-1].open()
        copy.party.never_ends = self.transforms[-1].never_ends
        copy.status = "Idle"

    def _execute(self) -> Result:
        if self.stop_requested.is_set():
            return self._halt()
        self.log.basic(f"Execution started for pipeline [{self.name}]")
        self._side_by_side(self._run_copy, ((transform.log.subject, transform) for transform in self.transforms))
        self.hold()
        self.exchange.release()
        self.log.basic(
            f"Execution finished on a local pipeline engine with run configuration '{self.configuration.name}'"
        )
        return self._result()

    def _run_copy(self, transform: Transform[Any]) -> None:
        copy = transform.copy
        copy.status, copy.started_at, copy.thread = "Running", time.time(), threading.current_thread()
        copy.party.stopwatch.turn_to(Activity.WORKING)
        status = "Stopped"
        try:
            transform.hold()
            with at_work(transform):
                transform.run()
            copy.announce_layouts(transform.rejected_layout)
            status = "Finished"
        except Stopped:
            pass
        except BaseException as error:  # Polars panics with a BaseException
            if not self._interrupted(copy, error):
                self._fail(copy, error)
                self.log.minimal("Pipeline detected one or more transforms with errors.")
                self.log.minimal("Pipeline is killing the other transforms!")
        # Before its output ends, so that what follows finds its files complete and takes no failure for the end.
        self._close(transform)
        copy.party.stopwatch.turn_to(None)
        copy.status, copy.ended_at = "Stopped" if copy.errors else status, time.time()
        self._log_counters(copy)
        self.exchange.finish(copy.party)

    def _interrupted(self, copy: TransformCopy, error: BaseException) -> bool:
        """Whether the error comes of the stop itself, as a cancelled query's does."""
        if self.stop_requested.is_set():
            copy.log.detailed(f"After the stop: {describe(error)}")
        return self.stop_requested.is_set()

    def _close(self, transform: Transform[Any]) -> None:
        try:
            with at_work(transform):
                transform.close()
        except Stopped:
            pass
        except BaseException as error:
            self._fail(transform.copy, error)

    def _fail(self, copy: TransformCopy, error: BaseException) -> None:
        copy.errors = copy.errors or 1
        failure = log_failure(copy.log, error).at(Place(self.id, "transform", copy.step.name))
        self._first_failure = self._first_failure or failure
        with suppress(Stopped):
            self.exchange.deliver_before_failure(copy.party)
        self.stop()

    def _log_counters(self, copy: TransformCopy) -> None:
        rows = copy.counters
        counts = (rows.input, rows.output, rows.read, rows.written, rows.updated, copy.errors + rows.rejected)
        listed = ", ".join(f"{letter}={count}" for letter, count in zip("IORWUE", counts, strict=True))
        copy.log.write(LogLevel.BASIC if any(counts) else LogLevel.DETAILED, f"Finished processing ({listed})")

    def _result(self) -> Result:
        errors = sum(copy.errors for copy in self.copies)
        most = {
            name: max((getattr(copy.counters, name) for copy in self.copies), default=0)
            for name in Counters().as_dict()
        }
        return Result(
            success=not errors,
            errors=errors,
            stopped=self.stop_requested.is_set(),
            lines=Counters(**most),
            rows=self.result_rows,
            files=self.result_files,
            failure=self._first_failure,
        )

    def _set_paused(self, paused: bool) -> None:
        super()._set_paused(paused)
        self.exchange.set_paused(paused)
