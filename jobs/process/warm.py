"""The warm process: it has the engine imported, forks a process for each job, and reports how each one exited.

It must never run a Polars operation. That starts threads, which a fork does not copy, and every job would hang.
"""

import gc
import os
import select
import signal
import socket
import sys
import traceback
from contextlib import suppress
from multiprocessing.connection import Connection
from typing import NoReturn

from engine.runtime.plugin_ids import known_types
from engine.runtime.registry import class_of
from jobs.confinement.landlock import usable_version
from jobs.process import tree
from jobs.process.job import await_and_run
from jobs.process.messages import Exited
from jobs.process.sql_tables import load_grammars

# What most files use and what needs no further library. A job imports the rest for itself.
_COMMON_SUBJECTS = {
    *("control", "fields", "flow", "generate", "grouping", "joins", "nested", "routing", "text", "text_files"),
}


def main(requests_descriptor: int) -> None:
    import_common_types()
    load_grammars()
    # The first call starts a program, which no job is to wait for.
    usable_version()
    # Left alone by the collector, these pages stay shared with every job.
    gc.collect()
    gc.freeze()
    _Nursery(socket.socket(fileno=requests_descriptor)).serve()


def import_common_types() -> None:
    for role in ("transform", "action"):
        for plugin_id, place in known_types(role).items():
            if place.split(".")[2] in _COMMON_SUBJECTS:
                class_of(role, plugin_id)


class _Nursery:
    def __init__(self, requests: socket.socket) -> None:
        self._requests = requests
        self._signals, self._signalled = socket.socketpair()
        # Where to report each child's exit, by its process id.
        self._children: dict[int, Connection] = {}

    def serve(self) -> None:
        """Until the worker is gone. A request is four descriptors: the job's channel, log, lender and fate."""
        tree.adopt_orphans()
        self._signalled.setblocking(False)
        signal.set_wakeup_fd(self._signalled.fileno(), warn_on_full_buffer=False)
        signal.signal(signal.SIGCHLD, lambda *_: None)
        # systemd signals every process of a service, and it is for the worker to drain its jobs.
        signal.signal(signal.SIGTERM, lambda *_: None)
        try:
            while True:
                ready = select.select([self._requests, self._signals], [], [])[0]
                if self._signals in ready:
                    self._signals.recv(4096)
                    self._reap()
                if self._requests in ready:
                    descriptors = socket.recv_fds(self._requests, 1, 4)[1]
                    if not descriptors:
                        return
                    self._fork(*descriptors)
        finally:
            for pid in self._children:
                tree.kill_tree(pid)
            tree.kill_children()

    def _fork(self, channel: int, log: int, lender: int, fate_descriptor: int) -> None:
        fate = Connection(fate_descriptor)
        parent = os.getpid()
        pid = os.fork()
        if not pid:
            self._become_job(parent, channel, log, lender, fate)
        for descriptor in (channel, log, lender):
            os.close(descriptor)
        self._children[pid] = fate

    def _become_job(self, parent: int, channel: int, log: int, lender: int, fate: Connection) -> NoReturn:
        code = 1
        try:
            os.setsid()
            # Until it has a job, nothing else would notice that it is left over.
            tree.die_with_parent(True)
            if os.getppid() != parent:
                os._exit(code)
            signal.set_wakeup_fd(-1)
            signal.signal(signal.SIGCHLD, signal.SIG_DFL)
            signal.signal(signal.SIGTERM, signal.SIG_DFL)
            # Only now is there a group of this number to kill.
            fate.send(os.getpid())
            for end in (self._requests, self._signals, self._signalled):
                end.close()
            for report in (fate, *self._children.values()):
                report.close()
            for descriptor in (channel, log, lender):
                os.set_inheritable(descriptor, False)
            # Held until the exit: were it closed before, the job would take its worker for gone.
            connection = Connection(channel)
            await_and_run(connection, log, Connection(lender))
            code = 0
        except BrokenPipeError:
            pass  # The worker is gone.
        except BaseException:
            traceback.print_exc()
        finally:
            os._exit(code)

    def _reap(self) -> None:
        while self._children:
            pid, status, usage = os.wait4(-1, os.WNOHANG)
            if not pid:
                return
            if fate := self._children.pop(pid, None):
                tree.kill_group(pid)
                # One that exits in good order has ended its own children.
                if status:
                    tree.kill_children(spare=self._children)
                peak = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
                with fate, suppress(OSError):
                    fate.send(Exited(os.waitstatus_to_exitcode(status), usage.ru_utime + usage.ru_stime, peak))
