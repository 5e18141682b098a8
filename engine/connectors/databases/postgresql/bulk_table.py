"""Searches and changes for many rows in one statement, where that gives what one statement for each row gives."""

import re
from collections.abc import Iterable, Mapping, Sequence
from contextlib import closing
from functools import cached_property

import polars as pl

from engine.connectors.databases.bulk import BulkAccess
from engine.connectors.databases.connection import zone_of
from engine.connectors.databases.postgresql.table_catalog import (
    ColumnFacts,
    columns_of,
    is_plain_and_stored,
    unique_keys,
)
from engine.connectors.databases.postgresql.writing import array_text, copy_in, pieces_of, sent_as, written
from engine.connectors.databases.search import Found, FoundTooMuch, Search
from engine.connectors.databases.session import Session
from engine.connectors.databases.statements import Statement
from engine.connectors.databases.table import EQUAL_OR_BOTH_NULL, Change, Condition, Insert, Parameter, Update
from engine.connectors.databases.written_values import as_written
from engine.values.batch import Batch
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
# In a subquery, a column of such a name would be taken for our own.
_OUR_NAMES = re.compile(r"hop_(row|count|\d+)")
# The types whose columns are compared with a value of another type, and those whose pattern has one.
_COMPARED_WITH = {"cidr": "inet"}
_MATCHED_WITH = dict.fromkeys(("bpchar", "name", '"char"'), "text")


