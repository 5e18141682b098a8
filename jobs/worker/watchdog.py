"""Measures a worker's jobs, and ends those that pass a limit. It needs no database, so it works through an outage."""

import time
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

import psutil
from django.conf import settings

from jobs import limits
from jobs.models import Status
from jobs.worker.disk import DiskReserve
from jobs.worker.machine import Machine
from jobs.worker.supervisor import Supervisor

MB = 2**20
# A job that holds less of the memory than this is not the one that has used it up.
_GUILTY_SHARE = 0.1
# Measuring costs more than a trivial job does, and its exit gives its figures anyway.
_YOUNGEST_SECONDS = 0.2


@dataclass
class _Usage:
    memory_bytes: int = 0
    cpu_seconds: float = 0
    written_bytes: int = 0


class Watchdog:
    def __init__(self, machine: Machine) -> None:
        self._machine = machine
        self._disk = DiskReserve(settings.DATA_DIR, settings.DISK_RESERVE_BYTES)
        self.disk_is_short = self._disk.is_short()
        # What each job had written when the disk last had room.
        self._written: dict[Supervisor, int] = {}

    def look(self, supervisors: Sequence[Supervisor]) -> None:
        for supervisor in supervisors:
            _enforce_time(supervisor)
        old_enough = time.monotonic() - _YOUNGEST_SECONDS
        usages = _measure([each for each in supervisors if each.pid and each.started < old_enough])
        for supervisor, usage in usages.items():
            supervisor.note_usage(usage.cpu_seconds, usage.memory_bytes)
            _enforce_memory_limit(supervisor, usage)
        self._spare_memory(usages)
        self._spare_disk(usages)

    def _spare_memory(self, usages: dict[Supervisor, _Usage]) -> None:
        if not usages:
            return
        memory = self._machine.memory()
        largest = max(usages, key=lambda supervisor: usages[supervisor].memory_bytes)
        held = usages[largest].memory_bytes
        if memory.used > memory.total * (1 - limits.MEMORY_RESERVE_SHARE) and held > memory.total * _GUILTY_SHARE:
            largest.kill(f"The worker ran out of memory: this job held {held // MB:,} of its {memory.total // MB:,} MB")

    def _spare_disk(self, usages: dict[Supervisor, _Usage]) -> None:
        self.disk_is_short = self._disk.is_short()
        if not self.disk_is_short:
            self._written = {supervisor: usage.written_bytes for supervisor, usage in usages.items()}
            return
        for supervisor, usage in usages.items():
            if usage.written_bytes - self._written.get(supervisor, 0) > MB:
                supervisor.kill(f"The disk of {settings.DATA_DIR} is full, and this job was still writing")


def _enforce_time(supervisor: Supervisor) -> None:
    now, limit = time.monotonic(), supervisor.job.time_limit_seconds
    if limit and now - supervisor.started > limit:
        supervisor.stop(Status.FAILED, f"It ran past its time limit of {limit:,} s")
    if now > supervisor.kill_at:
        supervisor.kill()


def _enforce_memory_limit(supervisor: Supervisor, usage: _Usage) -> None:
    limit = supervisor.job.memory_limit_mb
    if limit and usage.memory_bytes > limit * MB:
        supervisor.kill(f"It used {usage.memory_bytes // MB:,} MB, past its memory limit of {limit:,} MB")


def _measure(supervisors: list[Supervisor]) -> dict[Supervisor, _Usage]:
    """Each job's whole tree, from one pass over the system's processes."""
    if not supervisors:
        return {}
    processes, children = {}, defaultdict(list)
    for process in psutil.process_iter(["ppid"]):
        processes[process.pid] = process
        children[process.info["ppid"]].append(process.pid)
    usages = {}
    for supervisor in supervisors:
        usage = usages[supervisor] = _Usage(written_bytes=supervisor.journal.log_bytes)
        tree = [pid] if (pid := supervisor.pid) and pid in processes else []
        for member in tree:
            tree += children[member]
            with suppress(psutil.Error):
                _add(usage, processes[member])
    return usages


def _add(usage: _Usage, process: psutil.Process) -> None:
    times = process.cpu_times()
    usage.cpu_seconds += times.user + times.system + times.children_user + times.children_system
    usage.memory_bytes += process.memory_info().rss
    if psutil.LINUX:
        usage.written_bytes += process.io_counters().write_chars
