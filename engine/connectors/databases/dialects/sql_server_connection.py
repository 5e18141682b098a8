"""Statements and results on SQL Server."""

import re
from collections.abc import Sequence
from datetime import date, datetime, time
from decimal import Decimal
from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple
from uuid import UUID
from weakref import WeakKeyDictionary

import pymssql

from engine.connectors.databases.columns import Column, decimal_field, integer_field, native_column
from engine.connectors.databases.connection import Connection
from engine.connectors.databases.dialects.freetds import COUNT_COLUMN, TdsConnection
from engine.connectors.databases.dialects.sql_server_calls import Calls, parameter_name
from engine.connectors.databases.sql_text import first_word
from engine.connectors.databases.statements import Statement
from engine.values.batch import Batch
from engine.values.field import Field, Layout
from engine.values.sizes import batched
from engine.values.types import HopType, Value

if TYPE_CHECKING:
    from engine.connectors.databases.dialects.sql_server import SqlServer

_STATEMENTS_IN_A_REQUEST = 1000
_LEFT_OPEN = " (the SQL left its own transaction open, so no error hop can go on: roll it back in a CATCH block)"
_INTEGER_SIZES = {"tinyint": 1, "smallint": 2, "int": 4, "bigint": 8}
_TYPES = {
    "bit": HopType.BOOLEAN,
    "float": HopType.NUMBER,
    "real": HopType.NUMBER,
    "date": HopType.DATE,
    "time": HopType.DATE,
    "binary": HopType.BINARY,
    "varbinary": HopType.BINARY,
    "image": HopType.BINARY,
    "timestamp": HopType.BINARY,
    "uniqueidentifier": HopType.UUID,
}
# For a statement that the server cannot describe, such as one that fills a temporary table first.
_TYPES_OF_VALUES = {
    bool: "bit",
    int: "bigint",
    float: "float",
    Decimal: "decimal",
    bytes: "binary",
    datetime: "datetime",
    date: "date",
    time: "time",
    UUID: "uniqueidentifier",
}
_DESCRIBE = (
    "SELECT name, system_type_name, precision, scale FROM sys.dm_exec_describe_first_result_set({}, 0) "
    "ORDER BY column_ordinal"
)


class _Described(NamedTuple):
    name: str | None
    # Such as `varchar(20)`. None if the server cannot tell.
    declared: str | None
    digits: int = 0
    scale: int = 0


