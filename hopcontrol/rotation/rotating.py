"""Rotates the secret key. The database changes in one transaction, and the new key is on disk before that begins."""

import os
from pathlib import Path

from django.conf import settings
from django.core.exceptions import ImproperlyConfigured
from django.db import connection

from hopcontrol.data_folder import KEY_FILE, NEW_KEY_VARIABLE, fingerprint, kept_key, random_key
from hopcontrol.database import alone_in_a_transaction, apply_migrations, service_kept_out
from hopcontrol.rotation.rows import change_key
from jobs.access.audit import record
from jobs.models import Preferences


def rotate_given_key(new_key: str) -> None:
    """For a key that the environment holds."""
    with service_kept_out():
        _rotate_database(new_key)


def rotate_key_file(new_key: str) -> Path:
    """Makes up a key if none is given. Returns the file with the old one, which earlier backups need."""
    current, pending = settings.DATA_DIR / KEY_FILE, settings.DATA_DIR / f"{KEY_FILE}.new"
    old_key = settings.SECRET_KEY
    with service_kept_out():
        # One that is there already may be the only key to the database.
        pending_key = kept_key(pending, new_key or random_key())
        if new_key and new_key != pending_key:
            raise ImproperlyConfigured(
                f"A rotation to the key in {pending} was cut short. Finish it first, without {NEW_KEY_VARIABLE}"
            )
        _rotate_database(pending_key)
        retired = settings.DATA_DIR / f"{KEY_FILE}.{fingerprint(old_key)}"
        kept_key(retired, old_key)
        pending.replace(current)
        os.sync()
    return retired


def _rotate_database(new_key: str) -> None:
    """Does nothing if an earlier attempt has come that far."""
    old_key = settings.SECRET_KEY
    if not connection.introspection.table_names():
        raise ImproperlyConfigured("The database is empty. Use the service's own --data-dir and DATABASE_URL")
    apply_migrations()
    with alone_in_a_transaction():
        try:
            Preferences.load()
        except ImproperlyConfigured:
            settings.SECRET_KEY = new_key
            Preferences.load()
            return
        change_key(new_key)
        record("hopcontrol rotate-key", "key.rotate", detail=f"{fingerprint(old_key)} → {fingerprint(new_key)}")
