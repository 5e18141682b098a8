"""The waiting on a pipeline's queues: for rows, for room, and for what is downstream to catch up."""

import threading
from collections import deque
from collections.abc import Callable, Collection, Sequence

from engine.errors import HopError
from engine.kernels.spill import Spill
from engine.kernels.threads import resting
from engine.runtime.execution import Stopped
from engine.runtime.queues import Entry, Party, Queue, downstream
from engine.runtime.timing import Activity, Clock
from engine.values.batch import Batch
from engine.values.sizes import BATCH_BYTES, BATCH_ROWS

# A queue that had to outgrow its bound keeps this much in memory, and the rest on disk.
OVERFLOW_ROWS, OVERFLOW_BYTES = 4 * BATCH_ROWS, 2 * BATCH_BYTES
# A writer waits while more than this is on its way downstream, however many transforms that is spread over.
UNDERWAY_BYTES = 3 * BATCH_BYTES


class Exchange:
    """All queues of one pipeline, under one lock, so that it can tell a deadlock from a slow transform."""

    def __init__(self, capacity: int, joined: "Exchange | None" = None) -> None:
        """`joined` belongs to a pipeline whose rows pass through this one, so that a deadlock may span both."""
        self.batch_rows = BATCH_ROWS
        self._capacity = capacity
        self._lock: threading.Lock = joined._lock if joined else threading.Lock()
        self._parties: list[Party] = joined._parties if joined else []
        # The queues with rows that wait or are being worked on, and the parties that wait for those to get fewer.
        self._loaded: set[Queue] = joined._loaded if joined else set()
        self._held_back: set[Party] = joined._held_back if joined else set()
        self._queues: list[Queue] = []
        self._in_step = False
        # Once a party has failed: that party, and the only queues that still take rows.
        self._failure: tuple[Party, set[Queue]] | None = None
        self._stopped = False
        self._paused = False
        self._clock = Clock()

    def party(self) -> Party:
        party = Party(self._lock, self._clock)
        self._parties.append(party)
        return party

    def queue(self, writer: Party, reader: Party) -> Queue:
        queue = Queue(writer, reader)
        self._queues.append(queue)
        writer.outputs.append(queue)
        return queue

    def keep_in_step(self, rows: int) -> None:
        """For a pipeline that reads what it also writes, so that no transform is further ahead than it is in Hop.

        Batches get no more than these rows, or a row set's, and each goes all the way before the next one leaves.
        """
        self._in_step = True
        self.batch_rows = max(min(self.batch_rows, self._capacity, rows), 1)

    def never_ends(self, queues: Collection[Queue]) -> bool:
        """Whether rows reach these queues from a source that never ends."""
        with self._lock:
            endless = downstream(queue for party in self._parties if party.never_ends for queue in party.outputs)
        return not endless.isdisjoint(queues)

    def put(self, queue: Queue, batch: Batch) -> None:
        queue.layout = batch.layout
        if not len(batch):
            return
        writer, size = queue.writer, batch.size
        with self._lock:
            while self._go_on(writer) and self._failure and queue not in self._failure[1]:
                self._wait(writer, [self._failure[0]], Activity.WAITING_FOR_OUTPUT)
            while self._go_on(writer) and self._is_full(queue) and not writer.may_overflow:
                self._wait(writer, [queue.reader], Activity.WAITING_FOR_OUTPUT, for_room=True)
            writer.may_overflow = False
            if not (self._is_full(queue) and (queue.rows >= OVERFLOW_ROWS or queue.size >= OVERFLOW_BYTES)):
                self._append(queue, Entry(batch, size))
                return
        queue.spill = queue.spill or Spill()
        parked = queue.spill.park(batch)
        with self._lock:
            self._append(queue, Entry(parked, size))

    def pace(self, queues: Sequence[Queue]) -> None:
        """Holds back the writer of these queues, before it sends a batch, while it is too far ahead."""
        with self._lock:
            if self._in_step:
                self._await_downstream(queues[0].writer, queues, lambda loaded: not loaded)
            elif _size(self._loaded) > UNDERWAY_BYTES:
                self._await_downstream(queues[0].writer, queues, lambda loaded: _size(loaded) <= UNDERWAY_BYTES)

    def deliver_before_failure(self, party: Party) -> None:
        """Lets what is downstream get as far as in Hop, where a transform that fails is at most a row set ahead."""
        with self._lock:
            if not self._failure:
                self._failure = party, downstream(party.outputs)
                self._await_downstream(party, party.outputs, lambda loaded: _rows(loaded) <= self._capacity)

    def take(self, reader: Party, queues: deque[Queue]) -> Batch | None:
        """What waits on the first queue that has rows, small batches joined. None when all queues have ended."""
        with self._lock:
            self._settle(reader)
            while self._go_on(reader) and not any(queue.entries for queue in queues):
                writers = [queue.writer for queue in queues if not queue.closed]
                if not writers:
                    return None
                self._wait(reader, writers, Activity.WAITING_FOR_INPUT)
            while not queues[0].entries:
                queues.rotate(-1)
            queue = reader.last_read = queues[0]
            queues.rotate(-1)
            # Joining batches that are large already would only raise the memory that each transform works in.
            taken = queue.hand_out(self.batch_rows, BATCH_BYTES // 2)
            if queue.writer.blocked_writing:
                queue.writer.wake()
        batch = Batch.concat([queue.in_memory(each) for each in taken])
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
                    self._wait(party, [other], Activity.WAITING_FOR_INPUT)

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
                    queue.entries.clear()
                    queue.rows = queue.size = 0
                    self._loaded.discard(queue)
            for other in self._parties:
                if party in other.awaits or other in self._held_back:
                    other.wake()

    def stop(self) -> None:
        with self._lock:
            self._stopped = True
            self._wake_all()

    def set_paused(self, paused: bool) -> None:
        with self._lock:
            self._paused = paused
            self._clock.set_paused(paused)
            self._wake_all()

    def release(self) -> None:
        for queue in self._queues:
            if queue.spill:
                queue.spill.close()

    def _is_full(self, queue: Queue) -> bool:
        # Two batches always fit, however large, so that writer and reader can work at the same time.
        return (queue.rows >= self._capacity or queue.size >= BATCH_BYTES) and len(queue.entries) >= 2

    def _append(self, queue: Queue, entry: Entry) -> None:
        if not queue.reader.finished:
            queue.append(entry)
            self._loaded.add(queue)
            queue.reader.wake()

    def _settle(self, reader: Party) -> None:
        """A reader that comes back for more is done with what it took."""
        if queue := reader.last_read:
            reader.last_read = None
            queue.rows_in_hand = queue.size_in_hand = 0
            if not queue.entries:
                self._loaded.discard(queue)
            for party in self._held_back:
                party.wake()

    def _await_downstream(self, party: Party, queues: Sequence[Queue], caught_up: Callable[[set[Queue]], bool]) -> None:
        below = downstream(queues)
        self._held_back.add(party)
        try:
            while self._go_on(party) and not party.may_overflow and not caught_up(loaded := self._loaded & below):
                self._wait(party, [queue.reader for queue in loaded], Activity.WAITING_FOR_OUTPUT, for_room=True)
        finally:
            self._held_back.discard(party)
            party.may_overflow = False

    def _go_on(self, party: Party) -> bool:
        while self._paused and not self._stopped:
            with resting():
                party.signal.wait()
        if self._stopped:
            raise Stopped
        return True

    def _wake_all(self) -> None:
        for party in self._parties:
            party.wake()

    def _wait(self, party: Party, awaits: Sequence[Party], activity: Activity, *, for_room: bool = False) -> None:
        party.awaits, party.blocked_writing = awaits, for_room
        _break_deadlock(party)
        if party.awaits:
            party.stopwatch.turn_to(activity)
            party.signal.wait()
            party.stopwatch.turn_to(Activity.WORKING)
        party.awaits = ()


def _rows(queues: Collection[Queue]) -> int:
    return sum(queue.rows + queue.rows_in_hand for queue in queues)


def _size(queues: Collection[Queue]) -> int:
    return sum(queue.size + queue.size_in_hand for queue in queues)


def _break_deadlock(party: Party) -> None:
    """If all whom `party` waits for are waiting too, as where a stream splits and rejoins, lets one writer go on."""
    stuck, seen = [party], {party}
    for each in stuck:
        if not each.awaits:
            return
        for other in each.awaits:
            if other not in seen:
                seen.add(other)
                stuck.append(other)
    writers = [each for each in stuck if each.blocked_writing]
    if not writers:
        raise HopError("Transforms are waiting for each other to finish, so none of them ever will")
    # The queue to grow is the one whose reader wants rows from elsewhere first.
    writer = min(writers, key=lambda each: any(reader.blocked_writing for reader in each.awaits))
    writer.may_overflow = True
    writer.wake()
