"""For the queries of every job, or every second: Django takes longer to compile one than the database to answer it."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from inspect import signature
from typing import Any

from django.db import DEFAULT_DB_ALIAS, connections
from django.db.models import QuerySet
from django.db.models.expressions import RawSQL
from django.db.models.query import get_related_populators


@dataclass(frozen=True)
class _Argument:
    position: int


class Prepared:
    """Decorates a function that builds a queryset. It is called once, with a stand-in for each argument."""

    def __init__(self, build: Callable[..., QuerySet[Any, Any]]) -> None:
        self._build = build

    def rows(self, *arguments: object) -> list[tuple[Any, ...]]:
        """For a `values_list`."""
        return list(map(tuple, self._compiled.rows(arguments)))

    def value(self, *arguments: object) -> Any:
        """The first column of the first row, or None."""
        return next((row[0] for row in self._compiled.rows(arguments)), None)

    def instances(self, *arguments: object) -> list[Any]:
        return list(map(self._compiled.instance, self._compiled.rows(arguments)))

    def instance(self, *arguments: object) -> Any:
        """The first one, or None."""
        return next(iter(self.instances(*arguments)), None)

    @cached_property
    def _compiled(self) -> "_Compiled":
        positions = range(len(signature(self._build).parameters))
        return _Compiled(self._build(*(RawSQL("%s", [_Argument(position)]) for position in positions)))


class _Compiled:
    """What Django works out anew for each query: the SQL, and how its columns become values and related objects."""

    def __init__(self, queryset: QuerySet[Any, Any]) -> None:
        compiler: Any = queryset.query.get_compiler(DEFAULT_DB_ALIAS)
        self._sql, self._parameters = compiler.as_sql()
        self._compiler, self._model = compiler, queryset.model
        self._converters = compiler.get_converters([column for column, _, _ in compiler.select])

    def rows(self, arguments: tuple[object, ...]) -> Iterator[list[Any]]:
        connection = connections[DEFAULT_DB_ALIAS]
        given = [connection.ops.adapt_unknown_value(argument) for argument in arguments]
        bound = [given[each.position] if isinstance(each, _Argument) else each for each in self._parameters]
        with connection.cursor() as cursor:
            cursor.execute(self._sql, bound)
            return self._compiler.apply_converters(cursor.fetchall(), self._converters)

    def instance(self, row: list[Any]) -> Any:
        instance = self._model.from_db(DEFAULT_DB_ALIAS, self._own_fields, row[: len(self._own_fields)])
        for related in self._related:
            related.populate(row, instance)
        return instance

    @cached_property
    def _own_fields(self) -> list[str]:
        """The first columns. Those of `select_related` follow."""
        compiler = self._compiler
        return [compiler.select[position][0].target.attname for position in compiler.klass_info["select_fields"]]

    @cached_property
    def _related(self) -> list[Any]:
        selection: Any = (self._compiler.klass_info, self._compiler.select, DEFAULT_DB_ALIAS)
        return get_related_populators(*selection)  # The stubs have the arguments of a later Django.
