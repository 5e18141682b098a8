"""Getting over a time when the database cannot be used."""

from contextlib import suppress

from django.db import InterfaceError, InternalError, OperationalError, connection

# The last is what PostgreSQL gives for a transaction that was idle too long, and while it is read-only in a failover.
OUTAGE = (OperationalError, InterfaceError, InternalError)


def drop_connections() -> None:
    """Has the next query connect anew. Left in a pool, each dead connection would cost a request seconds."""
    with suppress(*OUTAGE):
        connection.close()
    if pool := getattr(connection, "pool", None):
        pool.check()
