"""Landlock's part: the files, and the memory, environment and signals of other processes. It also fixes the mounts."""

import os
import stat
from collections.abc import Iterator
from contextlib import suppress

from landlockpy import AccessFS, AccessNet, Ruleset, Scope, abi_version, fs_for_abi

from jobs.confinement.rules import Access, Confinement

# Version 1 lets no file move to another folder.
_LOWEST_VERSION = 2
# What came later concerns devices and sockets, which stay open.
_ALL = fs_for_abi(3)
_READING = AccessFS.READ_FILE | AccessFS.READ_DIR | AccessFS.EXECUTE
_OF_A_FILE = AccessFS.READ_FILE | AccessFS.EXECUTE | AccessFS.WRITE_FILE | AccessFS.TRUNCATE


def usable_version() -> int:
    try:
        version = abi_version()
    except PermissionError:  # An old container runtime refuses the calls that it does not know.
        return 0
    return version if version >= _LOWEST_VERSION else 0


def restrict(confinement: Confinement) -> None:
    with Ruleset(handled_fs=_ALL, handled_net=AccessNet.NONE, scoped=Scope.SIGNAL) as ruleset:
        for place, access in confinement.places.items():
            for path, granted in _rules(confinement, place, access):
                # Such a path is of no use to the process anyway.
                with suppress(FileNotFoundError, NotADirectoryError, PermissionError):
                    _allow(ruleset, path, granted)
        ruleset.restrict()


def _rules(confinement: Confinement, path: str, access: Access) -> Iterator[tuple[str, Access]]:
    """No rule can deny. So where no mount covers a closed place, all that lies beside it is allowed one by one."""
    obstacle = confinement.obstacle_in(path)
    if whole := confinement.places[obstacle] if obstacle else access:
        yield path, whole
    if obstacle:
        with suppress(PermissionError, FileNotFoundError):
            for name in os.listdir(path):
                if (entry := os.path.join(path, name)) not in confinement.places:
                    yield from _rules(confinement, entry, access)


def _allow(ruleset: Ruleset, path: str, access: Access) -> None:
    # The library would follow a link, which may lead to what is closed.
    descriptor = os.open(path, os.O_PATH | os.O_NOFOLLOW)
    try:
        mode, rights = os.fstat(descriptor).st_mode, _ALL if access == Access.WRITE else _READING
        if not stat.S_ISLNK(mode):
            ruleset.allow_path(f"/proc/self/fd/{descriptor}", rights if stat.S_ISDIR(mode) else rights & _OF_A_FILE)
    finally:
        os.close(descriptor)
