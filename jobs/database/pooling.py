"""Keeps PostgreSQL's small pool of connections free for those that have a query to run."""

from django.db import connection


def release_connection() -> None:
    """Hands a pooled connection back before a wait."""
    if connection.vendor != "sqlite" and not connection.in_atomic_block:
        connection.close()
