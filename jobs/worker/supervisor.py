"""Sees one job through its process, on a thread of its own. After the start, it stores only the job's checkpoint."""

import logging
import shutil
import signal
import sys
import threading
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, nullcontext, suppress
from dataclasses import dataclass, replace
from multiprocessing.connection import wait
from pathlib import Path
from typing import Any, TypeVar

from django.conf import settings

from engine.errors import HopError, describe
from engine.runtime.log import LogLevel, LogLine
from jobs.database import OUTAGE, drop_connections, release_connection
from jobs.errors import Refused
from jobs.homes.lending import Lender
from jobs.models import Job, Status
from jobs.process.messages import Checkpointed, Command, Ended, Exited, FailurePlace, PageStored, Stop
from jobs.process.specification import Specification
from jobs.process.tree import kill_tree
from jobs.projects.specifying import specify
from jobs.queue.checkpoints import store_page, with_checkpoint
from jobs.worker.homes import record_writes
from jobs.worker.journal import Journal
from jobs.worker.processes import JobProcess, WarmProcess, receive

logger = logging.getLogger(__name__)

T = TypeVar("T")

# How long a job that was told to stop may take before it is killed.
STOP_SECONDS = 3
_BUSY_LOG_BYTES = 2**16
# Between attempts to reach the database.
_OUTAGE_SECONDS = 1

# Used again, a thread has SQLite open already. Max in parallel is the only limit on their number.
_threads = ThreadPoolExecutor(sys.maxsize, "job")


@dataclass(frozen=True)
class Outcome:
    status: Status
    reason: str
    place: FailurePlace = FailurePlace()


