"""A pipeline or workflow that a Hop Server runs, followed from here."""

import time
from contextlib import suppress
from dataclasses import asdict, replace
from typing import Any

from engine.definitions.document import Step
from engine.definitions.node import Node
from engine.definitions.parsing import Definition
from engine.definitions.run_configuration import RunConfiguration
from engine.definitions.whole_numbers import whole_number
from engine.engines.remote.configuration import remote_engine
from engine.engines.remote.progress import Progress
from engine.engines.remote.registration import register
from engine.engines.remote.results import read_result
from engine.engines.remote.server import HopServer, Unreachable
from engine.engines.remote.server_settings import ServerSettings, address_of
from engine.engines.remote.wire import SAME_SERVER, UNFINISHED_REMOTE_RUNS
from engine.errors import HopError
from engine.runtime.context import RunContext
from engine.runtime.execution import Call, Caller, Execution
from engine.runtime.failure import Failure
from engine.runtime.launch import create_execution
from engine.runtime.result import Result

# Unless the configuration says otherwise, polls start quickly and slow down.
_FIRST_POLL_SECONDS, _SLOWEST_POLL_SECONDS = 0.05, 1.0
# How long the server may be away, and how long it may take to stop a run or to give the result of one that has ended.
OUTAGE_SECONDS = 60
_ENDING_SECONDS = 10


