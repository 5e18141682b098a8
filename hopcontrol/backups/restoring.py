"""Fills an empty data folder and an empty database from a backup. It has no way to overwrite either."""

import hashlib
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from hopcontrol.backups.homes import copy_homes
from hopcontrol.backups.manifest import DATABASE, BackupError, Manifest, key_check
from hopcontrol.data_folder import KEY_FILE, KEY_VARIABLE, KNOWN_HOSTS_FILE


def check_backup(backup: Path) -> Manifest:
    manifest = Manifest.read(backup)
    with (backup / DATABASE).open("rb") as file:
        if hashlib.file_digest(file, "sha256").hexdigest() != manifest.database_sha256:
            raise BackupError(f"{backup / DATABASE} is damaged: it is not as it was written")
    stored = (backup / KEY_FILE).read_text().strip() if (backup / KEY_FILE).exists() else ""
    if key_check(os.environ.get(KEY_VARIABLE) or stored) != manifest.key_check:
        raise BackupError(f"Set {KEY_VARIABLE} to the key of the service that was backed up")
    return manifest


@contextmanager
def restored_files(backup: Path, data_dir: Path) -> Iterator[None]:
    """Comes before Django is set up, which would make a new key. If the block fails, the folder is empty again."""
    data_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
    if _content_of(data_dir):
        raise BackupError(f"{data_dir} is not empty. Move it away, or name a new folder with --data-dir")
    data_dir.chmod(0o700)
    try:
        for name in (KEY_FILE, KNOWN_HOSTS_FILE):
            if (backup / name).exists():
                shutil.copy(backup / name, data_dir)
        copy_homes(backup, data_dir)
        yield
    except BaseException:
        for entry in _content_of(data_dir):
            shutil.rmtree(entry) if entry.is_dir() else entry.unlink()
        raise


def _content_of(folder: Path) -> list[Path]:
    # A new volume has that.
    return [entry for entry in folder.iterdir() if entry.name != "lost+found"]
