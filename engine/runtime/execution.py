"""One run of a pipeline or workflow: its variables, its life cycle, and the runs that it starts."""

import threading
import time
import traceback
import uuid
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, TypeVar

from polars.exceptions import PanicException

from engine.definitions.parsing import Definition
from engine.definitions.run_configuration import RunConfiguration
from engine.definitions.variables import Variables
from engine.errors import HopError, describe
from engine.kernels.threads import Thread, is_at_work, resting, start_thread
from engine.locations import Location, locate
from engine.runtime.checkpoints.parts import Part, working_on
from engine.runtime.context import RunContext
from engine.runtime.failure import Failure
from engine.runtime.log import Log, LogLevel
from engine.runtime.result import Result
from engine.runtime.start_log import log_start

MAX_NESTING = 50

T = TypeVar("T")


# Whatever fails a run. Neither a panic in Polars nor a plug-in's call of sys.exit is an Exception.
FAILURES = (Exception, PanicException, SystemExit)


class Stopped(BaseException):
    """Unwinds a transform or action whose run was stopped. It is no Exception, so that no handler swallows it."""


@dataclass
class Call:
    """How a run is asked for."""

    run_configuration: str = ""
    # Values of the parameters that the definition declares.
    parameters: Mapping[str, str] = field(default_factory=dict)
    # Set over the inherited variables and the run configuration's.
    variables: Mapping[str, str] = field(default_factory=dict)
    level: LogLevel | None = None
    # The rows and files that it starts with.
    previous: Result = field(default_factory=Result)
    start_action: str = ""
    # Whether rows stream between the calling pipeline and this one while both run.
    streams: bool = False


@dataclass(frozen=True)
class Caller:
    """The transform or action that starts a nested run."""

    execution: "Execution"
    id: str
    name: str
    variables: Variables
    log: Log


