"""Reads a table that may not fit in memory. A server-side cursor would not last behind a transaction pooler."""

from collections.abc import Iterator
from typing import Any, TypeVar

from django.db.models import QuerySet

Row = TypeVar("Row")


def few_at_a_time(rows: QuerySet[Any, Row], count: int) -> Iterator[Row]:
    """In the order of their keys."""
    rows = rows.order_by("pk")
    later = keys = rows.values_list("pk", flat=True)
    while page := list(later[:count]):
        yield from rows.filter(pk__in=page)
        later = keys.filter(pk__gt=page[-1])
