"""The worker's loop. It alone talks to the database for all of the worker's jobs."""

import logging
import math
import threading
import time
from collections.abc import Callable
from contextlib import nullcontext, suppress

from django.conf import settings
from django.db import transaction

from jobs.database import OUTAGE, drop_connections
from jobs.models import Job, Sniff, Status
from jobs.models.workers import SHUTTING_DOWN
from jobs.process.messages import SetPaused, SniffRequest, StartSniff
from jobs.queue import transitions
from jobs.queue.wakeups import queue_changed
from jobs.worker.confinement import NOT_ACCEPTED, awaits_acceptance, confinement_gaps, reserve_credentials
from jobs.worker.homes import HomeWatch
from jobs.worker.machine import Machine
from jobs.worker.presence import Presence
from jobs.worker.processes import WarmProcess
from jobs.worker.supervisor import STOP_SECONDS, Supervisor
from jobs.worker.watchdog import Watchdog

logger = logging.getLogger(__name__)

_BUSY_SECONDS = 0.25
_IDLE_SECONDS = 1.0
_HEARTBEAT_SECONDS = 2.0
# An idle worker looks this often for a claim of its own that reached the database after it was given up.
_STRAY_CLAIM_SECONDS = 10
# How long a worker that is leaving goes on trying to store its jobs' ends.
_LAST_WORDS_SECONDS = 25


