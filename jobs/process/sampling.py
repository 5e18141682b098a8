"""Samples the rows of a pipeline whose run configuration has a data profile, for getExecInfo."""

from functools import partial
from typing import Any

from engine.definitions.node import Node
from engine.definitions.options import options, tag
from engine.definitions.whole_numbers import whole_number
from engine.engines.remote.data_sets import DataSet, pack_data_sets
from engine.errors import HopError
from engine.masking import Mask
from engine.runtime.execution import Execution
from engine.runtime.pipeline import PipelineRun
from engine.runtime.result import Result
from engine.runtime.transform_copy import TransformCopy
from engine.values.field import Layout
from engine.values.types import HopType, Value
from jobs import limits
from jobs.process.samplers import FirstRows, LastRows, RandomRows, Sampler

_SAMPLERS: dict[str, type[Sampler]] = {
    "FirstRowsExecutionDataSampler": FirstRows,
    "LastRowsExecutionDataSampler": LastRows,
    "RandomRowsExecutionDataSampler": RandomRows,
}
# Any other type is shown as text, which can be masked and cut short.
_KEPT_TYPES = (
    *(HopType.INTEGER, HopType.NUMBER, HopType.BIG_NUMBER),
    *(HopType.DATE, HopType.TIMESTAMP, HopType.BOOLEAN, HopType.BINARY),
)


@options
class _Auditing:
    profile: str = tag("dataProfile", default="")


@options
class _Profile:
    # Each holds one child, named after its type.
    samplers: list[Node] = tag("sampler", factory=list)


def sampled_rows(run: Execution) -> dict[str, dict[str, Any]]:
    """Of the whole job, by the id of each pipeline that has ended: its `sets`, and their packed `rows`."""
    return run.lineage()[-1].shared.setdefault("sampled rows", {})


def start_sampling(run: PipelineRun, mask: Mask) -> None:
    try:
        samplers = [(copy, cls(size)) for cls, size in _wanted(run) for copy in run.copies if size > 0]
    except HopError as error:
        run.log.basic(f"No rows are sampled: {error}")
        return
    for copy, sampler in samplers:
        copy.write_listeners.append(sampler)
    if samplers:
        run.finishers.append(partial(_keep, run, samplers, mask))


def _wanted(run: PipelineRun) -> list[tuple[type[Sampler], int]]:
    metadata, resolve = run.context.metadata, run.variables.resolve
    name = resolve(metadata.load("pipeline-run-configuration", run.configuration.name, _Auditing).profile)
    listed = metadata.load("execution-data-profile", name, _Profile).samplers if name else []
    sizes = {each.name: resolve(each.get("sampleSize")) for holder in listed for each in holder.children}
    return [
        (cls, min(whole_number(sizes[plugin_id], "The sample size", blank=0), limits.SNIFFED_ROWS))
        for plugin_id, cls in _SAMPLERS.items()
        if plugin_id in sizes
    ]


def _keep(run: PipelineRun, samplers: list[tuple[TransformCopy, Sampler]], mask: Mask, _: Result) -> None:
    sets, rows = {}, {}
    for copy, sampler in samplers:
        name, subject = copy.step.name, f"{copy.step.name}.{copy.number}"
        key = f"{sampler.word}Output/{subject}"
        sets[key] = {"name": name, "copy": copy.number, "description": f"{sampler.word} rows of {subject}"}
        rows[key] = _shown(sampler, mask)
    kept, packed = sampled_rows(run), pack_data_sets(rows)
    if len(packed) + sum(len(each["rows"]) for each in list(kept.values())) <= limits.SAMPLED_BYTES:
        kept[run.id] = {"sets": sets, "rows": packed}


def _shown(sampler: Sampler, mask: Mask) -> DataSet:
    def shown(value: Value, kind: HopType) -> Value:
        if value is not None and kind is HopType.STRING:
            return mask(str(value))[: limits.SNIFFED_CHARACTERS]
        return value[: limits.SNIFFED_CHARACTERS] if isinstance(value, bytes) else value

    layout = Layout(field if field.type in _KEPT_TYPES else field.but(type=HopType.STRING) for field in sampler.layout)
    kinds = [field.type for field in layout]
    return layout, [tuple(map(shown, row, kinds)) for row in sampler.rows()]
