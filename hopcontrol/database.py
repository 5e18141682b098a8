"""Readies the database at the start of any role, and keeps roles and a rotation of the secret key apart."""

import fcntl
import os
import secrets
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from django.conf import settings
from django.contrib.auth.models import User
from django.core.exceptions import ImproperlyConfigured
from django.core.management import call_command
from django.db import connection, transaction

from jobs.database import OUTAGE, release_connection
from jobs.models import Preferences

_ADVISORY_LOCK = 0x686F70
# Every role holds it shared, and a rotation alone.
_ROLES_LOCK = "roles.lock"
_ROTATION = "hopcontrol rotate-key"
# Every role asks the database far more often. A pooler keeps its connections open after they have stopped.
_RECENT_CLIENTS = """
    SELECT DISTINCT coalesce(host(client_addr), 'its own machine') FROM pg_stat_activity
    WHERE datname = current_database() AND usename = session_user AND backend_type = 'client backend'
        AND application_name <> %s AND (state <> 'idle' OR state_change > now() - interval '30 seconds')
"""


def prepare_database(*, first_user: bool) -> None:
    # Until this process, and the roles that it forks, have ended.
    fcntl.flock(os.open(settings.DATA_DIR / _ROLES_LOCK, os.O_RDWR | os.O_CREAT, 0o600), fcntl.LOCK_SH)
    with _one_at_a_time():
        apply_migrations()
        # It has an encrypted field, so a wrong secret key shows now and not in the middle of a job.
        Preferences.load()
        if first_user and not User.objects.exists():
            _create_first_user()


def apply_migrations() -> None:
    if not _is_migrated():
        call_command("migrate", verbosity=0, skip_checks=True)


def confirm_key() -> None:
    """For a role that has no connection yet, and so was hidden from a rotation on another machine."""
    with suppress(*OUTAGE):
        Preferences.load()
        release_connection()


@contextmanager
def service_kept_out() -> Iterator[None]:
    """Refuses while a role runs, and has those that start meanwhile wait. Comes before the first query."""
    if connection.vendor == "postgresql":
        connection.settings_dict["OPTIONS"]["application_name"] = _ROTATION
    with (settings.DATA_DIR / _ROLES_LOCK).open("w") as file:
        try:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise ImproperlyConfigured(
                f"Stop the service first. It is running on {settings.DATA_DIR}, or else another rotation is"
            ) from None
        with _one_at_a_time():
            _refuse_other_clients()
            yield


@contextmanager
def alone_in_a_transaction() -> Iterator[None]:
    with transaction.atomic():
        if connection.vendor == "postgresql":
            with connection.cursor() as cursor:
                cursor.execute("SET LOCAL idle_in_transaction_session_timeout = 0")
                # A role that connects from now on waits in `confirm_key`.
                cursor.execute(f"LOCK TABLE {Preferences._meta.db_table}")
            _refuse_other_clients()
        yield


def _refuse_other_clients() -> None:
    if connection.vendor == "postgresql":
        with connection.cursor() as cursor:
            cursor.execute(_RECENT_CLIENTS, [_ROTATION])
            if clients := [address for (address,) in cursor.fetchall()]:
                raise ImproperlyConfigured(
                    f"Stop every role of the service first. The database is being used from {', '.join(clients)}. "
                    "Behind a pooler, wait 30 seconds after that"
                )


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