class Dispatcher:
    def __init__(self) -> None:
        machine = Machine()
        self._warm = WarmProcess()
        self._presence, self._watchdog = Presence(machine), Watchdog(machine)
        self._running: dict[int, Supervisor] = {}
        self._forwarded_sniffs: set[int] = set()
        self._last_done: dict[Callable[[], None], float] = {}
        self._announced = ""
        self._gaps, self._awaits_acceptance = "", False
        self._in_outage = False
        self._leave_at = math.inf

    def drain(self, seconds: float) -> None:
        """Takes no more jobs, and stops those that still run after this long."""
        self._leave_at = min(self._leave_at, time.monotonic() + seconds)
        queue_changed.set()

    def run(self) -> None:
        """Until it is drained."""
        self._presence.reap_predecessors()
        HomeWatch(self._presence.worker).start()
        threading.Thread(target=self._watch, name="watchdog", daemon=True).start()
        while not self._is_done():
            queue_changed.clear()
            self._try_step()
            if not self._is_done():
                queue_changed.wait(_BUSY_SECONDS if self._running else _IDLE_SECONDS)
        self._warm.close()
        with suppress(*OUTAGE):
            self._presence.leave()

    def _is_done(self) -> bool:
        drained = self._leave_at < math.inf and not self._running
        return drained or time.monotonic() > self._leave_at + STOP_SECONDS + _LAST_WORDS_SECONDS

    @property
    def _holding(self) -> str:
        if self._leave_at < math.inf:
            return SHUTTING_DOWN
        if self._watchdog.disk_is_short:
            return "Its disk is full"
        return NOT_ACCEPTED if self._awaits_acceptance else ""

    def _watch(self) -> None:
        while True:
            time.sleep(_BUSY_SECONDS)
            supervisors = list(self._running.values())
            try:
                for supervisor in supervisors:
                    self._cut_off_if_due(supervisor)
                self._watchdog.look(supervisors)
            except Exception:
                logger.exception("The jobs could not be measured")

    def _cut_off_if_due(self, supervisor: Supervisor) -> None:
        cause = f"Cut off: its worker {self._presence.worker}"
        if self._presence.may_be_taken_for_dead:
            supervisor.kill(f"{cause} could not reach the database for too long")
        elif time.monotonic() >= self._leave_at:
            supervisor.stop(Status.FAILED, f"{cause} was stopped")

    def _try_step(self) -> None:
        try:
            self._step()
        except OUTAGE as error:
            if not self._in_outage:
                logger.warning("The database cannot be used. Jobs go on, and their logs are kept: %s", error)
            self._in_outage = True
            drop_connections()
        except Exception:
            # Leaving would take every running job along.
            logger.exception("The worker's loop failed, and goes on")
            time.sleep(_IDLE_SECONDS)
        else:
            if self._in_outage:
                logger.info("The database is back")
            self._in_outage = False

    def _step(self) -> None:
        heartbeat = min(_HEARTBEAT_SECONDS, settings.SILENCE_SECONDS / 8)
        self._every(heartbeat, self._review_confinement)
        self._awaits_acceptance = awaits_acceptance(self._gaps)
        self._every(heartbeat if self._holding == self._announced else 0, self._beat)
        for supervisor in [each for each in self._running.values() if each.outcome]:
            self._store(supervisor)
        if not self._holding and (job := transitions.claim(self._presence.worker)):
            self._start(job)
            # The next comes in a step of its own, so that a long run of claims holds up no heartbeat.
            queue_changed.set()
        is_busy = self._running or self._in_outage
        self._every(_BUSY_SECONDS * 0.9 if is_busy else _STRAY_CLAIM_SECONDS, self._follow_jobs)

    def _every(self, seconds: float, action: Callable[[], None]) -> None:
        now = time.monotonic()
        if now - self._last_done.get(action, -math.inf) >= seconds:
            action()
            self._last_done[action] = now

    def _review_confinement(self) -> None:
        reserve_credentials()
        self._gaps = confinement_gaps()

    def _beat(self) -> None:
        holding = self._holding
        self._presence.beat(holding, self._gaps)
        self._announced = holding

    def _start(self, job: Job) -> None:
        self._running[job.pk] = Supervisor(job, self._warm, self._presence.folder, queue_changed.set)
        self._running[job.pk].start()

    def _follow_jobs(self) -> None:
        ours = Job.objects.filter(status=Status.RUNNING, worker=self._presence.worker.pk)
        requests = {row[0]: row[1:] for row in ours.values_list("id", "cancel_reason", "paused")}
        # The outage swallowed the answer to a claim that went through.
        for job in ours.filter(pk__in=requests.keys() - self._running.keys()):
            self._start(job)
        for job_id, supervisor in self._running.items():
            if job_id in requests:
                _obey(supervisor, *requests[job_id])
            else:
                supervisor.kill("It was taken for lost while its worker could not reach the database")
        self._forward_sniffs()
        for supervisor in list(self._running.values()):
            # Most jobs are short, and are then stored in one go.
            if time.monotonic() - supervisor.started > _BUSY_SECONDS / 2:
                self._store(supervisor)

    def _forward_sniffs(self) -> None:
        asked = list(Sniff.objects.filter(job__in=list(self._running), reply__isnull=True))
        for sniff in asked:
            if sniff.pk not in self._forwarded_sniffs:
                self._running[sniff.job_id].send(StartSniff(sniff.pk, SniffRequest(**sniff.request)))
        self._forwarded_sniffs = {sniff.pk for sniff in asked}

    def _store(self, supervisor: Supervisor) -> None:
        """A job's end is stored together with the rest of its log, so whoever sees the one has the other."""
        job, outcome = supervisor.job, supervisor.outcome
        try:
            with transaction.atomic() if outcome else nullcontext():
                supervisor.journal.save()
                if outcome:
                    transitions.finish(job, outcome.status, outcome.reason)
        except Exception as error:
            if isinstance(error, OUTAGE) and not self._watchdog.disk_is_short:
                raise
            self._give_up_on(supervisor, error)
            return
        supervisor.journal.saved()
        if outcome:
            del self._running[job.pk]

    def _give_up_on(self, supervisor: Supervisor, error: Exception) -> None:
        """What cannot be stored must not hold up the other jobs."""
        logger.error("What %s reported cannot be stored: %s", supervisor.job, error)
        reason = f"What it reported cannot be stored: {error}"
        supervisor.kill(reason)
        if supervisor.outcome:
            transitions.finish(supervisor.job, Status.FAILED, reason)
            del self._running[supervisor.job.pk]


def _obey(supervisor: Supervisor, cancel_reason: str, paused: bool) -> None:
    if cancel_reason:
        supervisor.stop(Status.CANCELLED, cancel_reason)
    elif paused != supervisor.job.paused:
        supervisor.job.paused = paused
        supervisor.send(SetPaused(paused))
