"""Runs the roles as children of `serve`. They are forked, so that they share the memory of what is imported."""

import gc
import logging
import multiprocessing
import os
import signal
import threading
import time
from collections.abc import Callable, Mapping

from hopcontrol.roles.signals import Signals
from hopcontrol.startup import run_role
from jobs.worker.shutdown import begin_shutdown

logger = logging.getLogger(__name__)

_SIGNALS = {signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGCHLD}
_RESTART_SECONDS = 1


class Family:
    def __init__(self, roles: Mapping[str, Callable[[], int]]) -> None:
        self._roles = roles
        self._children: dict[int, str] = {}
        # Only this process holds the writing end, so the children learn of its death, however it dies.
        self._lifeline, self._held = os.pipe()
        self._stopping = False

    def run(self) -> int:
        """Restarts a role that dies. On a signal the web server goes last, to answer while the worker drains."""
        multiprocessing.current_process().name = "serve"
        gc.collect()
        gc.freeze()
        under_nohup = signal.getsignal(signal.SIGHUP) == signal.SIG_IGN
        signals = Signals(_SIGNALS - {signal.SIGHUP} if under_nohup else _SIGNALS)
        for name in self._roles:
            self._start(name)
        while self._children:
            number = signals.wait()
            if number == signal.SIGCHLD:
                self._bury()
            else:
                self._stopping = True
                begin_shutdown()
                self._signal(signal.SIGTERM if number == signal.SIGTERM else signal.SIGINT, "beat", "worker")
            if self._stopping and list(self._children.values()) == ["web"]:
                self._signal(signal.SIGINT, "web")
        return 0

    def _signal(self, number: int, *names: str) -> None:
        for pid, name in self._children.items():
            if name in names:
                os.kill(pid, number)

    def _bury(self) -> None:
        while self._children and (exited := os.waitpid(-1, os.WNOHANG))[0]:
            # As a container's first process, this one also inherits orphans.
            name = self._children.pop(exited[0], None)
            if name and not self._stopping:
                logger.error(
                    "The %s role ended with %s, and is started again", name, os.waitstatus_to_exitcode(exited[1])
                )
                time.sleep(_RESTART_SECONDS)
                self._start(name)

    def _start(self, name: str) -> None:
        # Held back until the child has dropped this process's handlers, which would swallow them.
        signal.pthread_sigmask(signal.SIG_BLOCK, _SIGNALS)
        if pid := os.fork():
            signal.pthread_sigmask(signal.SIG_UNBLOCK, _SIGNALS)
            self._children[pid] = name
            logger.info("Started the %s role as process %d", name, pid)
            return
        # Out of the terminal's reach: Ctrl-C goes to `serve`, which stops the roles in order.
        os.setsid()
        os.close(self._held)
        signal.set_wakeup_fd(-1)
        for number in _SIGNALS:
            signal.signal(number, signal.SIG_DFL)
        signal.pthread_sigmask(signal.SIG_UNBLOCK, _SIGNALS)
        threading.Thread(target=self._die_with_parent, name="lifeline", daemon=True).start()
        run_role(name, self._roles[name])

    def _die_with_parent(self) -> None:
        os.read(self._lifeline, 1)
        os.killpg(0, signal.SIGKILL)
