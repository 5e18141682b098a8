"""Answers a request for the rows that pass a transform."""

import threading
import time
from typing import Any

from engine.engines.remote.rows import row_tags
from engine.errors import HopError
from engine.masking import Mask
from engine.runtime.execution import Execution
from engine.runtime.pipeline import PipelineRun
from engine.runtime.sniffing import Sniffer, describe_fields, rows_as_text
from engine.runtime.transform_copy import TransformCopy
from engine.values.batch import Batch
from engine.values.field import Layout
from engine.values.types import HopType, column_of
from jobs import limits
from jobs.process.messages import SniffRequest


def collect_rows(execution: Execution, request: SniffRequest, mask: Mask) -> dict[str, Any]:
    if not isinstance(execution, PipelineRun):
        raise HopError(f"'{execution.name}' has no rows here: it is a workflow, or runs on another server")
    copies = [copy for copy in execution.copies_of(request.transform) if request.copy in (None, copy.number)]
    if not copies:
        raise HopError(f"Transform '{request.transform}' has no copy {request.copy}")
    wanted = min(request.rows, limits.SNIFFED_ROWS)
    sniffer, enough, passed = Sniffer(wanted), threading.Event(), 0

    def listen(batch: Batch) -> None:
        nonlocal passed
        if passed < wanted:
            sniffer(batch.slice(0, wanted - passed))
            passed += len(batch)
        if passed >= wanted:
            enough.set()

    listener_lists = [copy.read_listeners if request.reading else copy.write_listeners for copy in copies]
    for listeners in listener_lists:
        listeners.append(listen)
    deadline = time.monotonic() + min(request.seconds, limits.SNIFF_SECONDS)
    while _state(copies, request) == "running" and not enough.wait(0.05) and time.monotonic() < deadline:
        pass
    for listeners in listener_lists:
        listeners.remove(listen)

    batch = sniffer.latest()
    count = sum(copy.counters.read if request.reading else copy.counters.written for copy in copies)
    flow = {"state": _state(copies, request), "passed": count}
    if batch is None:
        layout = copies[0].input_layout if request.reading else copies[0].output_layout
        return {"fields": describe_fields(layout or Layout()), "rows": [], **flow}
    if request.unmasked:
        return row_tags(_without_secrets(batch, mask))
    rows = [[_shown(text, mask) for text in row] for row in rows_as_text(batch)]
    return {"fields": describe_fields(batch.layout), "rows": rows, **flow}


def _state(copies: list[TransformCopy], request: SniffRequest) -> str:
    # A slow transform may have read all of its rows long before it ends.
    to_come = [copy for copy in copies if not (copy.ended_at or (request.reading and copy.has_read_all))]
    if not to_come:
        return "finished"
    return "paused" if all(copy.is_held for copy in to_come) else "running"


def _without_secrets(batch: Batch, mask: Mask) -> Batch:
    columns = [
        column_of((_shown(text, mask) for text in column), HopType.STRING)
        if field.read_as or field.type in (HopType.STRING, HopType.JSON)
        else column
        for field, column in batch.pairs()
    ]
    return Batch.from_columns(batch.layout, columns, len(batch))


def _shown(text: str | None, mask: Mask) -> str | None:
    return text and mask(text)[: limits.SNIFFED_CHARACTERS]
