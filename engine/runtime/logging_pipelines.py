"""Pipeline logs and workflow logs: the pipelines that are told of other runs as those start, go on and end."""

import threading
from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from engine.definitions.options import DEFINITION, options, tag
from engine.definitions.pipeline import PipelineDefinition
from engine.definitions.run_configuration import RunConfiguration
from engine.errors import HopError, describe
from engine.kernels.threads import start_thread
from engine.locations import Location
from engine.runtime.execution import Call, Execution
from engine.runtime.log import LogLevel, LogLine
from engine.runtime.pipeline import PipelineRun
from engine.runtime.result import Result
from engine.runtime.workflow import MAX_TRAIL, Visit, WorkflowRun


@options
class LoggedPipeline:
    filename: str = tag("pipelineToLogFilename", default="")


@options
class LogSettings:
    name: str = ""
    enabled: bool = True
    top_level_only: bool = tag("loggingParentsOnly", default=False)
    fails_parent: bool = tag("failParentOnLoggingFailure", default=False)
    filename: str = tag("pipelineFilename", default="", refers_to=DEFINITION)
    at_start: bool = tag("executingAtStart", default=True)
    periodically: bool = tag("executingPeriodically", default=False)
    interval: str = tag("intervalInSeconds", default="30")
    at_end: bool = tag("executingAtEnd", default=True)
    level: LogLevel = tag("logLevel", default=LogLevel.ERROR)
    pipelines: list[LoggedPipeline] = tag("pipelinesToLog", factory=list)
    workflows: list[str] = tag("workflowToLog", factory=list)


@dataclass(frozen=True)
class Report:
    """What the Pipeline logging and Workflow logging transforms turn into rows."""

    subject: Execution
    lines: Sequence[LogLine]
    # Of a pipeline, one for each transform copy.
    copy_lines: Sequence[Sequence[LogLine]] = ()
    # Of a workflow, the actions that have ended.
    visits: deque[tuple[Visit, Sequence[LogLine]]] = field(default_factory=lambda: deque(maxlen=MAX_TRAIL))
    # start, interval, stop or end
    phase: str = "start"
    result: Result | None = None


def attach_logs(subject: Execution) -> None:
    context, key = subject.context, f"{subject.kind}-log"
    if context.report or context.probed or context.preview:
        return
    for name in context.metadata.names(key):
        settings = context.metadata.load(key, name, LogSettings)
        if not settings.enabled or (settings.top_level_only and subject.parent) or not _covers(settings, subject):
            continue
        file = subject.locate(settings.filename)
        if context.project.source.exists(file):
            Reporter(settings, file, subject).begin()
        else:
            subject.log.basic(f"WARNING: The pipeline {file} of the {subject.kind} log '{name}' does not exist")


class Reporter:
    def __init__(self, settings: LogSettings, file: Location, subject: Execution) -> None:
        self._settings, self._file, self._subject = settings, file, subject
        copies = subject.copies if isinstance(subject, PipelineRun) else []
        self._report = Report(subject, subject.log.keep(), [each.log.keep() for each in copies])
        if isinstance(subject, WorkflowRun):
            subject.visit_listeners.append(lambda *ended: self._report.visits.append(ended))
        self._ended = threading.Event()
        self._timer: threading.Thread | None = None
        self._interval_failure: HopError | None = None

    def begin(self) -> None:
        if self._settings.at_start:
            self._run("start")
        self._subject.finishers.append(self._end)
        interval = self._subject.variables.resolve(self._settings.interval).strip()
        if self._settings.periodically and interval.isdecimal() and int(interval):
            self._timer = start_thread(self._repeat, int(interval))

    def _repeat(self, seconds: int) -> None:
        try:
            while not self._ended.wait(seconds):
                self._run("interval")
        except HopError as error:
            self._interval_failure = error

    def _end(self, result: Result) -> None:
        self._ended.set()
        if self._timer:
            self._timer.join()
        if self._settings.at_end:
            copies = self._subject.copies if isinstance(self._subject, PipelineRun) else []
            if result.stopped and any(copy.started_at for copy in copies):
                self._run("stop", result)
            self._run("end", result)
        if self._interval_failure:
            raise self._interval_failure

    def _run(self, phase: str, result: Result | None = None) -> None:
        subject = self._subject
        # It is no child of the subject, since it has to run after a stop too, and outside any transaction.
        context = subject.context.unobserved()
        context.variables, context.log = subject.variables, subject.log
        context.report = replace(self._report, phase=phase, result=result)
        try:
            definition = context.load(self._file)
            if not isinstance(definition, PipelineDefinition):
                raise HopError(f"{self._file} is no pipeline")
            failure = (
                PipelineRun(definition, context, Call(level=self._settings.level), RunConfiguration()).run().reason
            )
        except HopError as error:
            failure = describe(error)
        if failure:
            message = f"The {subject.kind} log '{self._settings.name}' failed in its {phase} phase: {failure}"
            if self._settings.fails_parent:
                raise HopError(message)
            subject.log.error(message)


def _covers(settings: LogSettings, subject: Execution) -> bool:
    names = [*(each.filename for each in settings.pipelines), *settings.workflows]
    return not names or any(subject.locate(name).uri == subject.uri for name in names)
