"""Walks through two tables in the order of their keys, for Table compare. The codes and messages are Hop's."""

from collections.abc import Generator, Iterator
from contextlib import closing
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from typing import NamedTuple

from engine.connectors.databases.session import Session
from engine.connectors.databases.statements import Statement
from engine.errors import BadRows, HopError, RowError
from engine.kernels.ordering import Ordering
from engine.kernels.sorter import Sorter
from engine.values.compare import compare_values
from engine.values.convert import convert_value
from engine.values.field import Field, Layout
from engine.values.types import HopType, Row, Value

NO_DETAILS = (None, None, None)


class Difference(NamedTuple):
    error: RowError
    # The description of the key, the reference's value and the other table's.
    details: Row = NO_DETAILS

    @property
    def needs_error_hop(self) -> bool:
        """Without one, the others are only counted."""
        return self.error.code in ("TAC001", "TAC007", "TAC008")


@dataclass
class ComparedTable:
    session: Session
    schema: str
    table: str
    # A WITH clause that makes a stand-in for the table, under its name with `_` in front.
    cte: str
    rows_read: int = 0
    # Of its query, once that has run.
    fields: tuple[Field, ...] = ()

    @property
    def name(self) -> str:
        return self.session.dialect.table(self.schema, self.table)

    @cached_property
    def layout(self) -> Layout:
        return self.session.table_layout(self.name)

    def rows(self, keys: list[str], values: list[str], leader: "ComparedTable") -> Generator[Row]:
        """In the order in which the keys are compared: as the leader's types, and by no database's collation."""
        quote = self.session.dialect.quote
        source = quote(f"_{self.table}") if self.cte else self.name
        columns, order = ", ".join(map(quote, [*keys, *values])), ", ".join(map(quote, keys))
        statement = Statement(self.session, f"{self.cte} SELECT {columns} FROM {source} ORDER BY {order}")
        with closing(statement.read()) as batches:
            first = next(batches)
            self.fields = first.layout.fields
            ordering = Ordering(range(len(keys)), list(map(_ordered_as, leader.fields, self.fields[: len(keys)])))
            with closing(Sorter(ordering)) as sorter:
                try:
                    for batch in chain([first], batches):
                        self.rows_read += len(batch)
                        sorter.add(batch)
                    for batch in sorter.sorted():
                        yield from batch.rows()
                except BadRows as bad:
                    raise HopError(f"The keys of {self.name} do not fit those of {leader.name}: {bad}") from None


