"""For the queries on the path of every job: Django takes longer to compile one than the database to answer it."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from inspect import signature
from typing import Any

from django.db import connection
from django.db.models import QuerySet
from django.db.models.expressions import RawSQL


@dataclass(frozen=True)
class _Argument:
    position: int


class Prepared:
    """Decorates a function that builds a queryset. It is called once, with a stand-in for each argument."""

    def __init__(self, build: Callable[..., QuerySet[Any, Any]]) -> None:
        self._build = build

    def rows(self, *arguments: object) -> list[tuple[Any, ...]]:
        """As the driver gives them, so for numbers and text. A time may lack its zone."""
        with connection.cursor() as cursor:
            cursor.execute(*self._bound(arguments))
            return cursor.fetchall()

    def instance(self, *arguments: object) -> Any:
        """The first one, or None."""
        model = self._compiled[0]
        return next(iter(model.objects.raw(*self._bound(arguments))), None)

    @cached_property
    def _compiled(self) -> tuple[Any, str, tuple[object, ...]]:
        positions = range(len(signature(self._build).parameters))
        queryset = self._build(*(RawSQL("%s", [_Argument(position)]) for position in positions))
        return queryset.model, *queryset.query.sql_with_params()

    def _bound(self, arguments: tuple[object, ...]) -> tuple[str, list[Any]]:
        _, sql, parameters = self._compiled
        given = [connection.ops.adapt_unknown_value(argument) for argument in arguments]
        return sql, [given[each.position] if isinstance(each, _Argument) else each for each in parameters]
