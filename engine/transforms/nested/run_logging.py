"""The transforms that start a logging pipeline off with rows about the run that it reports on."""

import time
from collections.abc import Iterator, Sequence
from typing import ClassVar

from engine.definitions.options import options, tag
from engine.locations import locate
from engine.runtime.description import Description, Given
from engine.runtime.log import as_text
from engine.runtime.logging_pipelines import Report
from engine.runtime.pipeline import PipelineRun
from engine.runtime.registry import options_of
from engine.runtime.transform import Transform
from engine.runtime.workflow import WorkflowRun
from engine.values.batch import Batch
from engine.values.field import Field, Layout
from engine.values.types import HopType, Value

_LOG_LENGTH = 1_000_000
_ID_LENGTH = 36


@options
class LoggingOptions:
    detailed: bool = tag("log_transforms", default=True, label="Also log details")


def _count(name: str, length: int = 12) -> Field:
    return Field(name, HopType.INTEGER, length, 0)


def _milliseconds(seconds: float | None) -> int | None:
    return None if seconds is None else int(seconds * 1000)


class RunLogging(Transform[LoggingOptions]):
    kind: ClassVar[str]
    parent_field: ClassVar[str]
    first_status: ClassVar[str]
    detail_fields: ClassVar[Sequence[Field]]

    def details(self, report: Report) -> Iterator[list[Value]]:
        """The values of `detail_fields`, for each transform copy or action."""
        raise NotImplementedError

    @classmethod
    def describe(cls, options: LoggingOptions, given: Given) -> Description:
        return Description(Layout([*cls._summary_fields(), *(cls.detail_fields if options.detailed else ())]))

    def run(self) -> None:
        detail_fields = self.detail_fields if self.options.detailed else ()
        report = self.context.report
        rows = []
        if report and report.subject.kind == self.kind:
            details = list(self.details(report)) if detail_fields else []
            summary = self._summary(report)
            rows = [summary + detail for detail in details or [[None] * len(detail_fields)]]
        else:
            self.log.basic(f"This transform has rows only when a {self.kind} log of the project runs its pipeline")
        self.emit(Batch.from_rows(self.description().output, rows))

    @classmethod
    def _summary_fields(cls) -> list[Field]:
        kind = cls.kind
        return [
            Field("loggingDate", HopType.DATE),
            Field("loggingPhase"),
            Field(f"{kind}Name", length=255),
            Field(f"{kind}Filename", length=255),
            Field(f"{kind}Start", HopType.DATE),
            Field(f"{kind}End", HopType.DATE),
            Field(f"{kind}LogChannelId", length=_ID_LENGTH),
            Field(cls.parent_field, length=_ID_LENGTH),
            Field(f"{kind}Logging", length=_LOG_LENGTH),
            _count(f"{kind}ErrorCount", 3),
            Field(f"{kind}StatusDescription", length=32),
        ]

    def _summary(self, report: Report) -> list[Value]:
        subject, result = report.subject, report.result
        status = subject.final_status(result) if result else subject.status
        return [
            _milliseconds(self.pipeline.started_at),
            report.phase,
            subject.name,
            str(locate(subject.uri)) if subject.uri else None,
            _milliseconds(subject.started_at),
            _milliseconds(self.pipeline.started_at) if result else None,
            subject.id,
            subject.caller.id if subject.caller else None,
            as_text(report.lines),
            result.errors if result else 0,
            {"start": self.first_status, "stop": "Halting"}.get(report.phase, status),
        ]


class PipelineLogging(RunLogging):
    title = "Pipeline logging"
    category = "Input"
    kind = "pipeline"
    parent_field = "parentLogChannelId"
    first_status = "Preparing executing"
    detail_fields = (
        Field("transformName"),
        Field("transformCopyNr", HopType.INTEGER),
        Field("transformStatusDescription", length=100),
        Field("transformLogChannelId", length=_ID_LENGTH),
        Field("transformLoggingText", length=_LOG_LENGTH),
        *(_count(f"transformLines{what}") for what in ("Read", "Written", "Input", "Output", "Updated", "Rejected")),
        *(_count(f"transformDataVolume{way}", 18) for way in ("", "In", "Out")),
        _count("transformErrors", 3),
        Field("transformStart", HopType.DATE),
        Field("transformEnd", HopType.DATE),
        _count("transformDuration"),
    )

    def details(self, report: Report) -> Iterator[list[Value]]:
        assert isinstance(report.subject, PipelineRun)
        if report.phase == "start":
            return
        for copy, lines in zip(report.subject.copies, report.copy_lines, strict=True):
            rows = copy.counters
            yield [
                *(copy.step.name, copy.number, copy.status, copy.id, as_text(lines)),
                *(rows.read, rows.written, rows.input, rows.output, rows.updated, rows.rejected),
                # Data volumes are not measured, which is also Hop's default.
                *(None, None, None),
                copy.errors,
                _milliseconds(copy.started_at),
                _milliseconds(copy.ended_at),
                _milliseconds((copy.ended_at or time.time()) - copy.started_at) if copy.started_at else 0,
            ]


class WorkflowLogging(RunLogging):
    title = "Workflow logging"
    category = "Input"
    kind = "workflow"
    parent_field = "workflowParentLogChannelId"
    first_status = "Waiting"
    detail_fields = (
        Field("actionName"),
        Field("actionNr", HopType.INTEGER),
        Field("actionResult", HopType.BOOLEAN),
        Field("actionLogChannelId", length=_ID_LENGTH),
        Field("actionLoggingText", length=_LOG_LENGTH),
        _count("actionErrors", 3),
        Field("actionLogDate", HopType.DATE),
        _count("actionDuration"),
        _count("actionExitStatus", 3),
        _count("actionNrFilesRetrieved", 10),
        *(Field(f"action{what}", length=255) for what in ("Filename", "Comment", "Reason")),
    )

    def details(self, report: Report) -> Iterator[list[Value]]:
        workflow = report.subject
        assert isinstance(workflow, WorkflowRun)
        for visit, lines in tuple(report.visits):
            step = workflow.definition.action(visit.name)
            assert step and visit.result and visit.ended_at
            filename = workflow.variables.resolve(getattr(options_of("action", step), "filename", ""))
            yield [
                *(visit.name, visit.depth, visit.result["success"], visit.id, as_text(lines), visit.result["errors"]),
                _milliseconds(visit.ended_at),
                _milliseconds(visit.ended_at - visit.started_at),
                *(visit.result["exit_status"], visit.result["files_retrieved"], filename or None, visit.comment, None),
            ]
