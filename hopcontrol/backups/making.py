"""Makes a backup, of a service that may be running. It changes nothing there, and applies no migration."""

import hashlib
import os
import shutil
import tempfile
from collections.abc import Iterator
from pathlib import Path

from django.apps.registry import Apps
from django.conf import settings
from django.utils import timezone

from hopcontrol.backups import tables
from hopcontrol.backups.homes import copy_homes
from hopcontrol.backups.manifest import DATABASE, BackupError, Manifest
from hopcontrol.data_folder import KEY_FILE, KEY_VARIABLE, KNOWN_HOSTS_FILE, fingerprint, kept_key, key_check


def make_backup(backup: Path, *, with_key: bool) -> list[str]:
    """It gets its name only when it is whole. Returns what it leaves out."""
    if os.path.lexists(backup):
        raise BackupError(f"{backup} exists already. Name a new folder")
    if backup.resolve().is_relative_to(settings.DATA_DIR):
        raise BackupError(f"{backup} is inside the data folder. Keep a backup somewhere else")
    backup.parent.mkdir(parents=True, exist_ok=True)
    draft = Path(tempfile.mkdtemp(prefix=f".{backup.name}-", dir=backup.parent))
    try:
        left_out = _write(draft)
        if with_key:
            kept_key(draft / KEY_FILE, settings.SECRET_KEY)
        os.sync()
        draft.rename(backup)
    finally:
        shutil.rmtree(draft, ignore_errors=True)
    return left_out if with_key else [_how_to_keep_the_key(), *left_out]


def _how_to_keep_the_key() -> str:
    place = KEY_VARIABLE if os.environ.get(KEY_VARIABLE) else settings.DATA_DIR / KEY_FILE
    return (
        f"the secret key, which has the fingerprint {fingerprint(settings.SECRET_KEY)}. No restore works without it. "
        f"Keep a copy of {place} apart from the backups, such as in a password manager, or back up with --with-key"
    )


def _write(backup: Path) -> list[str]:
    with tables.snapshot(), (backup / DATABASE).open("w") as file:
        made_at, migrations = timezone.now(), tables.applied_migrations()
        if not migrations:
            raise BackupError("The database is empty: there is nothing to back up")
        models = tables.models_after(migrations)
        # It has an encrypted field, so a wrong key shows now and not when the backup is needed.
        models.get_model("jobs", "Preferences").objects.first()
        tables.dump(models, file)
        left_out = list(_left_out(models))
    copy_homes(settings.DATA_DIR, backup)
    if (settings.DATA_DIR / KNOWN_HOSTS_FILE).exists():
        shutil.copy(settings.DATA_DIR / KNOWN_HOSTS_FILE, backup)
    with (backup / DATABASE).open("rb") as written:
        digest = hashlib.file_digest(written, "sha256").hexdigest()
    Manifest(made_at.isoformat(), migrations, digest, key_check(settings.SECRET_KEY)).write(backup)
    return left_out


def _left_out(models: Apps) -> Iterator[str]:
    # The database may be from before there were branches. Their homes are not worth a warning.
    for project in (
        each for each in models.get_model("jobs", "Project").objects.all() if not getattr(each, "trunk_id", None)
    ):
        if project.folder:
            yield f"{project.folder}, the folder of the project '{project.name}'"
        elif not (settings.DATA_DIR / "projects" / str(project.pk)).exists():
            yield f"what jobs wrote in the home of the project '{project.name}', which is not in this data folder"
