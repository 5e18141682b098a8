"""A worker's sign of life: its row in the database, and a locked folder on its own disk."""

import fcntl
import math
import os
import shutil
import socket
import time
from collections.abc import Iterator
from pathlib import Path

from django.conf import settings
from django.db import connection
from django.db.models.functions import Now

from jobs.models import Worker
from jobs.projects.whereabouts import is_here, tied_projects
from jobs.queue.reaper import LEASE_SHARE, reap_worker
from jobs.worker.heartbeat_file import touch_heartbeat_file
from jobs.worker.machine import Machine


class Presence:
    def __init__(self, machine: Machine) -> None:
        self._machine = machine
        self._heard_at = math.inf
        # All that use SQLite are on one machine, so none of them can be cut off from it alone.
        self._lease_seconds = math.inf if connection.vendor == "sqlite" else settings.SILENCE_SECONDS * LEASE_SHARE
        self.worker = Worker(name=f"{socket.gethostname()}:{os.getpid()}", machine=machine.identity)
        self.folder = settings.DATA_DIR / "workers" / self.worker.pk.hex
        # It gets its name only once it is locked, or another worker could take it for abandoned.
        draft = self.folder.with_name(f".{self.folder.name}")
        draft.mkdir(parents=True)
        fcntl.flock(os.open(draft, os.O_RDONLY), fcntl.LOCK_EX)
        draft.rename(self.folder)

    def beat(self, holding: str, confinement_gaps: str) -> None:
        sent_at, memory = time.monotonic(), self._machine.memory()
        facts = {
            "holding": holding,
            "confinement_gaps": confinement_gaps,
            "cores": self._machine.cores,
            "cores_used": self._machine.cores_used(),
            "memory_bytes": memory.total,
            "memory_used_bytes": memory.used,
            "homes": [project.pk for project in tied_projects() if is_here(project)],
        }
        row = Worker.objects.filter(pk=self.worker.pk)
        if not row.update(seen_at=Now(), suspected_at=None, **facts):
            Worker.objects.create(pk=self.worker.pk, name=self.worker.name, machine=self.worker.machine, **facts)
        self._heard_at = sent_at
        touch_heartbeat_file()

    @property
    def may_be_taken_for_dead(self) -> bool:
        """It cannot tell whether others still reach the database, and are about to give its slots away."""
        return time.monotonic() - self._heard_at > self._lease_seconds

    def reap_predecessors(self) -> None:
        """A worker of this machine whose lock is free is dead for certain, so nobody need wait for its silence."""
        for folder in _abandoned(self.folder.parent):
            # Locks need not reach across machines that share the folder.
            for worker in Worker.objects.filter(pk=folder.name, name__startswith=f"{socket.gethostname()}:"):
                reap_worker(worker, "died")
            if not Worker.objects.filter(pk=folder.name).exists():
                shutil.rmtree(folder, ignore_errors=True)

    def leave(self) -> None:
        reap_worker(self.worker, "was stopped")
        shutil.rmtree(self.folder, ignore_errors=True)


def _abandoned(workers: Path) -> Iterator[Path]:
    for folder in workers.glob("[0-9a-f]" * 32):
        try:
            descriptor = os.open(folder, os.O_RDONLY)
        except FileNotFoundError:
            continue
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            continue
        finally:
            os.close(descriptor)
        yield folder
