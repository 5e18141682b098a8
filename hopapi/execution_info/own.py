"""Our own jobs as execution information."""

from datetime import datetime
from typing import Any

from django.contrib.auth.models import User
from django.db.models import Q

from hopapi.execution_info.own_ids import find_run, step_id, steps_of
from hopapi.execution_info.posted import Document
from hopapi.models import Registration
from hopapi.states import Snapshot, path_of, speed_of, state_of, state_of_nested
from jobs import limits
from jobs.access.rights import Rights
from jobs.graph.diagram import state_of_visit
from jobs.models import Execution, Job, Role, Worker
from jobs.models.masked_values import masked
from jobs.queue import control
from jobs.records.logs import read_lines

_METRICS = ("input", "read", "written", "output", "updated", "rejected", "errors")
# The owner of the data of all of a pipeline's transforms.
_ALL_TRANSFORMS = "all-transforms"


class OwnExecutions:
    """Those of the projects in which the caller is a developer."""

    def __init__(self, rights: Rights) -> None:
        self._rights, self._jobs = rights, rights.rows(Job, Role.DEVELOPER)

    def ids(self, *, children: bool, limit: int) -> list[tuple[datetime, str]]:
        """The latest of each project, as no index has those of several together."""
        projects = self._rights.project_ids(Role.DEVELOPER)
        runs = Execution.objects.all() if children else Execution.objects.filter(number=0)
        found: list[tuple[datetime, str]] = []
        for wanted in [Q()] if projects is None else [Q(project=each) for each in projects]:
            latest = runs.filter(job__in=Job.objects.filter(wanted, executions__number=0).values("pk")[:limit])
            found += latest.order_by("-pk").values_list("job__created_at", "uid")[:limit]
        return found

    def execution(self, uid: str) -> Document | None:
        run, step = find_run(self._rights, uid)
        if run is None:
            return None
        return _step_execution(run, step) if step else _execution(run)

    def state(self, uid: str) -> Document | None:
        run, step = find_run(self._rights, uid)
        if run is None:
            return None
        return _step_state(run, step) if step else _state(run)

    def children(self, uid: str) -> list[Document]:
        run, step = find_run(self._rights, uid)
        if run is None:
            return []
        if step:
            return [_execution(each) for each in run.job.executions.filter(parent_uid=run.uid, caller_id=step["id"])]
        return [_step_execution(run, each) for each in steps_of(run)]

    def child_ids(self, uid: str) -> list[str]:
        """As in Hop: those that have data."""
        run, step = find_run(self._rights, uid)
        if run and not step and run.kind == "pipeline":
            return [_ALL_TRANSFORMS]
        return [child["id"] for child in self.children(uid)]

    def data(self, parent_uid: str, uid: str) -> Document | None:
        from hopapi.execution_info.own_data import data_of_action, data_of_transforms  # which loads Polars

        run, step = find_run(self._rights, parent_uid)
        if run is None or step:
            return None
        if run.kind == "pipeline":
            return data_of_transforms(run, uid) if uid == _ALL_TRANSFORMS else None
        return next((data_of_action(run, visit) for visit in steps_of(run) if step_id(run, visit) == uid), None)

    def last(self, execution_type: str, name: str) -> Document | None:
        job = self._jobs.filter(name=name, kind=execution_type.lower(), executions__number=0).first()
        return _execution(job.executions.get(number=0)) if job else None

    def delete(self, uid: str, user: User) -> bool:
        """Only a whole job can go."""
        run, step = find_run(self._rights, uid)
        if run is None or step or run.number:
            return False
        control.delete(run.job, by=user)
        return True


def _registration(job: Job) -> Registration:
    return Registration.objects.filter(job=job).first() or Registration.standing_for(job)


def _identity(run: Execution) -> Document:
    parent = f"{run.parent_uid}:{run.caller_id}" if run.parent_uid else None
    return {"name": run.name, "id": run.uid, "parentId": parent, "executionType": run.kind.capitalize(), "copyNr": None}


def _step_identity(run: Execution, step: Snapshot) -> Document:
    return {
        "name": step["name"],
        "id": step_id(run, step),
        "parentId": run.uid,
        "executionType": "Transform" if run.kind == "pipeline" else "Action",
        "copyNr": str(step["copy"]) if run.kind == "pipeline" else None,
    }