class Comparison:
    def __init__(self, reference: ComparedTable, other: ComparedTable, *, keys: list[str], excluded: list[str]) -> None:
        self._reference, self._other, self._keys = reference, other, keys
        self._excluded = {name.lower() for name in excluded}
        self._obstacles = self._only_in_reference = self._changed = self._only_in_other = 0
        self._could_start = False

    def counts(self) -> Row:
        """Once the differences have been gone through."""
        if not self._could_start:
            return self._obstacles, None, None, None, None, None
        of_rows = (self._only_in_reference, self._changed, self._only_in_other)
        return self._obstacles + sum(of_rows), self._reference.rows_read, self._other.rows_read, *of_rows

    def differences(self) -> Generator[Difference]:
        obstacles = list(self._missing_names()) or list(self._misfits())
        self._obstacles = len(obstacles)
        self._could_start = all(error.code == "TAC001" for error in obstacles)
        if obstacles:
            yield from map(Difference, obstacles)
            return
        with closing(self._rows(self._reference)) as references, closing(self._rows(self._other)) as others:
            yield from self._merged(references, others)

    def _missing_names(self) -> Iterator[RowError]:
        for role, table in (("reference", self._reference), ("compare", self._other)):
            if not table.table:
                yield RowError(f"No {role} table defined for compare operation, skipping row.", code="TAC008")
        if not self._keys:
            tables = f"'{self._reference.table}' and '{self._other.table}'"
            yield RowError(f"No key fields defined comparing tables {tables}", code="TAC007")

    def _misfits(self) -> Iterator[RowError]:
        reference, other = self._reference, self._other
        counts = [len(self._included(table)) for table in (reference, other)]
        if counts[0] != counts[1]:
            message = f"The number of fields in reference table '{reference.name}' is different ({counts[0]})"
            message += f" from the number of fields in compare table '{other.name}' ({counts[1]})"
            yield RowError(message, code="TAC001")
            return
        for role, table, code in (("reference", reference, "TAC002"), ("compare", other, "TAC003")):
            for key in self._keys:
                if key not in table.layout:
                    yield RowError(f"Key '{key}' was not found in {role} table '{table.name}'", code=code)

    def _included(self, table: ComparedTable) -> list[str]:
        return [name for name in table.layout.names if name.lower() not in self._excluded]

    def _rows(self, table: ComparedTable) -> Generator[Row]:
        keys = {key.lower() for key in self._keys}
        return table.rows(
            self._keys, [name for name in self._included(table) if name.lower() not in keys], self._reference
        )

    def _merged(self, references: Iterator[Row], others: Iterator[Row]) -> Iterator[Difference]:
        reference, other = next(references, None), next(others, None)
        while reference or other:
            if reference and other and (reference == other or not self._order(reference, other)):
                if reference != other:
                    yield from self._changes(reference, other)
                reference, other = next(references, None), next(others, None)
            elif reference and (not other or self._order(reference, other) < 0):
                self._only_in_reference += 1
                yield self._missing_from_other(reference)
                reference = next(references, None)
            elif other:
                self._only_in_other += 1
                yield self._missing_from_reference(other)
                other = next(others, None)

    def _order(self, reference: Row, other: Row) -> int:
        return next(filter(None, (self._compared(reference, other, n) for n in range(len(self._keys)))), 0)

    def _compared(self, reference: Row, other: Row, position: int) -> int:
        fields = self._reference.fields[position], self._other.fields[position]
        return compare_values(reference[position], fields[0], other[position], fields[1])

    def _changes(self, reference: Row, other: Row) -> Iterator[Difference]:
        positions = [n for n in range(len(self._keys), len(reference)) if self._compared(reference, other, n)]
        self._changed += bool(positions)
        for position in positions:
            field = self._reference.fields[position]
            error = RowError(
                "Field difference found between reference and compare data.", field=field.name, code="TAC006"
            )
            form = "'{}'" if field.type is HopType.STRING else "{}"
            values = _text(reference[position], field), _text(other[position], self._other.fields[position])
            yield Difference(error, (self._key_description(self._reference, reference), *map(form.format, values)))

    def _missing_from_other(self, row: Row) -> Difference:
        table = self._reference
        message = f"Record in reference table '{table.name}' was not found in compare table with key"
        error = RowError(f"{message} '{self._key_values(table, row)}'", code="TAC005")
        return Difference(error, (self._key_description(table, row), None, None))

    def _missing_from_reference(self, row: Row) -> Difference:
        table = self._other
        message = f"Record found in compare table '{table.name}' was not found in reference table for key"
        error = RowError(f"{message} '{self._key_values(table, row)}' ", code="TAC004")
        return Difference(error, (self._key_description(table, row), None, None))

    def _key_values(self, table: ComparedTable, row: Row) -> str:
        return ", ".join(f"[{_text(row[n], table.fields[n])}]" for n in range(len(self._keys)))

    def _key_description(self, table: ComparedTable, row: Row) -> str:
        fields = table.fields[: len(self._keys)]
        return " and ".join(f"{field.name} = '{_text(row[n], field)}'" for n, field in enumerate(fields))


def _ordered_as(reference: Field, own: Field) -> Field:
    """As in `compare_values`, where an Integer gives way to a Number."""
    return own if (reference.type, own.type) == (HopType.INTEGER, HopType.NUMBER) else reference


def _text(value: Value, field: Field) -> str:
    return "null" if value is None else convert_value(value, field, HopType.STRING)