class Supervisor:
    def __init__(self, job: Job, warm: WarmProcess, folder: Path, on_end: Callable[[], None]) -> None:
        self.job = job
        self.journal = Journal(job)
        self.started = time.monotonic()
        # Set once no process of the job is left.
        self.outcome: Outcome | None = None
        self.pid = 0
        self.kill_at = float("inf")
        self._warm, self._scratch, self._on_end = warm, folder / str(job.pk), on_end
        self._process: JobProcess | None = None
        self._lock = threading.RLock()
        self._early_commands: list[Command] = []
        self._verdict: Outcome | None = None
        self._killed = False
        self._cpu_seconds, self._peak_memory_bytes = 0.0, 0
        self._ended: Ended | None = None
        self._exited: Exited | None = None
        self._unstored_page: Checkpointed | None = None

    def start(self) -> None:
        _threads.submit(self._run)

    def send(self, command: Command) -> None:
        with self._lock, suppress(OSError):
            if self._process:
                self._process.channel.send(command)
            else:
                self._early_commands.append(command)

    def stop(self, status: Status, reason: str) -> None:
        """Asks the job to stop, and has it killed if it does not."""
        with self._lock:
            if self._verdict:
                return
            self._verdict, self.kill_at = self._cut_short(status, reason), time.monotonic() + STOP_SECONDS
            self.send(Stop())

    def kill(self, reason: str = "") -> None:
        with self._lock:
            self._verdict = self._verdict or self._cut_short(Status.FAILED, reason)
            self._killed, self.kill_at = True, float("inf")
            if self.pid:
                kill_tree(self.pid)
            elif not self._process:
                # It is still being prepared, perhaps behind a slow fetch, and now it will never start.
                self._conclude(self._verdict)

    def note_usage(self, cpu_seconds: float, memory_bytes: int) -> None:
        with self._lock:
            if cpu_seconds > self._cpu_seconds or memory_bytes > self._peak_memory_bytes:
                self._cpu_seconds = max(self._cpu_seconds, cpu_seconds)
                self._peak_memory_bytes = max(self._peak_memory_bytes, memory_bytes)
                self.journal.note(cpu_seconds=self._cpu_seconds, peak_memory_bytes=self._peak_memory_bytes)

    def _cut_short(self, status: Status, reason: str) -> Outcome:
        """Its place is the run that is at work."""
        return Outcome(status, reason, FailurePlace(execution=self.journal.latest_running()))

    def _run(self) -> None:
        try:
            self._scratch.mkdir(parents=True, exist_ok=True)
            specification = _despite_outages(
                lambda: with_checkpoint(specify(self.job).with_scratch(self._scratch), self.job)
            )
            outcome = self._supervise(specification)
            if page := self._unstored_page:
                _despite_outages(lambda: store_page(self.job, page))
            # It has a reason of its own already, unless it completed.
            with nullcontext() if outcome.status == Status.COMPLETED else suppress(Refused):
                _despite_outages(lambda: record_writes(specification))
        except Exception as error:
            if not isinstance(error, Refused | HopError | OSError):
                logger.exception("%s could not be supervised", self.job)
            outcome = Outcome(Status.FAILED, str(error) if isinstance(error, Refused) else describe(error))
        shutil.rmtree(self._scratch, ignore_errors=True)
        self._conclude(outcome)

    def _conclude(self, outcome: Outcome) -> None:
        with self._lock:
            if self.outcome:
                return
            place = outcome.place
            if outcome.status != Status.COMPLETED and (self._verdict or not self._ended):
                level = LogLevel.ERROR if outcome.status == Status.FAILED else LogLevel.MINIMAL
                line = LogLine(time.time(), level, "Hop Control", outcome.reason)
                place = replace(place, line=self.journal.add_last_line(str(line)))
            if outcome.status == Status.FAILED:
                self.journal.add_failure(place)
            self.outcome = outcome
        self._on_end()

    def _supervise(self, specification: Specification) -> Outcome:
        process = self._warm.take()
        try:
            with self._lock:
                if self._verdict:
                    return self._verdict
                self._process, self.pid = process, process.pid
                for message in (specification, *self._early_commands):
                    # If the process has just been killed, its fate says so.
                    with suppress(ConnectionError):
                        process.channel.send(message)
            # Only now, or the fork would take the free core and the job would wait for one.
            self._warm.fork_ahead()
            with closing(Lender(specification.pinned_homes())) as lender:
                self._listen(process, lender)
        finally:
            with self._lock:
                if not self._exited:
                    kill_tree(process.pid)
                self.pid = 0
                process.close()
        if self._exited:
            self.note_usage(self._exited.cpu_seconds, self._exited.peak_memory_bytes)
        return self._judge()

    def _listen(self, process: JobProcess, lender: Lender) -> None:
        readers: dict[Any, Callable[[JobProcess], bool]] = {
            process.log: self._read_log,
            process.channel: self._read_event,
            process.borrower: lambda process: lender.serve(process.borrower),
            process.fate: self._read_fate,
        }
        while readers:
            # After the exit, only what is already on its way.
            ready = wait(readers, 0 if self._exited else _OUTAGE_SECONDS if self._unstored_page else None)
            if self._exited and not ready:
                break
            for source in ready:
                if not readers[source](process):
                    del readers[source]
            self._store_page()

    def _store_page(self) -> None:
        """The workflow waits for this before its next action, also through an outage."""
        if not self._unstored_page:
            return
        try:
            is_stored = store_page(self.job, self._unstored_page)
        except OUTAGE:
            drop_connections()
            return
        finally:
            release_connection()
        self._unstored_page = None
        if is_stored:
            self.send(PageStored())
        else:
            self.kill("It was taken for lost while its worker could not reach the database")

    def _read_log(self, process: JobProcess) -> bool:
        content = process.log.recv(2**18)
        if self.journal.log_bytes + len(content) > settings.JOB_LOG_BYTES:
            self.kill(f"Its log grew past the limit of {settings.JOB_LOG_BYTES // 2**20} MB")
            return False
        self.journal.add_log(content)
        if self.journal.log_bytes > _BUSY_LOG_BYTES:
            time.sleep(0.001)  # Lets lines gather, or a talkative job would wake this thread for each one.
        return bool(content)

    def _read_event(self, process: JobProcess) -> bool:
        event = receive(process.channel)
        if isinstance(event, Ended):
            self._ended = event
        elif isinstance(event, Checkpointed):
            self._unstored_page = event
        elif event:
            self.journal.add_event(event)
        return event is not None

    def _read_fate(self, process: JobProcess) -> bool:
        self._exited = receive(process.fate)
        if self._exited:
            self.pid = 0
        return False

    def _judge(self) -> Outcome:
        ended = self._ended
        # A stop that came too late to leave anything undone changes nothing.
        if ended and ended.success and not (self._verdict and (ended.stopped or self._killed)):
            return Outcome(Status.COMPLETED, "Finished without errors")
        if self._verdict:
            return self._verdict
        if ended:
            return Outcome(Status.FAILED, ended.reason, ended.place)
        if not self._exited:
            return self._cut_short(Status.FAILED, "Cut off: its process vanished")
        if self._exited.code >= 0:
            return self._cut_short(Status.FAILED, f"Cut off: its process exited with code {self._exited.code}")
        hint = ", which is also how the system ends one when memory runs out"
        number = -self._exited.code
        reason = f"Cut off: its process got signal {number} ({signal.strsignal(number)})"
        return self._cut_short(Status.FAILED, reason + (hint if number == signal.SIGKILL else ""))


def _despite_outages(action: Callable[[], T]) -> T:
    try:
        while True:
            try:
                return action()
            except OUTAGE:
                drop_connections()
                time.sleep(_OUTAGE_SECONDS)
    finally:
        release_connection()
