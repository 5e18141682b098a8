"""Searches and changes for many rows in one statement, where that gives what one statement for each row gives."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

import polars as pl

from engine.databases.connection import zone_of
from engine.databases.postgresql.writing import array_text, copy_in, pieces_of, sent_as, written
from engine.databases.search import Found, Search
from engine.databases.session import Session
from engine.databases.statements import Statement
from engine.databases.table import EQUAL_OR_BOTH_NULL, Change, Condition, Insert, Parameter, Update
from engine.databases.written_values import as_written
from engine.values.batch import Batch
from engine.values.field import Field
from engine.values.moments import to_wall
from engine.values.types import HopType

_TEXT_TYPES = ("text", "character varying", "bpchar")
_WHOLE_TYPES = ("smallint", "integer", "bigint")
# The types of column that take a value's text just as they take the value.
_COPIED_INTO = {
    "varchar": _TEXT_TYPES,
    "int8": (*_WHOLE_TYPES, "numeric", "double precision", *_TEXT_TYPES),
    "float8": ("double precision",),
    "numeric": ("numeric",),
    "bool": ("boolean",),
    "bytea": ("bytea",),
}
_COLUMNS = """
    SELECT attname, format_type(atttypid, -1), atttypmod, coalesce(collisdeterministic, true), attidentity = 'a',
        attidentity <> '' OR coalesce(pg_get_expr(adbin, adrelid) LIKE '%nextval(%', false),
        EXISTS (
            SELECT FROM pg_index WHERE indrelid = attrelid AND (indisunique OR indisexclusion)
            AND (attnum = ANY (indkey) OR indexprs IS NOT NULL OR indpred IS NOT NULL)
        )
    FROM pg_attribute
    LEFT JOIN pg_attrdef ON adrelid = attrelid AND adnum = attnum
    LEFT JOIN pg_collation c ON c.oid = attcollation
    WHERE attrelid = to_regclass(?) AND attnum > 0 AND NOT attisdropped
"""
_UNIQUE_KEYS = """
    SELECT indexrelid, attname FROM pg_index
    JOIN pg_attribute ON attrelid = indrelid AND attnum = ANY (indkey)
    WHERE indrelid = to_regclass(?) AND indisunique AND indisvalid AND indexprs IS NULL AND indpred IS NULL
"""
# Whether nothing on the table or its partitions can tell one statement from many.
_IS_PLAIN = """
    WITH RECURSIVE family (member) AS (
        SELECT to_regclass(?)::oid UNION SELECT inhrelid FROM pg_inherits JOIN family ON inhparent = member
    )
    SELECT bool_and(
        relkind IN ('r', 'p') AND NOT relhasrules AND NOT relrowsecurity
        AND NOT EXISTS (SELECT FROM pg_trigger WHERE tgrelid = member AND (tgdeferrable OR NOT tgisinternal))
        AND NOT EXISTS (SELECT FROM pg_constraint WHERE conrelid = member AND confrelid = member)
    )
    FROM family JOIN pg_class ON oid = member
