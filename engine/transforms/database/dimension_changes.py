"""The statements that keep the versions of a slowly changing dimension."""

from collections.abc import Sequence

from engine.connectors.databases.table import Change, Condition, Insert, Parameter, Table, Update
from engine.transforms.database.dimension_options import DimensionLookupOptions, Treatment
from engine.transforms.database.technical_keys import KeyCreation
from engine.values.field import Field, Layout
from engine.values.moments import now_ms
from engine.values.types import HopType, Row, Value

DATE = Field("date", HopType.DATE)
VERSION = Field("version", HopType.INTEGER)

_FLAG = Field("is last", HopType.BOOLEAN)


class DimensionChanges:
    """Each statement has a method that puts its values in order."""

    def __init__(self, table: Table, declared: DimensionLookupOptions, layout: Layout, key: Field) -> None:
        def filled(field: Field, *treatments: Treatment) -> list[Parameter]:
            return [Parameter(each.column, field) for each in declared.fields if each.treatment in treatments]

        self.attributes = declared.attributes
        attributes = [Parameter(each.column, layout[each.field]) for each in self.attributes]
        natural = [Parameter(each.column, layout[each.field]) for each in declared.keys]
        member = [Condition(column, "=", (field,)) for column, field in natural]
        inserted = filled(DATE, Treatment.DATE_INSERTED, Treatment.DATE_INSERTED_OR_UPDATED)
        updated = filled(DATE, Treatment.DATE_UPDATED, Treatment.DATE_INSERTED_OR_UPDATED)
        flags = filled(_FLAG, Treatment.IS_LAST_VERSION)
        self._inserted, self._updated, self._flags = len(inserted), len(updated), len(flags)
        treatments = [each.treatment for each in self.attributes]
        self._punched = [n for n, treatment in enumerate(treatments) if treatment is Treatment.OVERWRITE_ALL_VERSIONS]
        version, end = Parameter(declared.version_column, VERSION), Parameter(declared.to_column, DATE)
        columns = [*natural, *attributes, version, Parameter(declared.from_column, DATE), end, *inserted, *flags]
        if declared.creation is not KeyCreation.AUTO_INCREMENT:
            columns.append(Parameter(declared.technical_key, key))
        self.insert = Insert(table, columns)
        self.close = Update(table, [end, *updated, *flags], [*member, Condition(version.column, "=", (VERSION,))])
        self.overwrite = Update(table, [*attributes, *updated], [Condition(declared.technical_key, "=", (key,))])
        self.punch = Update(table, [*(attributes[position] for position in self._punched), *updated], member)
        self.in_use: list[Change | None] = [
            self.insert,
            self.close if Treatment.NEW_VERSION in treatments else None,
            self.overwrite if set(treatments) - {Treatment.NEW_VERSION} else None,
            self.punch if self._punched else None,
        ]

    def insert_values(self, member: Row, attributes: Row, version: int, dates: Sequence[Value]) -> Row:
        """Without the technical key, which comes last."""
        return (*member, *attributes, version, *dates, *[now_ms()] * self._inserted, *[True] * self._flags)

    def close_values(self, member: Row, version: int, end: int | None) -> Row:
        return (end, *[now_ms()] * self._updated, *[False] * self._flags, *member, version)

    def overwrite_values(self, key: Value, attributes: Row, date: int) -> Row:
        return (*attributes, *[date] * self._updated, key)

    def punch_values(self, member: Row, attributes: Row) -> Row:
        return (*(attributes[position] for position in self._punched), *[now_ms()] * self._updated, *member)
