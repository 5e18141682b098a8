"""Reading the hops into a transform one by one."""

from collections import deque
from collections.abc import Iterable
from copy import copy

from engine.runtime.queues import Queue
from engine.runtime.streams import Inlet
from engine.values.batch import Batch


def first_batch(inlet: Inlet) -> Batch:
    """An empty one if the stream has no rows, so that its layout is known either way."""
    return inlet.read() or Batch.nulls(inlet.layout, 0)


def part_of(inlet: Inlet, queues: Iterable[Queue]) -> Inlet:
    """Some of the queues of an inlet that is not read itself. Unlike an info stream, they may come from partitions."""
    part = copy(inlet)
    part.queues = deque(queues)
    return part


def by_sending_copy(inlet: Inlet) -> list[Inlet]:
    """The last one first, which is how Hop's merges take them."""
    return [part_of(inlet, [queue]) for queue in reversed(inlet.queues)]
