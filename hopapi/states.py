"""How a job looks to Hop's clients.

One of them sums the errors of the transforms and another reads only the status, so a failure shows in both.
"""

from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any
from urllib.parse import unquote

from hopapi.models import Phase, Registration
from jobs.models import Execution, Job, Status

Snapshot = dict[str, Any]

_WORDS_WITHOUT_A_JOB = {
    Phase.REGISTERED: "Waiting",
    Phase.PREPARED: "Waiting",
    Phase.REFUSED: "Finished (with errors)",
    Phase.ABANDONED: "Stopped",
    # The job was deleted.
    Phase.STARTED: "Stopped",
    Phase.STOPPED: "Stopped",
}
_NO_RESULT = {"success": True, "errors": 0, "stopped": False, "exit_status": 0, "lines": {}}
_COUNTERS = ("read", "written", "input", "output", "updated", "rejected")


@dataclass
class State:
    id: str
    kind: str
    name: str
    words: str
    # In seconds since 1970.
    started_at: float | None = None
    ended_at: float | None = None
    job: Job | None = None
    # The engine's id for the run.
    uid: str | None = None
    # Empty for a posted definition.
    filename: str = ""
    # Why it failed.
    complaint: str = ""
    transforms: list[Snapshot] = field(default_factory=list)
    actions: list[Snapshot] = field(default_factory=list)
    result: Snapshot | None = None

    @property
    def has_ended(self) -> bool:
        return self.words.startswith(("Finished", "Stopped"))

    @property
    def shown_words(self) -> str:
        """For a page. Hop's clients know of no paused workflow."""
        job = self.job
        return "Paused" if job and job.paused and not job.cancel_reason and self.words == "Running" else self.words

    @property
    def start(self) -> datetime | None:
        return datetime.fromtimestamp(self.started_at, UTC) if self.started_at else None


def state_of(registration: Registration) -> State:
    job = registration.current_job
    own = job.executions.filter(number=0).first() if job and job.started_at else None
    state = _outline(registration, own.status if own else "")
    snapshot = own.snapshot if own else {"transforms": registration.transforms}
    state.uid, state.actions = own.uid if own else None, snapshot.get("actions", [])
    state.filename = path_of(snapshot.get("uri", ""))
    state.transforms = [_as_it_stands(copy, state) for copy in snapshot.get("transforms", [])]
    if state.has_ended:
        _conclude(state, snapshot.get("result") or _result_so_far(state), _failure(registration))
    elif state.kind == "pipeline" and registration.phase != Phase.REGISTERED:
        state.result = _result_so_far(state)
    return state


def outlines(registrations: list[Registration]) -> list[State]:
    """Without steps or results, in one query."""
    jobs = [job for each in registrations if each.kind == "workflow" and (job := each.current_job)]
    engine_words = dict(Execution.objects.filter(job__in=jobs, number=0).order_by().values_list("job", "status"))
    return [_outline(each, engine_words.get(each.job_id or 0, "")) for each in registrations]


def state_of_nested(run: Execution) -> State:
    snapshot = run.snapshot
    state = State(run.uid, run.kind, run.name, run.shown_status, uid=run.uid)
    state.filename = path_of(snapshot["uri"])
    state.started_at, state.ended_at = snapshot["started_at"], snapshot["ended_at"] or _seconds(run.job, "ended_at")
    state.transforms = [_as_it_stands(copy, state) for copy in snapshot.get("transforms", [])]
    state.actions, state.result = snapshot.get("actions", []), snapshot["result"]
    if run.was_cut_off:
        _conclude(state, _result_so_far(state), run.job.reason)
    return state


def _outline(registration: Registration, engine_words: str) -> State:
    job = registration.current_job
    words = _words(job, engine_words) if job else _WORDS_WITHOUT_A_JOB[Phase(registration.phase)]
    started_at = _seconds(job, "started_at") or _seconds(registration, "prepared_at")
    return State(
        str(registration.id), registration.kind, registration.name, words, started_at, _seconds(job, "ended_at"), job
    )


def _words(job: Job, engine_words: str) -> str:
    stopped_itself = job.kind == "workflow" and engine_words.startswith("Stopped")
    match job.status:
        case Status.QUEUED:
            return "Initializing"  # On Waiting, Hop's client would stop waiting.
        case Status.RUNNING:
            # Never Halting: there too it would stop waiting, and take a job that is being cancelled for a success.
            return "Paused" if job.paused and job.kind == "pipeline" and not job.cancel_reason else "Running"
        case Status.COMPLETED:
            return "Finished"
        case Status.FAILED:
            return "Stopped (with errors)" if stopped_itself else "Finished (with errors)"
    return "Stopped"


def _failure(registration: Registration) -> str:
    """Empty unless an error has to be counted."""
    job = registration.current_job
    if job is None:
        return "Its job has been deleted" if registration.phase == Phase.STARTED else registration.problem
    asked_for = job.status == Status.CANCELLED and registration.phase == Phase.STOPPED
    return "" if job.status == Status.COMPLETED or asked_for else job.reason or f"The job is {job.status}"


def _conclude(state: State, result: Snapshot, failure: str) -> None:
    state.complaint = failure
    state.result = {
        **result,
        "success": state.words == "Finished",
        "errors": max(result["errors"], 1 if failure else 0),
        "stopped": result["stopped"] or state.words.startswith("Stopped"),
    }
    if failure and state.kind == "pipeline" and not any(copy["errors"] for copy in state.transforms):
        counts = dict.fromkeys((*_COUNTERS, "copy", "input_buffer", "output_buffer"), 0)
        state.transforms.append({**counts, "name": "Hop Control", "status": "Stopped", "errors": 1, "seconds": 0.0})


def _as_it_stands(copy: Snapshot, state: State) -> Snapshot:
    """A snapshot may be from before the start, or from just before the job was killed."""
    if state.has_ended and copy["status"] not in ("Finished", "Halted"):
        return {**copy, "status": "Stopped"}
    return {**copy, "status": "Idle"} if state.words == "Waiting" else copy


def _result_so_far(state: State) -> Snapshot:
    lines = {name: max((copy[name] for copy in state.transforms), default=0) for name in _COUNTERS}
    return {**_NO_RESULT, "lines": lines, "errors": sum(copy["errors"] for copy in state.transforms)}


def _seconds(row: Job | Registration | None, name: str) -> float | None:
    moment = getattr(row, name, None)
    return moment.timestamp() if moment else None


def path_of(uri: str) -> str:
    return unquote(uri.removeprefix("file://"))


def speed_of(copy: Snapshot) -> int | None:
    """Rows a second."""
    rows = max(copy["read"] + copy["input"], copy["written"] + copy["output"] + copy["updated"] + copy["rejected"])
    return round(rows / copy["seconds"]) if copy["seconds"] else None
