"""Covers what is closed, in a mount namespace of the process's own. The folders above it then stay as they are."""

import ctypes
import os
from pathlib import Path

from jobs.confinement import ssh_settings
from jobs.confinement.rules import Access, Confinement
from jobs.confinement.system import call

# From the kernel's headers. These three calls have the same numbers on every architecture.
_OPEN_TREE, _MOVE_MOUNT, _MOUNT_SETATTR = 428, 429, 442
_CLONE_NEWNS, _CLONE_NEWUSER = 0x20000, 0x10000000
_MS_REC, _MS_SLAVE = 0x4000, 0x80000
_AT_FDCWD, _AT_SYMLINK_NOFOLLOW, _AT_EMPTY_PATH, _AT_RECURSIVE = -100, 0x100, 0x1000, 0x8000
_OPEN_TREE_CLONE, _MOVE_MOUNT_F_EMPTY_PATH = 1, 4
_READ_ONLY, _NO_DEVICES = 1, 4


def enter_namespace() -> None:
    """Raises OSError where that is not allowed, as in Docker."""
    user, group = os.geteuid(), os.getegid()
    # In a user namespace, root would lose its say over other users' files.
    call("unshare", _CLONE_NEWNS | (_CLONE_NEWUSER if user else 0))
    if user:
        Path("/proc/self/setgroups").write_text("deny")
        Path("/proc/self/uid_map").write_text(f"{user} {user} 1")
        Path("/proc/self/gid_map").write_text(f"{group} {group} 1")
    # What the machine mounts later still arrives here, and nothing goes the other way.
    call("mount", None, "/", None, ctypes.c_ulong(_MS_REC | _MS_SLAVE), None)


def mount_places(confinement: Confinement) -> None:
    """Afterwards the process must change its working folder, which still lies under the new mounts."""
    if os.geteuid() and (files := ssh_settings.included_files()):
        _replace_by_own_copies(files, ssh_settings.FOLDER)
    places = _with_folders_above(confinement)
    # All are taken before anything is covered.
    mounts = {path: _mount_for(path, access) for path, access in sorted(places.items()) if os.path.lexists(path)}
    covers = []
    for path, (mount, is_folder) in mounts.items():
        if not os.path.lexists(path):
            _make_within_cover(Path(path), is_folder)
        if mount is None:
            call("mount", "closed", path, "tmpfs", ctypes.c_ulong(0), "mode=111")
            covers.append(os.open(path, os.O_PATH))
        else:
            _attach(mount, path)
    for cover in covers:
        _restrict(cover, _READ_ONLY)
        os.close(cover)


def _with_folders_above(confinement: Confinement) -> dict[str, Access]:
    """A mount cannot be renamed. Else a job could move a closed folder to where the next job finds it open."""
    places = {path: access for path, access in confinement.places.items() if path != "/"}
    for folder in confinement.beneath.keys() - confinement.places.keys():
        parent = os.path.dirname(folder)
        if confinement.access_to(parent) == Access.WRITE and os.access(parent, os.W_OK):
            places[folder] = Access.WRITE
    return places


def _mount_for(path: str, access: Access) -> tuple[int | None, bool]:
    """One that is not attached yet, or None for an empty folder. And whether it is a folder."""
    is_folder = os.path.isdir(path)
    if access:
        return _copy_of_mount(path, _READ_ONLY if access == Access.READ else 0), is_folder
    # Not even root can open a device on a mount that allows none.
    return None if is_folder else _copy_of_mount(os.devnull, _READ_ONLY | _NO_DEVICES), is_folder


def _replace_by_own_copies(files: dict[Path, bytes], borrowed: Path) -> None:
    """The folder `borrowed` is covered only while they are made."""
    call("mount", "copies", str(borrowed), "tmpfs", ctypes.c_ulong(0), None)
    copies = {}
    for number, (file, content) in enumerate(files.items()):
        copy = borrowed / str(number)
        copy.touch(0o600)
        copy.write_bytes(content)
        copies[file] = _copy_of_mount(str(copy), _READ_ONLY)
    call("umount", str(borrowed))
    for file, mount in copies.items():
        _attach(mount, str(file))


def _copy_of_mount(path: str, attributes: int) -> int:
    flags = _OPEN_TREE_CLONE | _AT_RECURSIVE | _AT_SYMLINK_NOFOLLOW | os.O_CLOEXEC
    mount = call("syscall", _OPEN_TREE, _AT_FDCWD, path, flags)
    _restrict(mount, attributes, _AT_RECURSIVE)
    return mount


def _attach(mount: int, path: str) -> None:
    call("syscall", _MOVE_MOUNT, mount, "", _AT_FDCWD, path, _MOVE_MOUNT_F_EMPTY_PATH)
    os.close(mount)


def _make_within_cover(place: Path, is_folder: bool) -> None:
    (place if is_folder else place.parent).mkdir(0o111, parents=True, exist_ok=True)
    if not is_folder:
        place.touch()


def _restrict(mount: int, attributes: int, flags: int = 0) -> None:
    change = (ctypes.c_uint64 * 4)(attributes)
    call("syscall", _MOUNT_SETATTR, mount, "", _AT_EMPTY_PATH | flags, change, ctypes.c_size_t(ctypes.sizeof(change)))
