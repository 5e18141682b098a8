"""The bounded queues between transform copies, and the waiting on them."""

import threading
from collections import deque
from collections.abc import Sequence

from engine.errors import HopError
from engine.runtime.execution import Stopped
from engine.runtime.spill import Parked, Spill
from engine.values.batch import Batch
from engine.values.field import Layout
from engine.values.sizes import BATCH_ROWS

# A queue that had to outgrow its bound keeps this many rows in memory, and the rest on disk.
OVERFLOW_ROWS = 4 * BATCH_ROWS


class Party:
    """One thread that reads or writes queues."""

    def __init__(self, lock: threading.Lock) -> None:
        self.finished = False
        self.signal = threading.Condition(lock)
        # While it waits: the parties, any of which could let it go on.
        self.awaits: Sequence[Party] = ()
        self.blocked_writing = False
        self.may_overflow = False
        # Queues that it writes for another party, each with that party.
        self.borrowed: list[tuple[Queue, Party]] = []

    def wake(self) -> None:
        self.awaits = ()
        self.signal.notify_all()


class Queue:
    """The rows on their way from one copy to another."""

    def __init__(self, writer: Party, reader: Party) -> None:
        self.writer, self.reader = writer, reader
        self.batches: deque[Batch | Parked] = deque()
        self.rows = 0
        self.closed = False
        # Known even if no row ever passes, so that the reader can still write a header, say.
        self.layout: Layout | None = None
        self.spill: Spill | None = None


class Exchange:
    """All queues of one pipeline, under one lock, so that it can tell a deadlock from a slow transform."""

    def __init__(self, capacity: int, joined: "Exchange | None" = None) -> None:
        """`joined` belongs to a pipeline whose rows pass through this one, so that a deadlock may span both."""
        self._capacity = capacity
        self._lock: threading.Lock = joined._lock if joined else threading.Lock()
        self._parties: list[Party] = joined._parties if joined else []
        self._queues: list[Queue] = []
        self._stopped = False
        self._paused = False

    def party(self) -> Party:
        party = Party(self._lock)
        self._parties.append(party)
        return party

    def queue(self, writer: Party, reader: Party) -> Queue:
        self._queues.append(Queue(writer, reader))
        return self._queues[-1]

    def put(self, queue: Queue, batch: Batch) -> None:
        queue.layout = batch.layout
        if not len(batch):
            return
        writer = queue.writer
        with self._lock:
            while self._go_on(writer) and self._is_full(queue) and not writer.may_overflow:
                self._wait(writer, [queue.reader], writing=True)
            writer.may_overflow = False
            if queue.reader.finished:
                return
            if not (self._is_full(queue) and queue.rows >= OVERFLOW_ROWS):
                self._append(queue, batch)
                return
        queue.spill = queue.spill or Spill()
        parked = queue.spill.park(batch)
        with self._lock:
            self._append(queue, parked)

    def take(self, reader: Party, queues: deque[Queue]) -> Batch | None:
        """What waits on the first queue that has rows, small batches joined. None when all queues have ended."""
        with self._lock:
            while self._go_on(reader) and not any(queue.batches for queue in queues):
                writers = [queue.writer for queue in queues if not queue.closed]
                if not writers:
                    return None
                self._wait(reader, writers)
            while not queues[0].batches:
                queues.rotate(-1)
            queue = queues[0]
            queues.rotate(-1)
            taken = [queue.batches.popleft()]
            rows = len(taken[0])
            while queue.batches and rows + len(queue.batches[0]) <= BATCH_ROWS:
                if queue.batches[0].layout != taken[0].layout:
                    break
                taken.append(queue.batches.popleft())
                rows += len(taken[-1])
            queue.rows -= rows
            queue.writer.wake()
        batch = Batch.concat([self._in_memory(queue, each) for each in taken])
        return batch.with_frame(batch.frame.rechunk()) if len(taken) > 1 else batch

    def checkpoint(self, party: Party) -> None:
        """Waits while the pipeline is paused, and raises Stopped once it is stopped."""
        if self._paused or self._stopped:
            with self._lock:
                self._go_on(party)

    def await_finish(self, party: Party, others: Sequence[Party]) -> None:
        with self._lock:
            for other in others:
                while self._go_on(party) and not other.finished:
                    self._wait(party, [other])

    def lend(self, queues: Sequence[Queue], writer: Party) -> None:
        """Until it finishes, a party of a joined pipeline writes these queues, so it is whom their readers wait for."""
        with self._lock:
            for queue in queues:
                writer.borrowed.append((queue, queue.writer))
                queue.writer = writer
                queue.reader.wake()

    def close(self, queues: Sequence[Queue]) -> None:
        with self._lock:
            for queue in queues:
                queue.closed = True
                queue.reader.wake()

    def finish(self, party: Party) -> None:
        """Ends a party's output, and drops what is or will be sent to it."""
        with self._lock:
            party.finished = True
            for queue, owner in party.borrowed:
                queue.writer = owner
            for queue in self._queues:
                if queue.writer is party:
                    queue.closed = True
                if queue.reader is party:
                    queue.batches.clear()
                    queue.rows = 0
            for other in self._parties:
                if party in other.awaits:
                    other.wake()

    def stop(self) -> None:
        with self._lock:
            self._stopped = True
            self._wake_all()

    def set_paused(self, paused: bool) -> None:
        with self._lock:
            self._paused = paused
            self._wake_all()

    def release(self) -> None:
        for queue in self._queues:
            if queue.spill:
                queue.spill.close()

    def _is_full(self, queue: Queue) -> bool:
        # Two batches always fit, however large, so that writer and reader can work at the same time.
        return queue.rows >= self._capacity and len(queue.batches) >= 2

    def _append(self, queue: Queue, batch: Batch | Parked) -> None:
        queue.batches.append(batch)
        queue.rows += len(batch)
        queue.reader.wake()

    def _in_memory(self, queue: Queue, batch: Batch | Parked) -> Batch:
        if isinstance(batch, Batch):
            return batch
        assert queue.spill
        return queue.spill.fetch(batch)

    def _go_on(self, party: Party) -> bool:
        while self._paused and not self._stopped:
            party.signal.wait()
        if self._stopped:
            raise Stopped
        return True

    def _wake_all(self) -> None:
        for party in self._parties:
            party.wake()

    def _wait(self, party: Party, awaits: Sequence[Party], *, writing: bool = False) -> None:
        party.awaits, party.blocked_writing = awaits, writing
        self._break_deadlock(party)
        if party.awaits:
            party.signal.wait()
        party.awaits = ()

    def _break_deadlock(self, party: Party) -> None:
        """If all whom `party` waits for are waiting too, as where a stream splits and rejoins, lets one queue grow."""
        stuck, seen = [party], {party}
        for each in stuck:
            if not each.awaits:
                return
            stuck += [other for other in each.awaits if other not in seen]
            seen.update(each.awaits)
        writers = [each for each in stuck if each.blocked_writing]
        if not writers:
            raise HopError("Transforms are waiting for each other to finish, so none of them ever will")
        # The queue to grow is the one whose reader wants rows from elsewhere first.
        writer = min(writers, key=lambda each: each.awaits[0].blocked_writing)
        writer.may_overflow = True
        writer.wake()
