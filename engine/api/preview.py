"""Runs just enough of a pipeline to show what one transform writes."""

import threading
from dataclasses import replace

import polars as pl

from engine.api.frames import to_frame
from engine.api.rows import Rows
from engine.api.run import Run
from engine.definitions.options import NoOptions
from engine.definitions.pipeline import PipelineDefinition, PipelineHop
from engine.errors import HopError
from engine.values.batch import Batch


def leading_to(definition: PipelineDefinition, transform: str) -> PipelineDefinition:
    """Without whatever the transform does not depend on, so that no later one writes a file or a table."""
    if not (last := definition.transform(transform)):
        raise HopError(f"Pipeline '{definition.name}' has no transform named '{transform}'")
    links = definition.links()
    needed = {last.name: last}
    while more := {source.name: source for source, to in links if to.name in needed and source.name not in needed}:
        needed |= more
    kept = [(source, target) for source, target in links if source.name in needed]
    # Their other hops end in a Dummy, so that rows are dealt out just as in a whole run.
    ends = {to.name: replace(to, type="Dummy", options=NoOptions()) for _, to in kept if to.name not in needed}
    hops = [PipelineHop(source=source.name, target=target.name) for source, target in kept]
    return replace(definition, transforms=[*needed.values(), *ends.values()], hops=hops)


def preview(run: Run, transform: str, limit: int | None, until: pl.Expr | None) -> Rows:
    copies = run.execution.copies_of(transform)
    rows = Rows(copies[0], run.execution.context)
    lock, enough = threading.Lock(), threading.Event()

    def keep(batch: Batch) -> None:
        with lock:
            if enough.is_set():
                return
            ends = [limit - len(rows)] if limit is not None and limit - len(rows) <= len(batch) else []
            if until is not None:
                ends += (position + 1 for position in to_frame(batch).select(until.arg_true().head(1)).to_series())
            rows.batches.append(batch.slice(0, min(ends, default=None)))
            if ends:
                enough.set()
                run.execution.stop()

    for copy in copies:
        copy.write_listeners.append(keep)
    result = run.wait()
    if result.errors and not enough.is_set():
        raise HopError(result.reason)
    return rows
