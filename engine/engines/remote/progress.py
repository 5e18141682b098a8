"""Reads a server's status reply into what the snapshot and the log of a local run would hold."""

import re
import time
from typing import Any

from engine.definitions.node import Node
from engine.definitions.options import options, read_options, tag
from engine.definitions.project import Project
from engine.engines.remote.results import read_result
from engine.engines.remote.wire import unpack, unwrapped
from engine.runtime.log import Log, LogLevel, LogLine

_MAX_LOG_BYTES = 2**28
_LINE = re.compile(r"\d{4}/\d\d/\d\d \d\d:\d\d:\d\d(?:\.\d+)? - (.*?) - (.*)")
_ERROR = re.compile(r"ERROR(?: \(version [^)]*\) )?: (.*)")


@options
class _TransformStatus:
    name: str = tag("transformName", default="")
    copy: int = 0
    status: str = tag("statusDescription", default="")
    read: int = tag("linesRead", default=0)
    written: int = tag("linesWritten", default=0)
    input: int = tag("linesInput", default=0)
    output: int = tag("linesOutput", default=0)
    updated: int = tag("linesUpdated", default=0)
    rejected: int = tag("linesRejected", default=0)
    errors: int = 0
    bytes_written: int | None = tag("dataVolumeOut", default=None)
    seconds: float = 0.0
    input_buffer: int = tag("input_buffer_size", default=0)
    output_buffer: int = tag("output_buffer_size", default=0)


class Progress:
    def __init__(self, log: Log, project: Project) -> None:
        self.transforms: list[dict[str, Any]] = []
        self.actions: list[dict[str, Any]] = []
        self.last_line = "0"
        self.first_error: LogLine | None = None
        self._log, self._project = log, project

    def take(self, status: Node) -> None:
        copies = (read_options(_TransformStatus, each) for each in status.all("transform_status_list/transform_status"))
        self.transforms = [
            {"id": f"{copy.name}.{copy.copy}", **vars(copy), "deleted": 0, "time": None, "fields": []}
            for copy in copies
        ]
        self.actions = [self._visit(*each) for each in enumerate(status.all("action_status_list/action_status"))]
        self.last_line = status.get("last_log_line_nr") or self.last_line
        if packed := unwrapped(status.get("logging_string")):
            self._relay(unpack(packed, "The server's log", _MAX_LOG_BYTES).decode(errors="replace"))

    def _visit(self, number: int, action: Node) -> dict[str, Any]:
        """Times are when we first saw it start and end, since the server's have no zone."""
        known = self.actions[number] if number < len(self.actions) else {}
        result = action.first("result")
        return {
            "id": str(number),
            "number": number,
            "name": action.get("name"),
            "reason": "",
            "depth": number,
            "started_at": known.get("started_at") or time.time(),
            "ended_at": result and (known.get("ended_at") or time.time()),
            "comment": "End of action" if result else "Start of action",
            "result": result and read_result(result, self._project).summary(),
        }

    def _relay(self, text: str) -> None:
        # The server has already left out what the level does not show.
        level = LogLevel.ERROR if self._log.level is LogLevel.ERROR else LogLevel.MINIMAL
        for line in filter(str.strip, text.split("\n")):
            parts = _LINE.match(line)
            log, message = (self._log.child(parts[1]), parts[2]) if parts else (self._log, line)
            if error := _ERROR.match(message):
                logged = log.error(error[1])
                self.first_error = self.first_error or logged
            else:
                log.write(level, message)
