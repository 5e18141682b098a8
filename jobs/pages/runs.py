"""One of a job's pipelines or workflows, as its page shows it: rows for its tables, and its relatives."""

from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from django.utils import timezone

from jobs.graph.diagram import state_of_copies, state_of_visit
from jobs.models import Execution, Job

Row = dict[str, Any]

_COUNTERS = ("read", "written", "input", "output", "updated", "rejected", "errors")
_NARROWEST_BAR = 0.8
# A transform's failure is what stops the others, whereas an action's may have been handled long ago.
_TELLING_STATES = {
    "pipeline": ("failed", "running", "paused", "stopped"),
    "workflow": ("running", "paused", "stopped", "failed"),
}


@dataclass
class Run:
    job: Job
    execution: Execution

    @cached_property
    def snapshot(self) -> dict[str, Any]:
        return self.execution.shown_snapshot

    @property
    def ancestors(self) -> list[Execution]:
        """From the job's own run down to this one's parent."""
        return self._lineage(self.execution.parent_uid)[::-1]

    @cached_property
    def failed_in(self) -> Execution | None:
        """The run of the failure that the job's reason names."""
        return next((each for each in self._relatives if each.number == self.job.failure_execution), None)

    @property
    def focus(self) -> str:
        """The step to keep in view: the one that led to the job's failure, or else the one that says most."""
        step = self.job.failure_step
        for each in self._lineage(self.failed_in.uid) if self.failed_in else ():
            if each.uid == self.execution.uid and step:
                return step
            step = each.caller
        if (self.snapshot["result"] or {}).get("success") and self.execution.status == "Finished":
            return self.snapshot.get("bottleneck") or ""
        steps = self.transforms or self.actions()[::-1]
        return next(
            (
                step["name"]
                for state in _TELLING_STATES[self.execution.kind]
                for step in steps
                if step["state"] == state
            ),
            "",
        )

    @cached_property
    def children(self) -> list[Execution]:
        return [relative for relative in self._relatives if relative.parent_uid == self.execution.uid]

    @cached_property
    def transforms(self) -> list[Row]:
        copies = self.snapshot.get("transforms", ())
        longest = max((sum(_time(copy).values()) for copy in copies), default=0)
        return [
            {
                **copy,
                "state": state_of_copies([copy]),
                "counts": [copy[name] for name in _COUNTERS],
                "speed": _speed(copy),
                "spans": _spans(copy, longest),
                "runs": self._started_by[copy["id"]],
            }
            for copy in copies
        ]

    def actions(self, latest: int | None = None) -> list[Row]:
        """In the order in which they ran, each with its place on the timeline in per cent."""
        visits = self.snapshot.get("actions", [])[-latest if latest else 0 :]
        if not visits:
            return []
        start, end = visits[0]["started_at"], self.snapshot["ended_at"] or timezone.now().timestamp()
        scale = (100 - _NARROWEST_BAR) / max(end - start, 0.001)
        rows = []
        for visit in visits:
            seconds = max((visit["ended_at"] or end) - visit["started_at"], 0)
            bar = {"left": (visit["started_at"] - start) * scale, "width": seconds * scale + _NARROWEST_BAR}
            state = state_of_visit(visit, self.snapshot)
            rows.append(visit | bar | {"seconds": seconds, "state": state, "runs": self._started_by[visit["id"]]})
        return rows

    def _lineage(self, uid: str) -> list[Execution]:
        """That run, then its parent, and so on."""
        by_uid, found = {relative.uid: relative for relative in self._relatives}, []
        while run := by_uid.get(uid):
            found.append(run)
            uid = run.parent_uid
        return found

    @cached_property
    def _relatives(self) -> list[Execution]:
        return list(self.job.executions.defer("snapshot"))

    @cached_property
    def _started_by(self) -> dict[str, list[Execution]]:
        children = defaultdict(list)
        for child in self.children:
            children[child.caller_id].append(child)
        return children


def _time(copy: Row) -> dict[str, float]:
    """Empty for a run on another server, and for a job that was stored without it."""
    return copy.get("time") or {}


def _spans(copy: Row, longest: float) -> list[Row]:
    """The parts of its time side by side, in per cent of the longest time of any copy."""
    spans, left = [], 0.0
    # Named here, since PostgreSQL does not keep the order of a snapshot's keys.
    for activity in ("working", "waiting_for_input", "waiting_for_output") if _time(copy) else ():
        seconds = copy["time"][activity]
        width = 100 * seconds / (longest or 1)
        spans.append({"activity": activity, "seconds": seconds, "left": left, "width": width})
        left += width
    return spans


def _speed(copy: Row) -> float:
    return (copy["written"] or copy["read"]) / copy["seconds"] if copy["seconds"] else 0
