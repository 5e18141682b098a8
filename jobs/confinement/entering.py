"""Confines this process, and all that it starts, for good."""

import ctypes
import os
import subprocess
import sys
from functools import cache

from engine.errors import HopError, describe
from jobs.confinement import landlock, mounts
from jobs.confinement.rules import Confinement, Means
from jobs.confinement.system import call

_CAPABILITIES_VERSION = 0x20080522
# CHOWN, DAC_OVERRIDE, FOWNER, FSETID, KILL, SETGID, SETUID and NET_BIND_SERVICE: over files, users and ports.
_KEPT_CAPABILITIES = sum(1 << number for number in (0, 1, 3, 4, 5, 6, 7, 10))
_TRIAL = "import sys; sys.path[:] = sys.argv[1:]; from jobs.confinement.mounts import enter_namespace as e; e()"


@cache
def means_here() -> Means:
    """Only a trial tells whether mounts are allowed, and it cannot be undone, so it takes a process."""
    if not (version := landlock.usable_version()):
        return Means()
    trial = subprocess.run([sys.executable, "-S", "-c", _TRIAL, *sys.path], capture_output=True)
    return Means(version, mounts=not trial.returncode)


def confine(confinement: Confinement) -> None:
    """Raises HopError if it cannot be done as the means promise. The process must then run nothing."""
    if not confinement.means.landlock:
        return
    try:
        if len(os.listdir("/proc/self/task")) > 1:
            raise HopError("It could not be confined: a thread was running already, which the kernel would leave free")
        if confinement.means.mounts:
            mounts.enter_namespace()
            mounts.mount_places(confinement)
        os.chdir("/")
        landlock.restrict(confinement)
        _drop_capabilities()
    except OSError as error:
        raise HopError(f"It could not be confined: {describe(error)}") from None


def _drop_capabilities() -> None:
    """With them, root could get past the rest. No program regains them, as Landlock has set no_new_privs."""
    header, sets = (ctypes.c_uint32 * 2)(_CAPABILITIES_VERSION), (ctypes.c_uint32 * 6)()
    call("capget", header, sets)
    # Any other user has capabilities only from its user namespace.
    kept = 0 if os.geteuid() else sets[1] & _KEPT_CAPABILITIES
    call("capset", header, (ctypes.c_uint32 * 6)(kept, kept))