class SqlServerConnection(Connection):
    dialect: "SqlServer"
    begin_sql = "BEGIN TRANSACTION"

    def __init__(self, dialect: "SqlServer", raw: TdsConnection) -> None:
        super().__init__(dialect, raw)
        self._calls: WeakKeyDictionary[Statement, Calls] = WeakKeyDictionary()
        self._described: list[_Described] = []

    def cursor(self) -> Any:
        return self.raw.cursor()

    def cancel(self) -> None:
        self.raw.cancel()

    def is_fatal(self, error: Exception) -> bool:
        """Some errors roll the whole transaction back. Others leave a procedure's open, which nobody would commit."""
        return self._transaction_depth() != self.in_transaction

    def explain(self, error: Exception) -> str:
        is_left_open = (self._transaction_depth() or 0) > self.in_transaction
        return str(error) + _LEFT_OPEN * is_left_open

    def mark(self, number: int, field: Field) -> str:
        return f" {parameter_name(number)} "

    def send(self, cursor: Any, statement: Statement, values: Sequence[Any]) -> None:
        if not values:
            cursor.execute(statement.driver_sql)
            return
        call = self._calls_of(statement).text(values)
        # The driver forgets the count of a statement once the call around it has ended.
        is_counted = first_word(statement.sql) in ("INSERT", "UPDATE", "DELETE", "MERGE")
        cursor.execute(f"{call}; SELECT @@ROWCOUNT AS {COUNT_COLUMN}" if is_counted else call)

    def changed_rows(self, cursor: Any, statement: Statement) -> int:
        self.drain(cursor)
        return super().changed_rows(cursor, statement)

    def drain(self, cursor: Any) -> None:
        while cursor.nextset():
            pass

    def insert_all(self, statement: Statement, rows: Batch) -> None:
        """Each row keeps a statement of its own, as triggers may expect."""
        with self.cursor() as cursor:
            for calls in batched(map(self._calls_of(statement).text, statement.bind_all(rows)), len):
                for start in range(0, len(calls), _STATEMENTS_IN_A_REQUEST):
                    cursor.execute(";\n".join(calls[start : start + _STATEMENTS_IN_A_REQUEST]))
                    self.drain(cursor)

    def insert_for_key(self, statement: Statement, values: Sequence[Any], key: str) -> Any:
        calls = self._new_calls(f"{statement.driver_sql}; SELECT SCOPE_IDENTITY()", statement.fields)
        with self.cursor() as cursor:
            cursor.execute(calls.text(values))
            # A trigger's results come first.
            last = cursor.fetchall()
            while cursor.nextset():
                last = cursor.fetchall()
        return last[0][0]

    def limited(self, sql: str, rows: int) -> str:
        return sql.replace("SELECT", f"SELECT TOP {rows}", 1)

    def before_query(self, statement: Statement) -> None:
        # Only one result can be open at a time, so the types are asked for first.
        with self.cursor() as cursor:
            cursor.execute(_DESCRIBE.format(self._calls_of(statement).describing_arguments()))
            self._described = [_Described(*row) for row in cursor.fetchall()]
            self.drain(cursor)

    def describe(self, statement: Statement, sample: Sequence[Value]) -> None:
        if not self.fields_without_rows(statement):
            super().describe(statement, sample)

    def fields_without_rows(self, statement: Statement) -> Layout | None:
        self.before_query(statement)
        if not self._described or not all(each.declared for each in self._described):
            return None
        statement.columns = self._columns(self._described)
        return statement.layout

    def columns(self, cursor: Any, statement: Statement, first_rows: Sequence[Sequence[Any]]) -> list[Column]:
        header = cursor.description
        told = self._described if len(self._described) == len(header) else [_Described(None, None)] * len(header)
        return self._columns(
            [
                each._replace(name=name) if each.declared else _by_values(name, code, [row[n] for row in first_rows])
                for n, ((name, code, *_), each) in enumerate(zip(header, told, strict=True))
            ]
        )

    def _columns(self, described: Sequence[_Described]) -> list[Column]:
        return [self._column(each.name or f"Field{number}", each) for number, each in enumerate(described, 2)]

    def _column(self, name: str, described: _Described) -> Column:
        kind, _, size = (described.declared or "").rstrip(")").partition("(")
        if kind in _INTEGER_SIZES:
            return native_column(integer_field(name, _INTEGER_SIZES[kind]))
        if kind in ("decimal", "numeric", "money", "smallmoney"):
            return native_column(decimal_field(name, described.digits, described.scale))
        if kind == "datetimeoffset":
            return Column(Field(name), partial(_offset_text, described.scale))
        if "datetime" in kind:
            return native_column(Field(name, self.dialect.timestamp_type))
        if kind in _TYPES:
            return native_column(Field(name, _TYPES[kind]))
        return Column(Field(name, length=int(size) if size.isdigit() else -1), _text)

    def _transaction_depth(self) -> int | None:
        """None if the connection is lost."""
        try:
            with self.cursor() as cursor:
                cursor.execute("SELECT @@TRANCOUNT")
                rows = cursor.fetchall()
                self.drain(cursor)
        except self.error:
            return None
        return rows[0][0] if rows else None

    def _calls_of(self, statement: Statement) -> Calls:
        if statement not in self._calls:
            self._calls[statement] = self._new_calls(statement.driver_sql, statement.fields)
        return self._calls[statement]

    def _new_calls(self, sql: str, fields: Sequence[Field]) -> Calls:
        dialect = self.dialect
        return Calls(
            sql,
            fields,
            compares_as_datetime=dialect.is_jtds or dialect.option("datetimeParameterType") == "datetime",
            prefers_varchar=not dialect.is_set("sendStringParametersAsUnicode", "true"),
        )


def _by_values(name: str, code: int, values: Sequence[Any]) -> _Described:
    """Where all are null, the driver's rough code picks a type that holds any later value."""
    value = next((value for value in values if value is not None), None)
    if isinstance(value, datetime) and value.tzinfo:
        return _Described(name, "datetimeoffset", scale=7)
    if value is not None:
        return _Described(name, _TYPES_OF_VALUES.get(type(value), "text"))
    if code in (pymssql.NUMBER, pymssql.DECIMAL):
        return _Described(name, "decimal")
    return _Described(name, "datetime" if code == pymssql.DATETIME else "text")


def _text(value: Any) -> str:
    """A sql_variant, or a column that nothing described, may hold any type."""
    if isinstance(value, bytes):
        return value.hex().upper()
    return str(int(value) if isinstance(value, bool) else value)


def _offset_text(scale: int, moment: datetime) -> str:
    """As Microsoft's JDBC driver writes it: `2024-01-02 03:04:05.670 -05:30`."""
    whole, fraction, offset = re.split(r"\.(\d+)", moment.isoformat(" ", "microseconds"))
    return f"{whole}{'.' * bool(scale)}{fraction.ljust(scale, '0')[:scale]} {offset}"
