"""Fills an empty data folder and an empty database from a backup. It has no way to overwrite either."""

import hashlib
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from hopcontrol.backups.homes import copy_homes
from hopcontrol.backups.manifest import DATABASE, BackupError, Manifest
from hopcontrol.data_folder import (
    FINGERPRINT_LENGTH,
    KEY_FILE,
    KEY_VARIABLE,
    KNOWN_HOSTS_FILE,
    fingerprint,
    kept_key,
    key_check,
    read_key,
)


def check_backup(backup: Path) -> Manifest:
    manifest = Manifest.read(backup)
    with (backup / DATABASE).open("rb") as file:
        if hashlib.file_digest(file, "sha256").hexdigest() != manifest.database_sha256:
            raise BackupError(f"{backup / DATABASE} is damaged: it is not as it was written")
    return manifest


def key_to_keep(backup: Path, manifest: Manifest, key_file: Path | None) -> str:
    """What goes into the data folder: nothing, if only the environment has the key. Refuses any wrong key."""
    if not key_file and (backup / KEY_FILE).exists():
        key_file = backup / KEY_FILE
    offered = {str(key_file): read_key(key_file)} if key_file else {}
    if given := os.environ.get(KEY_VARIABLE):
        offered[KEY_VARIABLE] = given
    needs = (
        f"The backup needs the secret key that the service had at {manifest.made_at}, "
        f"with the fingerprint {manifest.key_check[:FINGERPRINT_LENGTH]}"
    )
    if not offered:
        raise BackupError(f"{needs}. Name your copy of {KEY_FILE} with --key-file, or set {KEY_VARIABLE}")
    for place, key in offered.items():
        if key_check(key) != manifest.key_check:
            raise BackupError(f"{needs}. {place} holds another key, {fingerprint(key)}")
    return offered.get(str(key_file), "")


@contextmanager
def restored_files(backup: Path, data_dir: Path, key: str) -> Iterator[None]:
    """Comes before Django is set up, which would make a new key. If the block fails, the folder is empty again."""
    data_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
    if _content_of(data_dir):
        raise BackupError(f"{data_dir} is not empty. Move it away, or name a new folder with --data-dir")
    data_dir.chmod(0o700)
    try:
        if key:
            kept_key(data_dir / KEY_FILE, key)
        if (backup / KNOWN_HOSTS_FILE).exists():
            shutil.copy(backup / KNOWN_HOSTS_FILE, data_dir)
        copy_homes(backup, data_dir)
        yield
    except BaseException:
        for entry in _content_of(data_dir):
            shutil.rmtree(entry) if entry.is_dir() else entry.unlink()
        raise


def _content_of(folder: Path) -> list[Path]:
    # A new volume has that.
    return [entry for entry in folder.iterdir() if entry.name != "lost+found"]
