"""Collects a job's Handback: what a /hop client or the editor gets besides the log, and what goes on elsewhere."""

from typing import Any

from engine.engines.remote.results import file_tags, result_row_tags
from engine.engines.remote.wire import UNFINISHED_REMOTE_RUNS
from engine.errors import HopError
from engine.runtime.execution import Execution
from engine.runtime.pipeline import PipelineRun
from engine.runtime.result import Result
from engine.values.batch import Batch
from engine.values.types import HopType
from jobs import limits
from jobs.process.previewing import PreviewedRows
from jobs.process.sampling import sampled_rows
from jobs.process.specification import Specification


class Collector:
    def __init__(self, specification: Specification, execution: Execution) -> None:
        self._specification, self._execution = specification, execution
        self._variables: dict[str, str | None] = {}
        self._remote_runs: dict[str, Any] = {}
        self._answer = bytearray()
        self._status: int | None = None
        self._preview = None
        if execution.context.preview and isinstance(execution, PipelineRun):
            self._preview = PreviewedRows(execution, specification.trial, execution.context.secrets)
        if specification.answer:
            if not isinstance(execution, PipelineRun):
                raise HopError("A web service needs a pipeline that runs locally")
            execution.copies_of(specification.answer["transform"])[0].write_listeners.append(self._add_to_answer)

    def news(self) -> dict[str, Any]:
        """The fields of the job's Handback that have changed."""
        news: dict[str, Any] = {}
        variables = {name: self._execution.variables.get(name) for name in self._specification.watched_variables}
        if variables != self._variables:
            news["variables"] = self._variables = variables
        remote_runs = dict(self._execution.shared.get(UNFINISHED_REMOTE_RUNS, {}))
        if remote_runs != self._remote_runs:
            news["remote_runs"], self._remote_runs = remote_runs or None, remote_runs
        result = self._execution.result
        if result and (sampled := sampled_rows(self._execution)):
            news["sampled_rows"] = sampled
        if self._preview and (rows := self._preview.news()):
            news["preview"] = rows
        if result and self._status:
            news |= {"answer": bytes(self._answer), "answer_status": self._status}
        if result and self._specification.keeps_result and (result.rows or result.files):
            news["result"] = _contents(result)
        return news

    def _add_to_answer(self, batch: Batch) -> None:
        wanted = self._specification.answer
        if self._status is None:
            field = wanted["status_field"]
            self._status = (batch.slice(0, 1).column_as(field, HopType.INTEGER)[0] if field else None) or 200
            if not 200 <= self._status <= 599:
                raise HopError(f"{self._status} is no HTTP status for an answer")
        if batch.layout[wanted["field"]].type is HopType.BINARY:
            self._answer += b"".join(batch.column(wanted["field"]).drop_nulls())
        else:
            self._answer += batch.text(wanted["field"]).str.join("").item().encode()
        if len(self._answer) > limits.HANDBACK_BYTES:
            raise HopError(f"The web service's answer is larger than {limits.HANDBACK_BYTES // 2**20} MB")


def _contents(result: Result) -> dict[str, Any]:
    """Rows are given whole or not at all."""
    contents = {"result-file": file_tags(result)}
    values = sum(len(batch) * max(len(batch.layout), 1) for batch in result.rows)
    size = sum(batch.frame.estimated_size() for batch in result.rows)
    try:
        if values > limits.RESULT_VALUES or size > limits.HANDBACK_BYTES:
            raise HopError(f"they have over {limits.RESULT_VALUES:,} values or {limits.HANDBACK_BYTES // 2**20} MB")
        return {**contents, "result-rows": result_row_tags(result)}
    except HopError as error:
        return {**contents, "problem": f"The result rows were not kept: {error}"}
