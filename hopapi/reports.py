"""Gathers all that a reply to pipelineStatus or workflowStatus holds."""

from collections import defaultdict
from dataclasses import dataclass, field
from typing import Any

from hopapi.states import Snapshot, State, path_of, state_of_nested
from jobs import limits
from jobs.models import Handback
from jobs.records.logs import read_lines

# Each transform's own log is picked from this many of the job's latest lines.
_LINES_FOR_TRANSFORMS = 5000

# The engine's ids for a workflow's run, and for an action in it.
Caller = tuple[str | None, str]


@dataclass
class Report:
    state: State
    # The name that the reply gives, which Hop takes from the request.
    name: str
    # None in a list, which has no logs.
    log: str | None = None
    # The log holds the lines after the first, up to the last.
    first_line: int = 0
    last_line: int = 0
    recent_lines: dict[str, list[str]] = field(default_factory=dict)
    # The tags `result-file` and `result-rows`, where they were asked for.
    contents: dict[str, Any] = field(default_factory=dict)
    # For a workflow's tracker.
    called_files: dict[Caller, str] = field(default_factory=dict)
    nested_workflows: dict[Caller, list[State]] = field(default_factory=dict)

    def log_of(self, copy: Snapshot) -> str:
        subject = f"{copy['name']}.{copy['copy']}".partition(" - ")[0]
        own = f" - {copy['name']}.{copy['copy']} - "
        return "".join(f"{line}\n" for line in self.recent_lines.get(subject, ()) if own in line)


def report_on(state: State, name: str, after_line: int, *, with_contents: bool = False) -> Report:
    report = Report(state, name, log="", first_line=after_line)
    if with_contents:
        _add_contents(report)
    job = state.job
    if job is None:
        return report
    end = report.last_line = job.log_lines
    start = min(max(after_line, end - limits.STATUS_LOG_LINES, 0), end)
    recent = max(end - _LINES_FOR_TRANSFORMS, 0) if state.transforms else end
    earliest = min(start, recent)
    lines = read_lines(job, earliest, end - earliest) if earliest < end else []
    left_out = start - max(after_line, 0)
    notice = [f"{left_out:,} earlier lines are left out. /api/jobs/{job.pk}/log/ has them all"] if left_out > 0 else []
    report.log = "".join(f"{line}\n" for line in (*notice, *lines[start - earliest :]))
    report.recent_lines = defaultdict(list)
    for line in lines[recent - earliest :]:
        report.recent_lines[line.partition(" - ")[2].partition(" - ")[0]].append(line)
    return report


def add_nested_runs(report: Report) -> None:
    if job := report.state.job:
        nested = job.executions.filter(number__gt=0)
        files = nested.values_list("parent_uid", "caller_id", "snapshot__uri")
        report.called_files = {(parent, action): path_of(uri) for parent, action, uri in files}
        for run in nested.filter(kind="workflow"):
            report.nested_workflows.setdefault((run.parent_uid, run.caller_id), []).append(state_of_nested(run))


def _add_contents(report: Report) -> None:
    state = report.state
    contents: dict[str, Any] = {}
    if state.job and state.has_ended:
        contents = Handback.objects.filter(job=state.job).values_list("result", flat=True).first() or {}
    report.contents = {name: contents.get(name, {}) for name in ("result-file", "result-rows")}
    state.complaint = state.complaint or contents.get("problem", "")