class BulkTable(BulkAccess):
    def __init__(self, session: Session, name: str, columns: dict[str, ColumnFacts]) -> None:
        self.session, self.name = session, name
        self.is_plain, is_stored = is_plain_and_stored(session, name)
        self.order_of_ties = "ctid" if is_stored else ""
        self._dialect, self._columns = session.dialect, columns
        self._has_several_matches = False

    @classmethod
    def inspect(cls, session: Session, name: str) -> "BulkTable | None":
        """None if there is no such table."""
        columns = columns_of(session, name)
        return cls(session, name, columns) if columns and not any(map(_OUR_NAMES.fullmatch, columns)) else None

    def has_own_session(self) -> bool:
        """Behind a pool, the next statement may reach another session of the server."""
        [(process,)] = Statement(self.session, "SELECT pg_backend_pid()").fetch()
        return self.session.shared or process == self.session.connection.raw.info.backend_pid

    def compares_bytes(self, name: str) -> bool:
        column = self._columns.get(self._stored_name(name))
        return bool(column and column.type in ("text", "character varying") and column.equals_bytewise)

    def knows(self, parameters: Iterable[Parameter]) -> bool:
        return all(self._stored_name(parameter.column) in self._columns for parameter in parameters)

    def can_apply(self, change: Change, keys: Sequence[Parameter] = ()) -> bool:
        if not self.is_plain or not self.knows(change.parameters):
            return False
        # Whether a unique value can move from one row to another depends on the order of the rows.
        changed = {self._stored_name(each.column) for each in change.assignments if isinstance(change, Update)}
        changed -= {self._stored_name(key.column) for key in keys}
        return not any(self._columns[name].is_unique for name in changed)

    def draws_numbers(self, insert: Change) -> bool:
        given = {self._stored_name(assignment.column) for assignment in insert.assignments}
        return any(column.draws_numbers for name, column in self._columns.items() if name not in given)

    def identity(self, key: Parameter, values: pl.Series) -> pl.Series | None:
        if not self.knows([key]) or self._column(key).is_computed:
            return None
        column, field = self._column(key), key.field
        if field.type is HopType.INTEGER and column.type in _WHOLE_TYPES:
            return values
        if field.type is HopType.INTEGER and column.type == "numeric":
            return None if column.rounds_whole_numbers else values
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
        equal = [self._stored_name(each.column) for each in search.conditions if each.operator.startswith("=")]
        can_join, matches = bool(equal) and not search.is_limited, None
        if can_join and self.order_of_ties and not any(self._columns[name].leads_an_index for name in equal):
            return self._find_in_one_scan(search, keys, f"{source}, {self.name} WHERE {test}", arrays)
        if can_join and not self._has_several_matches:
            # A join needs no index to be quick, but it cannot tell which of several matches is the first.
            join = f"SELECT hop_row, {search.returns} FROM {source} JOIN {self.name} ON {test} LIMIT {len(keys) + 1}"
            matches = self._fetch(join, arrays, len(keys))
            self._has_several_matches = matches.column(0).n_unique() < len(matches)
        if matches is None or self._has_several_matches:
            each = f"LATERAL ({search.select(test)}) hop_match"
            matches = self._fetch(f"SELECT hop_row, hop_match.* FROM {source}, {each}", arrays, len(keys))
        by_key = (
            pl.DataFrame({"key": matches.column(0) - 1})
            .with_row_index("first")
            .group_by("key")
            .agg(pl.col("first").min(), pl.len())
        )
        return _aligned(by_key, Batch.from_columns(search.layout, matches.frame.get_columns()[1:]), len(keys))

    def _find_in_one_scan(self, search: Search, keys: Batch, joined: str, arrays: list[str]) -> Found:
        """Without an index, a query for each key would scan the table for each."""
        order = ", ".join(filter(None, ["hop_row", search.order_by, self.order_of_ties]))
        count = "count(*) OVER (PARTITION BY hop_row)" if search.most > 1 else "1"
        sql = (
            f"SELECT DISTINCT ON (hop_row) {search.returns}, hop_row, {count} hop_count FROM {joined} ORDER BY {order}"
        )
        *values, rows, counts = self._fetch(sql, arrays, len(keys)).frame.get_columns()
        by_key = pl.DataFrame({"key": rows - 1, "len": counts.cast(pl.UInt32)}).with_row_index("first")
        return _aligned(by_key, Batch.from_columns(search.layout, values), len(keys))

    def apply(self, change: Change, rows: Batch) -> None:
        if isinstance(change, Insert) and all(map(self._can_copy, change.assignments)):
            frames = (pl.DataFrame(self._written(change.parameters, piece)) for piece in pieces_of(rows))
            copy_in(self.session, self.name, change.columns, frames)
            return
        source, test, arrays = self._bind(change.parameters, change.conditions, rows)
        values = [self._value(number, assignment, {}) for number, assignment in enumerate(change.assignments)]
        if isinstance(change, Insert):
            sql = f"INSERT INTO {self.name} ({', '.join(change.columns)}) SELECT {', '.join(values)} FROM {source}"
        elif isinstance(change, Update):
            settings = ", ".join(map(" = ".join, zip(change.columns, values, strict=True)))
            sql = f"UPDATE {self.name} SET {settings} FROM {source} WHERE {test}"
        else:
            sql = f"DELETE FROM {self.name} USING {source} WHERE {test}"
        # The log shows the first, and an error the second.
        with self.session.running(sql), self.session.running(change.statement.sql) as connection:
            connection.raw.execute(sql, arrays, prepare=False)

    def _can_copy(self, assignment: Parameter) -> bool:
        column, kind = self._column(assignment), self._sent_as(assignment)
        # COPY reads '1' as a year for an `interval year`, where a parameter is a second.
        is_read_otherwise = column.type.startswith("interval") and column.modifier >= 0
        return not column.always_generated and not is_read_otherwise and (not kind or column.type in _COPIED_INTO[kind])

    def _bind(
        self, parameters: Sequence[Parameter], conditions: Sequence[Condition], rows: Batch
    ) -> tuple[str, str, list[str]]:
        """The rows as a source named in FROM, the conditions on it, and the arrays that it is made of."""
        columns = self._written(parameters, rows)
        kinds = (self._sent_as(parameter) or "text" for parameter in parameters)
        # Told how many rows come, the server reads the whole table for each batch. A subquery hides that.
        array = "(SELECT ${}::{}[])" if self._has_unique_index_on(conditions) else "${}::{}[]"
        arrays = ", ".join(array.format(number, kind) for number, kind in enumerate(kinds, 1))
        names = "".join(f"hop_{number}, " for number in range(len(parameters)))
        number = len(parameters) - sum(len(condition.fields) for condition in conditions)
        tests = []
        for condition in conditions:
            numbers = range(number, number + len(condition.fields))
            other_types = _MATCHED_WITH if "LIKE" in condition.operator else _COMPARED_WITH
            values = [self._value(n, parameters[n], other_types) for n in numbers]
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
        return unique_keys(self.session, self.name)

    def _value(self, number: int, parameter: Parameter, other_types: Mapping[str, str]) -> str:
        """Where a single value would have no type, with the one that the server would take it for."""
        kind = self._column(parameter).type
        return f"hop_{number}" + ("" if sent_as(parameter.field, self._dialect) else f"::{other_types.get(kind, kind)}")

    def _written(self, parameters: Sequence[Parameter], rows: Batch) -> list[pl.Series]:
        return [
            written(rows.carried(n), parameter.field, self._dialect, self._column(parameter).type).alias(str(n))
            for n, parameter in enumerate(parameters)
        ]

    def _fetch(self, sql: str, arrays: list[str], keys: int) -> Batch:
        batches: list[Batch] = []
        with (
            self.session.running(sql) as connection,
            closing(connection.read(Statement(self.session, sql), arrays)) as results,
        ):
            for batch in results:
                batches.append(batch)
                FoundTooMuch.check(keys, sum(map(len, batches)), sum(each.size for each in batches))
        return Batch.concat(batches)

    def _sent_as(self, parameter: Parameter) -> str:
        return sent_as(parameter.field, self._dialect, self._column(parameter).type)

    def _column(self, parameter: Parameter) -> ColumnFacts:
        return self._columns[self._stored_name(parameter.column)]

    def _stored_name(self, column: str) -> str:
        quoted = self._dialect.quote(column)
        return quoted[1:-1].replace('""', '"') if quoted.startswith('"') else quoted.encode().lower().decode()


def _aligned(by_key: pl.DataFrame, matches: Batch, keys: int) -> Found:
    """`by_key` has the position of each key that found something, that of its first match, and how many it has."""
    aligned = pl.select(key=pl.int_range(keys)).join(by_key, on="key", how="left", maintain_order="left")
    return Found(matches.take(aligned["first"]), aligned["len"].fill_null(0))
