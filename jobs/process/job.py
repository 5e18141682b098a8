"""The life of a job's process, from the fork to its exit."""

import faulthandler
import os
import pickle
import threading
import time
from contextlib import suppress
from dataclasses import replace
from multiprocessing.connection import Connection
from pathlib import Path

from engine.definitions.secrets import secrets_in
from engine.definitions.variables import Variables
from engine.errors import HopError
from engine.masking import Mask
from engine.runtime.execution import Execution, log_failure
from engine.runtime.log import Log, LogLevel, LogLine
from jobs import limits
from jobs.confinement.refusals import refusal_in
from jobs.homes.lending import BorrowingView
from jobs.process import tree
from jobs.process.checkpointing import PageSender
from jobs.process.handback import Collector
from jobs.process.log_writer import LogWriter
from jobs.process.messages import Ended, Event, HandedBack, PageStored, SetPaused, Sniffed, StartSniff, Stop
from jobs.process.recorder import Recorder
from jobs.process.settling import settle
from jobs.process.setup import make_context, make_execution, open_log_file, secrets_of
from jobs.process.sniffing import collect_rows
from jobs.process.specification import Specification

_SAMPLE_SECONDS = 0.1
_REPORT_SECONDS = 0.4
# Large snapshots are reported less often.
_REPORTED_BYTES_A_SECOND = 250_000


def await_and_run(channel: Connection, log_descriptor: int, lender: Connection) -> None:
    """Waits until the worker has a job for this process, and runs it."""
    tree.adopt_orphans()
    with suppress(OSError):
        # When memory runs out, the kernel is to kill a job and spare the service.
        Path("/proc/self/oom_score_adj").write_text("1000")
    faulthandler.enable(log_descriptor, all_threads=False)
    try:
        specification = channel.recv()
    except (EOFError, OSError):
        return
    # From here on it must live to end what it starts.
    tree.die_with_parent(False)
    _Job(specification, channel, log_descriptor).run(lender)


