"""Statuses as the tags of Hop's XML."""

import time

from engine.engines.remote.wire import date_text, pack, result_tags, wrapped
from hopapi.formats import steps
from hopapi.formats.tracker_xml import Tags, tracker
from hopapi.machine import Machine, server_words
from hopapi.reports import Report
from hopapi.states import Snapshot, State
from jobs.worker.shutdown import is_shutting_down


def server_status(machine: Machine, reports: list[Report]) -> Tags:
    def of_kind(kind: str) -> Tags:
        return {f"{kind}-status": [status(report) for report in reports if report.state.kind == kind]}

    return {
        "statusdesc": server_words(),
        "shutting_down": is_shutting_down(),
        **vars(machine),
        "pipeline_status_list": of_kind("pipeline"),
        "workflow_status_list": of_kind("workflow"),
    }


def status(report: Report) -> Tags:
    return _pipeline(report) if report.state.kind == "pipeline" else _workflow(report)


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
    return {
        "workflowname": report.name,
        **_heading(state, state.started_at),
        "logging_string": _log(report),
        "first_log_line_nr": report.first_line,
        "last_log_line_nr": report.last_line,
        "action_status_list": {"action_status": [_action(visit, state) for visit in steps.in_hops_order(state)]},
        "workflow_tracker": [] if report.log is None else tracker(state, report),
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
    return {
        "transformName": copy["name"],
        "copy": copy["copy"],
        **steps.line_counts(copy),
        "dataVolumeOut": copy.get("bytes_written") or [],
        "errors": copy["errors"],
        "input_buffer_size": copy["input_buffer"],
        "output_buffer_size": copy["output_buffer"],
        "statusDescription": copy["status"],
        "seconds": f"{copy['seconds']:.1f}",
        "speed": steps.speed_text(copy),
        "priority": steps.buffers_text(copy),
        "stopped": copy["status"] == "Stopped",
        "paused": copy["status"] == "Paused",
        "log_text": wrapped(report.log_of(copy)),
    }


def _result(report: Report) -> Tags | list[Tags]:
    return result_tags(steps.result_of_run(report.state)) | report.contents if report.state.result else []


def _action(visit: Snapshot, state: State) -> Tags:
    result = result_tags(steps.result_of_action(visit, state.id)) if visit["result"] else []
    return {"name": visit["name"], "status": steps.action_status(visit), "result": result}
