"""A process together with all that it started."""

import ctypes
import os
import signal
import sys
from collections.abc import Collection
from contextlib import suppress

import psutil

_PR_SET_PDEATHSIG = 1
_PR_SET_CHILD_SUBREAPER = 36
_prctl = ctypes.CDLL(None).prctl if sys.platform == "linux" else lambda *_: None


def adopt_orphans() -> None:
    """On Linux, keeps even a daemon among this process's descendants."""
    _prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)


def die_with_parent(wanted: bool) -> None:
    """On Linux, has the kernel kill this process when its parent ends."""
    _prctl(_PR_SET_PDEATHSIG, signal.SIGKILL.value if wanted else 0, 0, 0, 0)


def kill_tree(pid: int) -> None:
    """Kills the leader of a process group, the group, and the descendants that have left it."""
    with suppress(psutil.Error):
        for descendant in psutil.Process(pid).children(recursive=True):
            with suppress(psutil.Error):
                descendant.kill()
    kill_group(pid)


def kill_group(pid: int) -> None:
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(pid, signal.SIGKILL)


def kill_children(spare: Collection[int] = ()) -> None:
    """Kills and reaps this process's children, and the orphans that it adopts by doing so."""
    spared = set(spare)
    while children := [child for child in psutil.Process().children() if child.pid not in spared]:
        for child in children:
            try:
                child.kill()
                child.wait()
            except psutil.AccessDenied:  # It has changed user, as sudo does.
                spared.add(child.pid)
            except psutil.NoSuchProcess:
                pass


def has_children() -> bool:
    """Costs one system call, where listing them reads all of /proc."""
    try:
        os.waitpid(-1, os.WNOHANG)
    except ChildProcessError:
        return False
    return True