class _Job:
    def __init__(self, specification: Specification, channel: Connection, log_descriptor: int) -> None:
        self._specification, self._channel = specification, channel
        self._mask = Mask(specification.secrets.values())
        self._log = LogWriter(log_descriptor, self._mask, self._explain)
        self._recorder = Recorder(self._mask, lambda: self._log.lines)
        self._sending = threading.RLock()
        self._pages = PageSender(self._mask, self._send)
        self._sniffs: list[threading.Thread] = []
        self._files_searched: set[str] = set()
        self._refusals: list[str] = []

    def run(self, lender: Connection) -> None:
        try:
            # Before the first thread.
            settle(self._specification, BorrowingView(self._specification.pinned_homes(), lender))
            self._log.capture_output()
            execution = self._prepare()
        except Exception as error:
            log = Log("Hop Control", LogLevel(self._specification.log_level))
            log.listeners.append(self._log)
            failure = log_failure(log, error)
            ending = Ended(False, self._mask(str(failure)), place=self._recorder.place_of(failure))
        else:
            ending = self._execute(execution)
        if tree.has_children():
            tree.kill_children()
        self._log.finish()
        if self._refusals and not ending.success and (refusal := self._mask(self._refusals[-1])) not in ending.reason:
            ending = replace(ending, reason=f"{ending.reason.rstrip('.')}. {refusal}")
        if not ending.success and (lack := self._specification.lack_in(ending.reason)):
            ending = replace(ending, reason=f"{ending.reason.rstrip('.')}. {lack}")
        self._send(ending)

    def _explain(self, line: LogLine) -> None:
        refusal = refusal_in(line.message, self._specification.confinement)
        if refusal and refusal not in self._refusals and len(self._refusals) < limits.REFUSALS_EXPLAINED:
            self._refusals.append(refusal)
            self._log(LogLine(time.time(), LogLevel.MINIMAL, "Hop Control", refusal))

    def _prepare(self) -> Execution:
        specification = self._specification
        context = make_context(specification)
        self._mask.add(secrets_of(specification, context))
        context.secrets = self._mask
        context.log.listeners.append(self._log)
        context.resolution_listeners.append(self._learn_resolved_secret)
        context.observers += [self._learn_secrets_of, self._recorder.observe]
        for note in specification.notes:
            context.log.basic(note)
        for warning in context.project.warnings:
            context.log.error(warning)
        execution = make_execution(specification, context)
        self._collector = Collector(specification, execution)
        # Were the job killed before its next report, nobody would know to stop that run.
        context.remote_start_listeners.append(self._hand_back)
        open_log_file(specification, execution)
        threading.Thread(target=self._obey, args=(execution,), name="commands", daemon=True).start()
        if specification.earlier_work:
            self._pages.follow(execution, specification.earlier_work)
        return execution

    def _learn_secrets_of(self, execution: Execution) -> None:
        """Its parameters' defaults and its run configuration may bring more."""
        if execution.uri not in self._files_searched:
            self._files_searched.add(execution.uri)
            # Without the resolvers, or a job would ask a vault for passwords that it never uses.
            variables = Variables(execution.variables)
            self._mask.add(secrets_in(variables, variables))
            # A script would go on without it.
            if lack := self._specification.lack_in(execution.definition.content.decode(errors="replace")):
                execution.log.minimal(f"Warning: {lack}")

    def _learn_resolved_secret(self, reference: str, value: str) -> None:
        stands_in_a_secret = any(f"#{{{reference}}}" in secret for secret in self._mask.spellings)
        self._mask.add(secrets_in({"secret" if stands_in_a_secret else reference: value}, Variables()))

    def _execute(self, execution: Execution) -> Ended:
        running = threading.Thread(target=execution.run, name=execution.name, daemon=True)
        running.start()
        report_at = 0.0
        running.join(_SAMPLE_SECONDS)
        while running.is_alive():
            self._recorder.sample()
            if time.monotonic() >= report_at:
                size = self._report()
                report_at = time.monotonic() + max(_REPORT_SECONDS, size / _REPORTED_BYTES_A_SECOND)
            running.join(_SAMPLE_SECONDS)
        self._report()
        for sniff in self._sniffs:
            sniff.join(0.2)
        result = execution.result
        if result is None:
            return Ended(False, "The engine broke down. The log says how")
        reason = "" if result.success else result.reason or f"The {execution.kind}'s result is false"
        reason = self._mask(execution.context.project.explained(reason))
        return Ended(result.success, reason, result.stopped, self._recorder.place_of(result.failure))

    def _report(self) -> int:
        """Returns how many bytes that took."""
        return self._hand_back() + self._send(self._recorder.progress())

    def _hand_back(self) -> int:
        # Under the lock, or older news could overtake newer.
        with self._sending:
            news = self._collector.news()
            return self._send(HandedBack(news)) if news else 0

    def _obey(self, execution: Execution) -> None:
        with suppress(EOFError, OSError):
            while True:
                match self._channel.recv():
                    case Stop():
                        # Breaking off a query can take its time, and this thread must stay free.
                        threading.Thread(target=execution.stop, daemon=True).start()
                    case SetPaused(paused):
                        (execution.pause if paused else execution.resume)()
                        execution.log.basic("Told to pause" if paused else "Told to resume")
                    case PageStored():
                        self._pages.stored.release()
                    case StartSniff() as command:
                        sniff = threading.Thread(target=self._sniff, args=(command,), daemon=True)
                        sniff.start()
                        self._sniffs = [sniff, *filter(threading.Thread.is_alive, self._sniffs)]
        # The worker is gone.
        tree.kill_tree(os.getpid())

    def _sniff(self, command: StartSniff) -> None:
        try:
            reply = collect_rows(self._recorder.running(command.request.execution), command.request, self._mask)
        except HopError as error:
            reply = {"error": str(error)}
        self._send(Sniffed(command.id, reply))

    def _send(self, event: Event) -> int:
        content = pickle.dumps(event)
        with self._sending:
            self._channel.send_bytes(content)
        return len(content)
