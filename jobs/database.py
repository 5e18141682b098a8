"""Using the service's own database: through outages, from a small pool, and for large tables."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any, TypeVar

from django.db import InterfaceError, InternalError, OperationalError, connection
from django.db.models import QuerySet

# The last is what PostgreSQL gives for a transaction that was idle too long, and while it is read-only in a failover.
OUTAGE = (OperationalError, InterfaceError, InternalError)

Row = TypeVar("Row")


def drop_connections() -> None:
    """Has the next query connect anew. Left in a pool, each dead connection would cost a request seconds."""
    with suppress(*OUTAGE):
        connection.close()
    if pool := getattr(connection, "pool", None):
        pool.check()


def release_connection() -> None:
    """Hands a pooled connection back before a wait, as the pool is small."""
    if connection.vendor != "sqlite" and not connection.in_atomic_block:
        connection.close()


def few_at_a_time(rows: QuerySet[Any, Row], count: int) -> Iterator[Row]:
    """In the order of their keys. A server-side cursor would not last behind a transaction pooler."""
    rows = rows.order_by("pk")
    later = keys = rows.values_list("pk", flat=True)
    while page := list(later[:count]):
        yield from rows.filter(pk__in=page)
        later = keys.filter(pk__gt=page[-1])


def distinct_values(rows: QuerySet[Any], column: str) -> Iterator[Any]:
    """In order, with a step through an index for each. DISTINCT would read every row."""
    later = values = rows.order_by(column).values_list(column, flat=True)
    while (value := later.first()) is not None:
        yield value
        later = values.filter(**{f"{column}__gt": value})
