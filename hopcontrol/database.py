"""Readies the database at the start of any role."""

import fcntl
import os
import secrets
import time
from collections.abc import Iterator
from contextlib import contextmanager

from django.conf import settings
from django.contrib.auth.models import User
from django.core.management import call_command
from django.db import connection

from jobs.models import Preferences

_ADVISORY_LOCK = 0x686F70


def prepare_database(*, first_user: bool) -> None:
    with _one_at_a_time():
        if not _is_migrated():
            call_command("migrate", verbosity=0, skip_checks=True)
        # It has an encrypted field, so a wrong secret key shows now and not in the middle of a job.
        Preferences.load()
        if first_user and not User.objects.exists():
            _create_first_user()


def disconnect() -> None:
    """Neither a connection nor a pool's threads survive a fork."""
    connection.close()
    if connection.vendor == "postgresql":
        connection.close_pool()  # type: ignore[attr-defined]


def _is_migrated() -> bool:
    """Asking is quicker than a `migrate` that finds nothing to do."""
    try:
        call_command("migrate", "--check", verbosity=0, skip_checks=True)
    except SystemExit:
        return False
    return True


def _create_first_user() -> None:
    name, given = os.environ.get("HOP_SERVER_USER") or "admin", os.environ.get("HOP_SERVER_PASSWORD")
    password = given or secrets.token_urlsafe(12)
    User.objects.create_superuser(name, password=password)
    if not given:
        print(f"Sign in as {name} with the password {password}\nIt is shown only this once.", flush=True)


@contextmanager
def _one_at_a_time() -> Iterator[None]:
    if connection.vendor == "postgresql":
        # Outside the pool, which would hide why it cannot connect. The lock ends with the transaction.
        with connection.wrap_database_errors, connection.Database.connect(**connection.get_connection_params()) as own:  # type: ignore[attr-defined]
            # Not a lock of the session, which a pooler would keep. To wait in a transaction would use up its pool.
            while not own.execute("SELECT pg_try_advisory_xact_lock(%s)", [_ADVISORY_LOCK]).fetchone()[0]:
                own.rollback()
                time.sleep(0.1)
            own.execute("SET LOCAL idle_in_transaction_session_timeout = 0")
            yield
    else:
        with (settings.DATA_DIR / "start.lock").open("w") as file:
            fcntl.flock(file, fcntl.LOCK_EX)
            yield
