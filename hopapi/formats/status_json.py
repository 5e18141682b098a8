"""Statuses as the objects of Hop's JSON."""

import time
from typing import Any

from engine.engines.remote.wire import pack
from hopapi.formats import steps
from hopapi.formats.result_json import date_text, files_among, result_object
from hopapi.machine import Machine, server_words
from hopapi.reports import Report
from hopapi.states import Snapshot
from jobs.worker.shutdown import is_shutting_down


def server_status(machine: Machine, reports: list[Report]) -> dict[str, Any]:
    return {
        "statusDescription": server_words(),
        "errorDescription": None,
        "shuttingDown": is_shutting_down(),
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
        "result": state.result and result_object(steps.result_of_run(state), report.contents),
        "executionStartDate": date_text(state.started_at),
        "executionEndDate": date_text(state.ended_at),
        "finished": state.words.startswith("Finished"),
        "stopped": state.words.startswith("Stopped"),
        "running": state.words in ("Running", "Initializing", "Paused"),
        "waiting": state.words == "Waiting",
    }
    if state.kind == "workflow":
        return {**common, "actionStatusList": [_action(visit, report) for visit in steps.in_hops_order(state)]}
    return {
        **common,
        "paused": state.words == "Paused",
        "transformStatusList": [_transform(copy, report) for copy in state.transforms],
        "nrTransformErrors": sum(copy["errors"] for copy in state.transforms),
    }


def _transform(copy: Snapshot, report: Report) -> dict[str, Any]:
    return {
        "transformName": copy["name"],
        "copy": copy["copy"],
        **steps.line_counts(copy),
        "dataVolume": None,
        "dataVolumeIn": None,
        "dataVolumeOut": copy.get("bytes_written") or None,
        "inputBufferSize": copy["input_buffer"],
        "outputBufferSize": copy["output_buffer"],
        "errors": copy["errors"],
        "statusDescription": copy["status"],
        "seconds": round(copy["seconds"], 1),
        "speed": steps.speed_text(copy),
        "priority": steps.buffers_text(copy),
        "stopped": copy["status"] == "Stopped",
        "paused": copy["status"] == "Paused",
        "logText": report.log_of(copy),
        "sampleRowMeta": None,
        "sampleRows": None,
    }


def _action(visit: Snapshot, report: Report) -> dict[str, Any]:
    result = None
    if visit["result"]:
        contents = files_among(report.contents, visit["result"]["files"])
        result = result_object(steps.result_of_action(visit, report.state.id), contents)
    return {"name": visit["name"], "status": steps.action_status(visit), "result": result}
