"""Copies the homes that are in a data folder, while jobs write to them."""

import os
import shutil
from contextlib import suppress
from pathlib import Path

from hopcontrol.backups.manifest import BackupError

_ATTEMPTS = 5


def copy_homes(source: Path, target: Path) -> None:
    """With the files' times, by which a sync knows its own files from those of jobs."""
    for folder in (*source.glob("projects/*/"), *source.glob("no-project/")):
        _copy_between_syncs(folder, target / folder.relative_to(source))


def _copy_between_syncs(folder: Path, copy: Path) -> None:
    """Holding the sync's lock in place of trying again would keep every job from starting meanwhile."""
    for _ in range(_ATTEMPTS):
        ledger = _ledger_of(folder)
        _copy(folder, copy)
        if _ledger_of(folder) == ledger:
            # The next job then checks the home against the commit that the database names.
            (copy / ".up-to-date").unlink(missing_ok=True)
            return
        shutil.rmtree(copy)
    raise BackupError(f"{folder} was synced again during each of {_ATTEMPTS} attempts to copy it")


def _ledger_of(folder: Path) -> bytes:
    with suppress(FileNotFoundError):
        return (folder / ".ledger.json").read_bytes()
    return b""


def _copy(folder: Path, copy: Path) -> None:
    """Unlike shutil.copytree, it passes over what a job deletes meanwhile, and over pipes and sockets."""
    copy.mkdir(parents=True)
    for entry in list(os.scandir(folder)):
        with suppress(FileNotFoundError):
            if entry.is_dir(follow_symlinks=False):
                _copy(Path(entry), copy / entry.name)
            elif entry.is_symlink() or entry.is_file():
                shutil.copy2(entry, copy / entry.name, follow_symlinks=False)
    shutil.copystat(folder, copy)