class Execution(ABC):
    definition: Definition

    def __init__(
        self,
        definition: Definition,
        context: RunContext,
        call: Call,
        configuration: RunConfiguration,
        caller: Caller | None = None,
    ) -> None:
        self.id = str(uuid.uuid4())
        self.kind, self.name, self.uri = definition.kind, definition.name, definition.uri
        self.properties = definition.properties
        self.context, self.call, self.configuration, self.caller = context, call, configuration, caller
        self.parent = caller.execution if caller else None
        self.depth: int = self.parent.depth + 1 if self.parent else 0
        if self.depth > MAX_NESTING:
            raise HopError(f"Pipelines and workflows are nested more than {MAX_NESTING} deep at '{self.name}'")
        self.log = (caller.log if caller else context.log).child(self.name, call.level)
        self.started_at: float | None = None
        self.ended_at: float | None = None
        self.result: Result | None = None
        # For what this run's transforms or actions share, such as a counter or a transaction, under keys of theirs.
        self.shared: dict[Any, Any] = {}
        # Called with the result before anyone else sees it, last added first. One that raises fails the run.
        self.finishers: list[Callable[[Result], None]] = []
        # Called once the result stands.
        self.when_finished: list[Callable[[Execution], None]] = []
        # Set if a checkpoint records it.
        self.part: Part | None = None
        self.stop_requested = threading.Event()
        # Whether a step of its own stopped it on purpose, so that it counts as finished.
        self.ended_early = False
        self._interrupts: list[Callable[[], object]] = []
        self._children: set[Execution] = set()
        self.is_paused = False
        self._pause_changed = threading.Condition()
        # Those that do its work at present.
        self._threads: set[Thread] = set()
        self._prepared = False
        self._finished = threading.Event()
        # Last, since a variable resolver may start a nested run here.
        self.variables = self._initial_variables()

    def prepare(self) -> bool:
        """Readies the run without moving a row. False if that failed, and then `result` says why."""
        if self.context.only_checks:
            raise HopError(f"'{self.name}' cannot run during a check")
        if not self._prepared:
            self._prepared = True
            self.started_at = time.time()
            if self.parent:
                self.parent._adopt(self)
            with self.context.settings.applied():
                try:
                    self._announce()
                    self._prepare()
                except FAILURES as error:
                    self._finish(self._failure(error))
        return self.result is None

    def run(self) -> Result:
        """Runs to the end on this thread. A failure is a result, not an exception."""
        with self._working(), working_on(self.part):
            if self.prepare():
                with self.context.settings.applied():
                    try:
                        result = self._execute()
                    except FAILURES as error:
                        result = self._failure(error)
                    self._finish(result)
        assert self.result is not None
        return self.result

    def start(self) -> None:
        start_thread(self.run, name=self.name)

    def wait(self, seconds: float | None = None) -> Result | None:
        """None if the time ran out first."""
        with resting():
            return self.result if self._finished.wait(seconds) else None

    def stop(self) -> None:
        """Ends the run and those that it started, at once. It adds no error."""
        if self.stop_requested.is_set() or self._finished.is_set():
            return
        with self._pause_changed:
            self.stop_requested.set()
            self._pause_changed.notify_all()
        for child in tuple(self._children):
            child.stop()
        for interrupt in tuple(self._interrupts):
            try:
                interrupt()
            except Exception as error:
                self.log.detailed(f"While stopping: {describe(error)}")

    def on_stop(self, interrupt: Callable[[], object]) -> Callable[[], None]:
        """Has a blocking call, such as a query, broken off by a stop. Returns the function that undoes this."""
        self._interrupts.append(interrupt)
        if self.stop_requested.is_set():
            interrupt()
        return lambda: self._interrupts.remove(interrupt)

    def pause(self) -> None:
        """Holds this run and the nested ones: transforms at their next read or write, and workflows between actions."""
        self._set_paused(True)

    def resume(self) -> None:
        self._set_paused(False)

    def hold(self) -> bool:
        """Waits while the run is paused. False if a stop ended that wait."""
        if not self.is_paused:
            return True
        with self._pause_changed, resting():
            self._pause_changed.wait_for(lambda: not self.is_paused or self.stop_requested.is_set())
        return not self.stop_requested.is_set()

    @property
    def is_held(self) -> bool:
        """Whether it is paused and nothing of it is at work. A script or an SQL statement cannot be held halfway."""
        return self.is_paused and not any(run._is_at_work() for run in self.running())

    @property
    def status(self) -> str:
        """In Hop's words."""
        if self.result:
            return self.final_status(self.result)
        if self.stop_requested.is_set():
            return "Halting"
        if not self._prepared:
            return "Waiting"
        return "Paused" if self.is_held else "Running"

    def final_status(self, result: Result) -> str:
        return ("Stopped" if result.stopped else "Finished") + (" (with errors)" if result.errors else "")

    def locate(self, name: str) -> Location:
        return self.context.project.locate(self.variables.resolve(name))

    def lineage(self) -> list["Execution"]:
        """This run, then its parent, and so on up to the root."""
        return [self, *(self.parent.lineage() if self.parent else ())]

    def running(self) -> list["Execution"]:
        """This run, and the nested ones that have not ended."""
        return [self, *(each for child in tuple(self._children) for each in child.running())]

    def snapshot(self) -> dict[str, Any]:
        """The state of the run, fit for JSON. Safe to take from any thread. Times are seconds since 1970."""
        return {
            "id": self.id,
            "parent_id": self.parent.id if self.parent else None,
            "caller_id": self.caller.id if self.caller else None,
            "caller": self.caller.name if self.caller else None,
            "kind": self.kind,
            "name": self.name,
            "uri": self.uri,
            "run_configuration": self.configuration.name,
            "status": self.status,
            "started_at": self.started_at,
            "ended_at": self.ended_at,
            "result": self.result.summary() if self.result else None,
        }

    @abstractmethod
    def _prepare(self) -> None: ...

    @abstractmethod
    def _execute(self) -> Result: ...

    def _announce(self) -> None:
        for observer in self.context.observers:
            observer(self)
        log_start(self)
        if self.context.metadata.names(f"{self.kind}-log"):
            from engine.runtime.logging_pipelines import attach_logs  # which runs pipelines itself

            attach_logs(self)

    @contextmanager
    def _working(self) -> Iterator[None]:
        self._threads.add(thread := threading.current_thread())
        try:
            yield
        finally:
            self._threads.discard(thread)

    def _side_by_side(self, work: Callable[[T], None], parts: Iterable[tuple[str, T]]) -> None:
        """Has each named part worked on by a thread of its own, and waits for them all."""
        threads = [start_thread(work, part, name=name) for name, part in parts]
        self._threads.update(threads)
        with resting():
            for thread in threads:
                thread.join()
        self._threads.difference_update(threads)

    def _is_at_work(self) -> bool:
        return any(map(is_at_work, tuple(self._threads)))

    def _set_paused(self, paused: bool) -> None:
        with self._pause_changed:
            self.is_paused = paused
            self._pause_changed.notify_all()
        for child in tuple(self._children):
            child._set_paused(paused)

    def _adopt(self, child: "Execution") -> None:
        self._children.add(child)
        if self.is_paused:
            child.pause()
        if self.stop_requested.is_set():
            child.stop()

    def _failure(self, error: BaseException) -> Result:
        return Result(success=False, errors=1, failure=log_failure(self.log, error))

    def _finish(self, result: Result) -> None:
        # The process may end with this run, so it outlasts children that it was told not to wait for.
        if not self.parent:
            while self._children:
                for child in tuple(self._children):
                    child.wait()
                    self._children.discard(child)
        while self.finishers:
            try:
                self.finishers.pop()(result)
            except Exception as error:
                result.add(self._failure(error))
                result.success = False
        self.ended_at = time.time()
        if self.started_at and self.variables.get("HOP_DEBUG_DURATION", "").upper() not in ("N", "FALSE"):
            self.log.basic(f"{self.kind.capitalize()} duration : {self.ended_at - self.started_at:.3f} seconds")
        self.result = result
        try:
            for listener in self.when_finished:
                listener(self)
        finally:
            for ancestor in self.lineage()[1:]:
                ancestor._children.discard(self)
            if self.parent:
                self.lineage()[-1]._children.update(self._children)
            self._finished.set()

    def _initial_variables(self) -> Variables:
        variables = Variables(self.context.job_variables | (self.caller or self.context).variables)
        variables.resolver = self.context.resolver(self)
        prefix = f"Internal.{self.kind.capitalize()}"
        file = locate(self.uri) if self.uri else None
        variables[f"{prefix}.Name"] = self.name
        variables[f"{prefix}.ID"] = self.id
        variables[f"{prefix}.ParentID"] = self.parent.id if self.parent else ""
        variables[f"{prefix}.Filename.Name"] = file.name if file else ""
        folder_word = "Directory" if self.kind == "pipeline" else "Folder"
        variables[f"{prefix}.Filename.{folder_word}"] = file.parent.uri if file else ""
        if file:
            variables["Internal.Entry.Current.Folder"] = file.parent.uri
        self.configuration.apply_to(variables)
        variables.update(self.call.variables)
        variables.activate(self.properties.parameters, self.call.parameters)
        return variables


def log_failure(log: Log, error: BaseException) -> Failure:
    """One line for the user. A traceback helps only with our own faults, so it waits for the Debug level."""
    line = log.error(describe(error))
    if not isinstance(error, HopError):
        log.debug("".join(traceback.format_exception(error)))
    return Failure.of(error, line)
