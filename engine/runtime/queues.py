"""The queues between transform copies, and the threads at their ends. Only an Exchange changes them, under its lock."""

import threading
from collections import deque
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from engine.kernels.spill import Parked, Spill
from engine.runtime.timing import Clock, Stopwatch
from engine.values.batch import Batch
from engine.values.field import Layout


class Party:
    """One thread that reads or writes queues."""

    def __init__(self, lock: threading.Lock, clock: Clock) -> None:
        self.stopwatch = Stopwatch(clock)
        self.finished = False
        self.signal = threading.Condition(lock)
        self.outputs: list[Queue] = []
        # Whether it writes until the pipeline is stopped.
        self.never_ends = False
        # The queue of the batch that it works on.
        self.last_read: Queue | None = None
        # While it waits: the parties, any of which could let it go on.
        self.awaits: Sequence[Party] = ()
        self.blocked_writing = False
        self.may_overflow = False
        # Queues that it writes for another party, each with that party.
        self.borrowed: list[tuple[Queue, Party]] = []

    def wake(self) -> None:
        self.awaits = ()
        self.signal.notify_all()


class Entry(NamedTuple):
    batch: Batch | Parked
    size: int

    @property
    def size_in_memory(self) -> int:
        return self.size if isinstance(self.batch, Batch) else 0


class Queue:
    """The rows on their way from one copy to another."""

    def __init__(self, writer: Party, reader: Party) -> None:
        self.writer, self.reader = writer, reader
        self.entries: deque[Entry] = deque()
        self.rows = self.size = 0
        # What the reader took last, until it comes back for more.
        self.rows_in_hand = self.size_in_hand = 0
        self.closed = False
        # Known even if no row ever passes, so that the reader can still write a header, say.
        self.layout: Layout | None = None
        self.spill: Spill | None = None

    def append(self, entry: Entry) -> None:
        self.entries.append(entry)
        self.rows += len(entry.batch)
        self.size += entry.size_in_memory

    def hand_out(self, most_rows: int, most_size: int) -> list[Batch | Parked]:
        """The first batch, and those after it that can be joined to it."""
        taken: list[Batch | Parked] = []
        while self.entries:
            batch, size = self.entries[0]
            fits = self.rows_in_hand + len(batch) <= most_rows and self.size_in_hand + size <= most_size
            if taken and not (fits and batch.layout == taken[0].layout):
                break
            taken.append(batch)
            self.rows -= len(batch)
            self.size -= self.entries.popleft().size_in_memory
            self.rows_in_hand += len(batch)
            self.size_in_hand += size
        return taken

    def in_memory(self, batch: Batch | Parked) -> Batch:
        if isinstance(batch, Batch):
            return batch
        assert self.spill
        return self.spill.fetch(batch)


def downstream(queues: Iterable[Queue]) -> set[Queue]:
    """These, and every queue that their rows can reach."""
    reached = list(queues)
    readers: set[Party] = set()
    for queue in reached:
        if queue.reader not in readers:
            readers.add(queue.reader)
            reached += queue.reader.outputs
    return set(reached)