class RemoteRun(Execution):
    def __init__(
        self,
        definition: Definition,
        context: RunContext,
        call: Call,
        configuration: RunConfiguration,
        caller: Caller | None = None,
    ) -> None:
        super().__init__(definition, context, call, configuration, caller)
        resolve = self.variables.resolve
        self.definition = definition
        self._engine = engine = remote_engine(configuration, self.kind, context.metadata, self.variables)
        settings = context.metadata.load("server", resolve(engine.server), ServerSettings)
        self._server = HopServer(address_of(settings, self.variables))
        self._delay = whole_number(resolve(engine.poll_delay), "The server poll delay", blank=0) / 1000
        self._interval = whole_number(resolve(engine.poll_interval), "The server poll interval", blank=0) / 1000
        self._progress = Progress(self.log, context.project)
        self._remote_id = ""
        self._unfinished = self.lineage()[-1].shared.setdefault(UNFINISHED_REMOTE_RUNS, {})
        self._paused_there = False
        # What runs in place of a remote run, where the server turns out to be the one that we are a job of.
        self._here: Execution | None = None
        self.finishers.append(lambda _: self._server.close())

    def snapshot(self) -> dict[str, Any]:
        steps = "transforms" if self.kind == "pipeline" else "actions"
        return {**super().snapshot(), steps: (self._here.snapshot() if self._here else vars(self._progress))[steps]}

    def _prepare(self) -> None:
        self.log.basic(
            f"Executing this {self.kind} using the Remote {self.kind.capitalize()} Engine "
            f"with run configuration '{self.configuration.name}'"
        )
        reply = register(self, self.definition, self._engine, self._server)
        if reply.get("result") == SAME_SERVER:
            self.log.basic(f"{self._server} is this very service, so the {self.kind} runs within this job")
            call = replace(self.call, run_configuration=self._engine.run_configuration)
            caller = Caller(self, self.id, self.name, self.variables, self.log)
            self._here = create_execution(self.definition, self.context, call, caller)
            return
        self._remote_id = self._server.accepted(reply).get("id")
        self.log.basic(f"{self._server} knows it as {self._remote_id}")
        if self.kind == "pipeline":
            self._command("prepareExec")

    def _execute(self) -> Result:
        if self._here:
            return self._here.run()
        if self.stop_requested.is_set():
            self._stop_there()
            return Result(success=False, stopped=True)
        address = asdict(self._server.address)
        self._unfinished[self._remote_id] = {"address": address, "kind": self.kind, "name": self.name}
        for listener in self.context.remote_start_listeners:
            listener()
        try:
            self._command("startExec" if self.kind == "pipeline" else "startWorkflow")
            status = self._follow()
        except HopError:
            # Nobody would be watching it, and a retry might run beside it.
            with suppress(HopError):
                self._stop_there()
            raise
        self._unfinished.pop(self._remote_id, None)
        return self._outcome(status)

    def _is_at_work(self) -> bool:
        """A server can pause a pipeline, but not a workflow."""
        return not (self._here or self._paused_there)

    def _follow(self) -> Node:
        """Returns the status that ends the run."""
        pause, deadline, told_to_stop = _FIRST_POLL_SECONDS, float("inf"), False
        self.stop_requested.wait(self._delay)
        while True:
            if self.stop_requested.is_set() and not told_to_stop:
                self._stop_there()
                told_to_stop, deadline = True, time.monotonic() + _ENDING_SECONDS
            status = self._status()
            self._progress.take(status)
            if status.get("status_desc").startswith(("Finished", "Stopped")):
                if status.first("result"):
                    return status
                deadline = min(deadline, time.monotonic() + _ENDING_SECONDS)
            elif self.kind == "pipeline":
                self._pass_on_pause(status)
            if time.monotonic() > deadline:
                raise HopError(f"{self._server} gives no result: the run is still {status.get('status_desc')} there")
            if told_to_stop:
                time.sleep(_FIRST_POLL_SECONDS)
            self.stop_requested.wait(self._interval or pause)
            pause = min(pause * 1.5, _SLOWEST_POLL_SECONDS)

    def _status(self, **query: str) -> Node:
        give_up_at = time.monotonic() + OUTAGE_SECONDS
        query["from"] = self._progress.last_line
        while True:
            try:
                return self._server.poll(f"{self.kind}Status", name=self.name, id=self._remote_id, **query)
            except Unreachable:
                if time.monotonic() > give_up_at or self.stop_requested.wait(_SLOWEST_POLL_SECONDS):
                    raise

    def _pass_on_pause(self, status: Node) -> None:
        # The servlet toggles, so it is called only for a change that was asked for here.
        wanted = self.is_paused
        if wanted != self._paused_there and status.get("status_desc") in ("Running", "Paused"):
            if wanted != (status.get("status_desc") == "Paused"):
                self._command("pausePipeline")
            self._paused_there = wanted

    def _outcome(self, status: Node) -> Result:
        if self.caller and (self.kind == "workflow" or self._steps_of_type("rowstoresult")):
            status = self._status(sendResult="Y")
            self._progress.take(status)
        words, complaint = status.get("status_desc"), status.get("error_desc")
        result = read_result(status.first("result") or Node(), self.context.project)
        result.errors = max(result.errors, sum(copy["errors"] for copy in self._progress.transforms))
        # Hop calls a pipeline that someone stopped on the server finished, just as one that an Abort ended on purpose.
        was_stopped = words.startswith("Stopped") or (result.stopped and not self._ended_on_purpose())
        stopped_there = was_stopped and not self.stop_requested.is_set()
        if stopped_there or complaint or "errors" in words:
            result.errors = result.errors or 1
        result.success = not result.errors and (result.success or self.kind == "pipeline")
        if not result.success:
            fallback = "It was stopped there" if stopped_there else "its result is false"
            line = self._progress.first_error
            cause = complaint or (f"{line.subject}: {line.message.strip()}" if line else fallback)
            result.failure = Failure(f"On {self._server}: {cause}", line)
        result.stopped = self.stop_requested.is_set()
        return result

    def _ended_on_purpose(self) -> bool:
        """Whether an Abort has read more rows than it allows. A threshold that only the server knows tells nothing."""
        for step in self._steps_of_type("abort"):
            threshold = self.variables.resolve(step.source.get("row_threshold"))
            with suppress(HopError):
                allowed = max(whole_number(threshold, "The abort threshold", blank=0), 0)
                if any(copy["name"] == step.name and copy["read"] > allowed for copy in self._progress.transforms):
                    return True
        return False

    def _steps_of_type(self, plugin_id: str) -> list[Step]:
        return [step for step in self.definition.steps_that_run() if step.type.lower() == plugin_id]

    def _stop_there(self) -> None:
        self._command(f"stop{self.kind.capitalize()}")
        self._unfinished.pop(self._remote_id, None)

    def _command(self, servlet: str) -> None:
        self._server.accepted(self._server.command(servlet, name=self.name, id=self._remote_id))
