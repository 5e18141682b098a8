"""Statuses as the tags of Hop's XML."""

import time
from typing import Any

from engine.remote.wire import date_text, pack, result_tags, wrapped
from hopapi.machine import Machine
from hopapi.reports import Report
from hopapi.states import Snapshot, State, speed_of

Tags = dict[str, Any]


def server_status(machine: Machine, reports: list[Report]) -> Tags:
    def of_kind(kind: str) -> Tags:
        return {f"{kind}-status": [status(report) for report in reports if report.state.kind == kind]}

    return {
        "statusdesc": "Online",
        "shutting_down": False,
        **vars(machine),
        "pipeline_status_list": of_kind("pipeline"),
        "workflow_status_list": of_kind("workflow"),
    }


def status(report: Report) -> Tags:
    return _pipeline(report) if report.state.kind == "pipeline" else _workflow(report)


def speed_text(copy: Snapshot) -> str:
    speed = speed_of(copy)
    return "-" if speed is None else f" {speed:,}"


def buffers_text(copy: Snapshot) -> str:
    return f"   {copy['input_buffer']}/{copy['output_buffer']}" if copy["status"] == "Running" else "-"


def action_status(visit: Snapshot) -> str:
    if not visit["result"]:
        return "RUNNING"
    return "FINISHED" if visit["result"]["success"] else "STOPPED"


def in_hops_order(state: State) -> list[Snapshot]:
    """The actions that have ended, then those that still run."""
    ended = [visit for visit in state.actions if visit["result"]]
    return ended if state.has_ended else ended + [visit for visit in state.actions if not visit["result"]]


def milliseconds_of(visit: Snapshot) -> int:
    return round((visit["ended_at"] - visit["started_at"]) * 1000)


def _pipeline(report: Report) -> Tags:
    state = report.state
    return {
        "pipeline_name": report.name,
        **_heading(state, time.time()),
        "paused": state.words == "Paused",
        "transform_status_list": {"transform_status": [_transform(copy, report) for copy in state.transforms]},
        "first_log_line_nr": report.first_line,
        "last_log_line_nr": report.last_line,
        "result": _result(report),
        "logging_string": _log(report),
    }


def _workflow(report: Report) -> Tags:
    state = report.state
    actions = [
        {"name": visit["name"], "status": action_status(visit), "result": _action_result(visit, state)}
        for visit in in_hops_order(state)
    ]
    return {
        "workflowname": report.name,
        **_heading(state, state.started_at),
        "logging_string": _log(report),
        "first_log_line_nr": report.first_line,
        "last_log_line_nr": report.last_line,
        "action_status_list": {"action_status": actions},
        "workflow_tracker": [] if report.log is None else _tracker(state.name, [], _tracked(state)),
        "result": _result(report),
    }


def _heading(state: State, log_date: float | None) -> Tags:
    return {
        "id": state.id,
        "status_desc": state.words,
        "error_desc": state.complaint,
        "log_date": date_text(log_date),
        "execution_start_date": date_text(state.started_at),
        "execution_end_date": date_text(state.ended_at),
    }


def _log(report: Report) -> str:
    return wrapped("" if report.log is None else pack(report.log.encode()))


def _transform(copy: Snapshot, report: Report) -> Tags:
    counters = ("read", "written", "input", "output", "updated", "rejected")
    return {
        "transformName": copy["name"],
        "copy": copy["copy"],
        **{f"lines{name.capitalize()}": copy[name] for name in counters},
        "errors": copy["errors"],
        "input_buffer_size": copy["input_buffer"],
        "output_buffer_size": copy["output_buffer"],
        "statusDescription": copy["status"],
        "seconds": f"{copy['seconds']:.1f}",
        "speed": speed_text(copy),
        "priority": buffers_text(copy),
        "stopped": copy["status"] == "Stopped",
        "paused": copy["status"] == "Paused",
        "log_text": wrapped(report.log_of(copy)),
    }


def _result(report: Report) -> Tags | list[Tags]:
    state = report.state
    return {**result_tags(state.result), "log_channel_id": state.uid, **report.contents} if state.result else []


def _action_result(visit: Snapshot, state: State) -> Tags | list[Tags]:
    if not visit["result"]:
        return []
    own = {"entry_nr": visit["depth"], "elapsedTimeMillis": milliseconds_of(visit), "containerId": state.id}
    return result_tags(visit["result"]) | own


def _tracked(state: State) -> list[Tags]:
    """What happened, in order: the workflow's start and end, and each action's."""
    if not state.started_at:
        return []
    events: list[tuple[float, str, str, str, Tags | list[Tags]]] = []
    for visit in state.actions:
        events.append((visit["started_at"], visit["name"], "Start of action", visit["reason"], []))
        if visit["result"]:
            events.append((visit["ended_at"], visit["name"], "End of action", "", _action_result(visit, state)))
    events.sort(key=lambda event: event[0])
    events.insert(0, (state.started_at, "", "Start of workflow execution", "Start", []))
    if state.result and state.ended_at:
        events.append((state.ended_at, "", "Workflow execution finished", "Finished", result_tags(state.result)))
    return [_tracker(state.name, _event(*event), []) for event in events]


def _event(moment: float, action: str, comment: str, reason: str, result: Tags | list[Tags]) -> Tags:
    return {
        "action_name": action,
        "comment": comment,
        "reason": reason,
        "log_date": date_text(moment),
        "action_filename": None,
        "log_channel_id": None,
        "checkpoint": False,
        "bytes_read": 0,
        "bytes_written": 0,
        "result": result,
    }


def _tracker(workflow: str, event: Tags | list[Tags], children: list[Tags]) -> Tags:
    return {
        "workflow_name": workflow,
        "workflow_filename": None,
        "action_result": event,
        "workflow_trackers": {"workflow_tracker": children},
    }
