"""One of a job's pipelines or workflows, as its page shows it: rows for its tables, and its relatives."""

from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from django.utils import timezone

from jobs.graph.diagram import state_of_copies, state_of_visit
from jobs.models import Execution, Job, Status

Row = dict[str, Any]

_COUNTERS = ("read", "written", "input", "output", "updated", "rejected", "errors")
_NARROWEST_BAR = 0.8


@dataclass
class Run:
    job: Job
    execution: Execution

    @cached_property
    def snapshot(self) -> dict[str, Any]:
        """A job that was killed sent no last one, so what it had running is shown as stopped."""
        snapshot = self.execution.snapshot
        if snapshot["ended_at"] or not self.job.ended_at:
            return snapshot
        copies = [
            copy if copy["status"] == "Finished" else copy | {"status": "Stopped"}
            for copy in snapshot.get("transforms", ())
        ]
        return snapshot | {"ended_at": self.job.ended_at.timestamp(), "transforms": copies}

    @property
    def is_running(self) -> bool:
        return self.job.status == Status.RUNNING and not self.snapshot["ended_at"]

    @property
    def ancestors(self) -> list[Row]:
        """From the job's own run down to this one's parent."""
        by_uid = {relative["uid"]: relative for relative in self._relatives}
        found, uid = [], self.execution.parent_uid
        while parent := by_uid.get(uid):
            found.append(parent)
            uid = parent["parent_uid"]
        return found[::-1]

    @property
    def failed_within(self) -> Row | None:
        """The job's latest nested run that ended with errors."""
        return next((each for each in reversed(self._relatives[1:]) if "errors" in each["status"]), None)

    @cached_property
    def children(self) -> list[Row]:
        return [relative for relative in self._relatives if relative["parent_uid"] == self.execution.uid]

    @cached_property
    def transforms(self) -> list[Row]:
        return [
            {
                **copy,
                "state": state_of_copies([copy]),
                "counts": [copy[name] for name in _COUNTERS],
                "speed": _speed(copy),
                "runs": self._started_by[copy["id"]],
            }
            for copy in self.snapshot.get("transforms", ())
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

    @cached_property
    def _relatives(self) -> list[Row]:
        wanted = ("number", "uid", "parent_uid", "caller_id", "caller", "kind", "name", "status")
        return [dict(relative) for relative in self.job.executions.values(*wanted)]

    @cached_property
    def _started_by(self) -> dict[str, list[Row]]:
        children = defaultdict(list)
        for child in self.children:
            children[child["caller_id"]].append(child)
        return children


def _speed(copy: Row) -> float:
    return (copy["written"] or copy["read"]) / copy["seconds"] if copy["seconds"] else 0