"""


@dataclass(frozen=True)
class _Column:
    type: str
    modifier: int
    equals_bytewise: bool
    always_generated: bool
    draws_numbers: bool
    is_unique: bool


class BulkTable:
    def __init__(self, session: Session, name: str, columns: dict[str, _Column], is_plain: bool) -> None:
        self.session, self.name, self.is_plain = session, name, is_plain
        self._dialect, self._columns = session.dialect, columns
        self._has_several_matches = False

    @classmethod
    def inspect(cls, session: Session, name: str) -> "BulkTable | None":
        """None if there is no such table."""
        described = Statement(session, _COLUMNS, [Field("table")]).fetch([name])
        if not described:
            return None
        is_plain = Statement(session, _IS_PLAIN, [Field("table")]).fetch([name])[0][0]
        return cls(session, name, {column: _Column(*facts) for column, *facts in described}, is_plain)

    def knows(self, parameters: Iterable[Parameter]) -> bool:
        return all(self._stored_name(parameter.column) in self._columns for parameter in parameters)

    def can_apply(self, change: Change, keys: Sequence[Parameter] = ()) -> bool:
        """Provided that the rows differ in their `keys`."""
        if not self.is_plain or not self.knows(change.parameters):
            return False
        # Whether a unique value can move from one row to another depends on the order of the rows.
        changed = {self._stored_name(each.column) for each in change.assignments if isinstance(change, Update)}
        changed -= {self._stored_name(key.column) for key in keys}
        return not any(self._columns[name].is_unique for name in changed)

    def draws_numbers(self, insert: Change) -> bool:
        """Whether an insert that is undone leaves a gap in a sequence."""
        given = {self._stored_name(assignment.column) for assignment in insert.assignments}
        return any(column.draws_numbers for name, column in self._columns.items() if name not in given)

    def identity(self, key: Parameter, values: pl.Series) -> pl.Series | None:
        """Values that differ only where the column's would, or None if we cannot tell which those are."""
        if not self.knows([key]):
            return None
        column, field = self._column(key), key.field
        if field.type is HopType.INTEGER and column.type in (*_WHOLE_TYPES, "numeric"):
            return values
        if field.type is HopType.STRING and column.type in _TEXT_TYPES and column.equals_bytewise:
            return as_written(values, field, self._dialect).str.strip_chars_end(" ")
        if field.type is HopType.UUID and column.type == "uuid":
            return values
        if field.type.is_temporal and column.type == "date":
            return to_wall(values, field.type, zone_of(field)).dt.date()
        if field.type.is_temporal and column.type.startswith("timestamp") and column.modifier in (-1, 6):
            return written(values, field, self._dialect, "timestamp without time zone")
        return None

    def find(self, search: Search, keys: Batch) -> Found:
        source, test, arrays = self._bind(search.parameters, search.conditions, keys)
        matches = None
        has_equality = any(condition.operator.startswith("=") for condition in search.conditions)
        if has_equality and not search.is_limited and not self._has_several_matches:
            # A join needs no index to be quick, but it cannot tell which of several matches is the first.
            join = f"SELECT hop_row, {search.returns} FROM {source} JOIN {self.name} ON {test} LIMIT {len(keys) + 1}"
            matches = self._fetch(join, arrays)
            self._has_several_matches = matches.column(0).n_unique() < len(matches)
        if matches is None or self._has_several_matches:
            each = f"LATERAL ({search.select(test)}) hop_match"
            matches = self._fetch(f"SELECT hop_row, hop_match.* FROM {source}, {each}", arrays)
        by_key = (
            pl.DataFrame({"key": matches.column(0) - 1})
            .with_row_index("first")
            .group_by("key")
            .agg(pl.col("first").min(), pl.len())
        )
        aligned = pl.select(key=pl.int_range(len(keys))).join(by_key, on="key", how="left", maintain_order="left")
        rows = Batch.from_columns(search.layout, matches.take(aligned["first"]).frame.get_columns()[1:])
        return Found(rows, aligned["len"].fill_null(0))

    def apply(self, change: Change, rows: Batch) -> None:
        if isinstance(change, Insert) and all(map(self._can_copy, change.assignments)):
            frames = (pl.DataFrame(self._written(change.parameters, piece)) for piece in pieces_of(rows))
            copy_in(self.session, self.name, change.columns, frames)
            return
        source, test, arrays = self._bind(change.parameters, change.conditions, rows)
        values = [self._value(number, assignment) for number, assignment in enumerate(change.assignments)]
        if isinstance(change, Insert):
            sql = f"INSERT INTO {self.name} ({', '.join(change.columns)}) SELECT {', '.join(values)} FROM {source}"
        elif isinstance(change, Update):
            settings = ", ".join(map(" = ".join, zip(change.columns, values, strict=True)))
            sql = f"UPDATE {self.name} SET {settings} FROM {source} WHERE {test}"
        else:
            sql = f"DELETE FROM {self.name} USING {source} WHERE {test}"
        with self.session.running(change.statement.sql) as connection:
            connection.raw.execute(sql, arrays, prepare=False)

    def _can_copy(self, assignment: Parameter) -> bool:
        column, kind = self._column(assignment), sent_as(assignment.field, self._dialect)
        return not column.always_generated and (not kind or column.type in _COPIED_INTO[kind])

    def _bind(
        self, parameters: Sequence[Parameter], conditions: Sequence[Condition], rows: Batch
    ) -> tuple[str, str, list[str]]:
        """The rows as a source named in FROM, the conditions on it, and the arrays that it is made of."""
        columns = self._written(parameters, rows)
        kinds = (sent_as(parameter.field, self._dialect) or "text" for parameter in parameters)
        # Told how many rows come, the server reads the whole table for each batch. A subquery hides that.
        array = "(SELECT ${}::{}[])" if self._has_unique_index_on(conditions) else "${}::{}[]"
        arrays = ", ".join(array.format(number, kind) for number, kind in enumerate(kinds, 1))
        names = "".join(f"hop_{number}, " for number in range(len(parameters)))
        number = len(parameters) - sum(len(condition.fields) for condition in conditions)
        tests = []
        for condition in conditions:
            values = [self._value(n, parameters[n]) for n in range(number, number + len(condition.fields))]
            if condition.operator == EQUAL_OR_BOTH_NULL and not columns[number].has_nulls():
                # The server can join by hash or by index only on a plain equality.
                condition = Condition(condition.column, "=", condition.fields[:1])
            first, *rest = self._dialect.text.around_marks(condition.sql(self._dialect))
            tests.append(first + "".join(map("".join, zip(values, rest, strict=False))))
            number += len(values)
        source = f"unnest({arrays}) WITH ORDINALITY hop_rows ({names}hop_row)"
        return source, " AND ".join(tests), list(map(array_text, columns))

    def _has_unique_index_on(self, conditions: Sequence[Condition]) -> bool:
        columns = {self._stored_name(condition.column) for condition in conditions if condition.operator == "="}
        return bool(columns) and any(key <= columns for key in self._unique_keys)

    @cached_property
    def _unique_keys(self) -> list[set[str]]:
        keys: dict[int, set[str]] = {}
        for index, column in Statement(self.session, _UNIQUE_KEYS, [Field("table")]).fetch([self.name]):
            keys.setdefault(index, set()).add(column)
        return list(keys.values())

    def _value(self, number: int, parameter: Parameter) -> str:
        return f"hop_{number}" + (
            "" if sent_as(parameter.field, self._dialect) else f"::{self._column(parameter).type}"
        )

    def _written(self, parameters: Sequence[Parameter], rows: Batch) -> list[pl.Series]:
        return [
            written(rows.column(n), parameter.field, self._dialect, self._column(parameter).type).alias(str(n))
            for n, parameter in enumerate(parameters)
        ]

    def _fetch(self, sql: str, arrays: list[str]) -> Batch:
        with self.session.running(sql) as connection:
            return Batch.concat(list(connection.read(Statement(self.session, sql), arrays)))

    def _column(self, parameter: Parameter) -> _Column:
        return self._columns[self._stored_name(parameter.column)]

    def _stored_name(self, column: str) -> str:
        quoted = self._dialect.quote(column)
        return quoted[1:-1].replace('""', '"') if quoted.startswith('"') else quoted.encode().lower().decode()
