"""Makes a pipeline's transform copies, and the queues between them."""

from typing import TYPE_CHECKING

from engine.definitions.options import options, tag
from engine.definitions.pipeline import TransformStep
from engine.definitions.whole_numbers import whole_number
from engine.errors import HopError
from engine.runtime.streams import Route
from engine.runtime.transform_copy import TransformCopy, same_partitions

if TYPE_CHECKING:
    from engine.runtime.pipeline import PipelineRun

MAX_COPIES = 1000


@options
class PartitionSchema:
    dynamic: bool = tag("dynamicallyDefined", default=False)
    count: str = tag("numberOfPartitions", default="")
    ids: list[str] = tag("partitionIDs", factory=list)


def wire(pipeline: "PipelineRun") -> list[TransformCopy]:
    copies = {
        step.name: [
            TransformCopy(pipeline, step, number, partition)
            for number, partition in enumerate(_partitions(pipeline, step))
        ]
        for step in pipeline.definition.steps_that_run()
    }
    for source, target in pipeline.definition.links():
        senders, receivers = copies[source.name], copies[target.name]
        repartitions = target.partitioning.active and not same_partitions(source, target)
        leaves_partitions = source.partitioning.active and not target.partitioning.active
        in_lanes = len(senders) == len(receivers) and not repartitions and not leaves_partitions
        for sender in senders:
            route = Route(target.name, [], target.partitioning if repartitions else None)
            for receiver in [receivers[sender.number]] if in_lanes else receivers:
                queue = pipeline.exchange.queue(sender.party, receiver.party)
                route.queues.append(queue)
                receiver.incoming.setdefault(source.name.lower(), []).append(queue)
            sender.routes.append(route)
    return [copy for each in copies.values() for copy in each]


def _partitions(pipeline: "PipelineRun", step: TransformStep) -> list[str]:
    """One item for each copy: its partition's id, if it has one."""
    resolve = pipeline.variables.resolve
    if not step.partitioning.active:
        return [""] * _count(resolve(step.copies), f"The number of copies of transform '{step.name}'")
    name = resolve(step.partitioning.schema)
    schema = pipeline.context.metadata.load("partition", name, PartitionSchema)
    what = f"The number of partitions in schema '{name}'"
    if schema.dynamic:
        return [f"Partition-{number + 1}" for number in range(_count(resolve(schema.count) or "0", what))]
    _count(str(len(schema.ids)), what)
    return schema.ids


def _count(text: str, what: str) -> int:
    count = whole_number(text, what, blank=1)
    if not 1 <= count <= MAX_COPIES:
        raise HopError(f"{what} should be from 1 to {MAX_COPIES}, not {count}")
    return count
