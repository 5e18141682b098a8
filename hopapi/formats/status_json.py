"""Statuses as the objects of Hop's JSON."""

import time
from typing import Any

from engine.remote.wire import pack
from hopapi.formats.result_json import date_text, result_object
from hopapi.formats.status_xml import action_status, buffers_text, in_hops_order, milliseconds_of, speed_text
from hopapi.machine import Machine
from hopapi.reports import Report
from hopapi.states import Snapshot, State


def server_status(machine: Machine, reports: list[Report]) -> dict[str, Any]:
    return {
        "statusDescription": "Online",
        "errorDescription": None,
        "shuttingDown": False,
        "pipelineStatusList": [status(report) for report in reports if report.state.kind == "pipeline"],
        "workflowStatusList": [status(report) for report in reports if report.state.kind == "workflow"],
        "memoryFree": machine.memory_free,
        "memoryTotal": machine.memory_total,
        "cpuCores": machine.cpu_cores,
        "cpuProcessTime": machine.cpu_process_time,
        "uptime": machine.uptime,
        "threadCount": machine.thread_count,
        "loadAvg": machine.load_avg,
        "osName": machine.os_name,
        "osVersion": machine.os_version,
        "osArchitecture": machine.os_arch,
    }


def status(report: Report) -> dict[str, Any]:
    state = report.state
    common = {
        "id": state.id,
        f"{state.kind}Name": report.name or None,
        "statusDescription": state.words,
        "errorDescription": state.complaint or None,
        "loggingString": None if report.log is None else pack(report.log.encode()),
        "firstLoggingLineNr": report.first_line,
        "lastLoggingLineNr": report.last_line,
        "logDate": date_text(time.time() if state.kind == "pipeline" else state.started_at),
        "result": state.result and result_object(state.result, report.contents) | {"logChannelId": state.uid},
        "executionStartDate": date_text(state.started_at),
        "executionEndDate": date_text(state.ended_at),
        "finished": state.words.startswith("Finished"),
        "stopped": state.words.startswith("Stopped"),
        "running": state.words in ("Running", "Initializing", "Paused"),
        "waiting": state.words == "Waiting",
    }
    if state.kind == "workflow":
        return {**common, "actionStatusList": [_action(visit, state) for visit in in_hops_order(state)]}
    return {
        **common,
        "paused": state.words == "Paused",
        "transformStatusList": [_transform(copy, report) for copy in state.transforms],
        "nrTransformErrors": sum(copy["errors"] for copy in state.transforms),
    }


def _transform(copy: Snapshot, report: Report) -> dict[str, Any]:
    counters = ("read", "written", "input", "output", "updated", "rejected")
    return {
        "transformName": copy["name"],
        "copy": copy["copy"],
        **{f"lines{name.capitalize()}": copy[name] for name in counters},
        **dict.fromkeys(("dataVolume", "dataVolumeIn", "dataVolumeOut")),
        "inputBufferSize": copy["input_buffer"],
        "outputBufferSize": copy["output_buffer"],
        "errors": copy["errors"],
        "statusDescription": copy["status"],
        "seconds": round(copy["seconds"], 1),
        "speed": speed_text(copy),
        "priority": buffers_text(copy),
        "stopped": copy["status"] == "Stopped",
        "paused": copy["status"] == "Paused",
        "logText": report.log_of(copy),
        "sampleRowMeta": None,
        "sampleRows": None,
    }


def _action(visit: Snapshot, state: State) -> dict[str, Any]:
    result = None
    if visit["result"]:
        own = {"entryNr": visit["depth"], "elapsedTimeMillis": milliseconds_of(visit), "containerId": state.id}
        result = result_object(visit["result"], {}) | own
    return {"name": visit["name"], "status": action_status(visit), "result": result}