def _execution(run: Execution) -> Document:
    return {
        **_identity(run),
        **_launch(run, run.snapshot["started_at"]),
        "filename": path_of(run.snapshot["uri"]) or None,
        "executorXml": bytes(run.stored_definition.content).decode("utf-8-sig", errors="replace"),
        "metadataJson": "{}",
        "runConfigurationName": run.snapshot["run_configuration"],
        "parameterValues": {} if run.number else _parameters(run),
        "environmentDetails": _environment(run.job),
    }


def _parameters(run: Execution) -> dict[str, str]:
    declared = run.definition.properties.parameters
    return masked({each.name: run.job.parameters.get(each.name) or each.default for each in declared})


def _environment(job: Job) -> dict[str, str | None]:
    """The job's process stands in for Hop's JVM. What was not recorded, or has gone with its worker, is null."""
    worker = Worker.objects.filter(pk=job.worker_id).first() if job.worker_id else None
    most = job.memory_limit_mb * 2**20 if job.memory_limit_mb else worker and worker.memory_bytes
    details = {
        "ContainerId": _registration(job).id,
        "HostName": job.worker_name.rpartition(":")[0],
        "AvailableProcessors": worker and round(worker.cores),
        "MaxMemory": most,
        "TotalMemory": job.peak_memory_bytes,
        **dict.fromkeys(("FreeMemory", "HostAddress", "JavaUser", "JavaVersion")),
    }
    return {name: str(value) if value else None for name, value in details.items()}


def _step_execution(run: Execution, step: Snapshot) -> Document:
    return {
        **_step_identity(run, step),
        **_launch(run, step.get("started_at") or run.snapshot["started_at"]),
        **dict.fromkeys(("filename", "executorXml", "metadataJson", "runConfigurationName")),
        "environmentDetails": {},
    }


def _launch(run: Execution, started_at: float | None) -> Document:
    return {
        "logLevel": run.job.log_level.upper(),
        "parameterValues": {},
        "registrationDate": _milliseconds(started_at),
        "executionStartDate": _milliseconds(started_at),
    }


def _state(run: Execution) -> Document:
    state = state_of_nested(run) if run.number else state_of(_registration(run.job))
    first = run.snapshot["first_line"]
    end = run.snapshot["end_line"] if run.number and run.snapshot["end_line"] is not None else run.job.log_lines
    start = max(first if run.number else 0, end - limits.STATUS_LOG_LINES)
    return {
        **_identity(run),
        **_progress(run, state.words, bool(state.result and state.result["errors"]), state.ended_at),
        "loggingText": "".join(f"{line}\n" for line in read_lines(run.job, start, max(end - start, 0))),
        "lastLogLineNr": end,
        "metrics": [_metrics(copy) for copy in state.transforms],
        "childIds": [step_id(run, step) for step in steps_of(run)],
    }


def _step_state(run: Execution, step: Snapshot) -> Document:
    whole = state_of_nested(run)
    if run.kind == "pipeline":
        words = "Stopped" if whole.has_ended and step["status"] == "Running" else step["status"]
        progress = _progress(run, words, bool(step["errors"]), whole.ended_at) | {"metrics": [_metrics(step)]}
    else:
        states = {"running": "Running", "paused": "Running", "stopped": "Stopped"}
        words = states.get(state_of_visit(step, run.shown_snapshot), "Finished")
        failed = not step["result"]["success"] if step["result"] else whole.has_ended
        progress = _progress(run, words, failed, step["ended_at"]) | {"metrics": []}
    started = run.job.executions.filter(parent_uid=run.uid, caller_id=step["id"]).values_list("uid", flat=True)
    return {**_step_identity(run, step), **progress, "loggingText": None, "lastLogLineNr": None, "childIds": [*started]}


def _progress(run: Execution, words: str, failed: bool, ended_at: float | None) -> Document:
    return {
        "statusDescription": words,
        "failed": failed,
        "updateTime": _milliseconds(ended_at or datetime.now().timestamp()),
        "executionEndDate": _milliseconds(ended_at),
        "details": {},
        "containerId": str(_registration(run.job).id),
    }


def _metrics(copy: Snapshot) -> dict[str, Any]:
    metrics = {name.capitalize(): copy[name] for name in _METRICS} | {
        "Buffers Input": copy["input_buffer"],
        "Buffers Output": copy["output_buffer"],
        "Duration": _milliseconds(copy["seconds"]),
        "Speed": speed_of(copy) or 0,
    }
    if copy.get("bytes_written"):
        metrics["Data volume out"] = copy["bytes_written"]
    return {"componentName": copy["name"], "componentCopy": str(copy["copy"]), "metrics": metrics}


def _milliseconds(seconds: float | None) -> int | None:
    return None if seconds is None else round(seconds * 1000)
