"""Statements and results on Oracle."""

import json
import re
from array import array
from collections.abc import Sequence
from datetime import datetime, timedelta
from decimal import Decimal
from typing import Any, Self
from weakref import WeakKeyDictionary

import simplejson

from engine.connectors.databases.columns import Column, decimal_field, layout_of, native_column
from engine.connectors.databases.connection import Connection
from engine.connectors.databases.dialect import Dialect
from engine.connectors.databases.sql_text import first_word
from engine.connectors.databases.statements import Statement
from engine.errors import HopError
from engine.values.field import Field, Layout
from engine.values.moments import zone
from engine.values.types import HopType, Value

_TYPES = {
    "BINARY_DOUBLE": HopType.NUMBER,
    "BINARY_FLOAT": HopType.NUMBER,
    "BOOLEAN": HopType.BOOLEAN,
    "BLOB": HopType.BINARY,
    "LONG_RAW": HopType.BINARY,
}
_ZONED = ("TIMESTAMP_TZ", "TIMESTAMP_LTZ")
_ZONED_TEXT = "TO_CHAR({}, 'YYYY-MM-DD HH24:MI:SS.FF9 TZR')"
_UNKNOWN_REGION = "ORA-01882"
_LONGEST_RESULT = 32767


class OracleConnection(Connection):
    def __init__(self, dialect: Dialect, raw: Any) -> None:
        super().__init__(dialect, raw)
        self._driver = dialect.driver()
        # For each query, the names of the columns that it was made to give as text.
        self._zoned: WeakKeyDictionary[Statement, set[str]] = WeakKeyDictionary()

    @classmethod
    def opened(cls, dialect: Dialect, raw: Any) -> Self:
        connection = cls(dialect, raw)
        raw.autocommit = True
        raw.inputtypehandler, raw.outputtypehandler = connection._bind_exactly, connection._fetch_exactly
        try:
            connection._set_time_zone()
        except connection.error:
            raw.close()
            raise
        return connection

    def cancel(self) -> None:
        self.raw.cancel()

    def is_fatal(self, error: Exception) -> bool:
        return not self.raw.is_healthy()

    def begin(self) -> None:
        self.raw.autocommit, self.in_transaction = False, True

    def mark(self, number: int, field: Field) -> str:
        return f":{number}"

    def limited(self, sql: str, rows: int) -> str:
        return f"SELECT * FROM ({sql}) WHERE ROWNUM <= {rows}"

    def insert_for_key(self, statement: Statement, values: Sequence[Any], key: str) -> Any:
        if not key:
            raise HopError("Oracle returns a generated key only for a named column")
        with self.cursor() as cursor:
            made = cursor.var(int)
            cursor.execute(f"{statement.driver_sql} RETURNING {key} INTO :{len(values) + 1}", [*values, made])
            return made.getvalue()[0]

    def function_result(self, call: Statement, values: Sequence[Value], kind: HopType) -> tuple[Value, Field]:
        """`call` is the function's name and its arguments."""
        driver = self._driver
        # A number is taken whole, so that it is rounded as one from any other database.
        kind, wanted = {
            **dict.fromkeys((HopType.INTEGER, HopType.NUMBER, HopType.BIG_NUMBER), (HopType.BIG_NUMBER, Decimal)),
            **dict.fromkeys((HopType.DATE, HopType.TIMESTAMP), (kind, driver.DB_TYPE_TIMESTAMP)),
            HopType.BINARY: (kind, bytes),
        }.get(kind, (HopType.STRING, str))
        with self.cursor() as cursor:
            result = cursor.var(wanted, _LONGEST_RESULT)
            cursor.execute(f"BEGIN :result := {call.driver_sql}; END;", [result, *call.bind(values)])
        column = native_column(Field("result", kind))
        return column.read(result.getvalue()), column.field

    def before_query(self, statement: Statement) -> None:
        """The driver drops a timestamp's zone, and fails on a named one. So the server is asked for its text."""
        if statement in self._zoned or first_word(statement.sql) not in ("SELECT", "WITH"):
            return
        try:
            described = self._parse(statement.driver_sql)
        except self.error:
            # It may need its parameters' types. If it is wrong, running it will tell.
            described = ()
        zoned = {column.name for column in described if _kind(column) in _ZONED}
        if zoned:
            statement.driver_sql = self._with_zones_as_text(statement.driver_sql, described, zoned)
        self._zoned[statement] = zoned

    def columns(self, cursor: Any, statement: Statement, first_rows: Sequence[Sequence[Any]]) -> list[Column]:
        zoned = self._zoned.get(statement, ())
        return [
            Column(Field(described.name), _zoned_text) if described.name in zoned else self._column(described)
            for described in cursor.description
        ]

    def fields_without_rows(self, statement: Statement) -> Layout | None:
        self.before_query(statement)
        with self.cursor() as cursor:
            cursor.parse(statement.driver_sql)
            return layout_of(self.columns(cursor, statement, []))

    def _parse(self, query: str) -> Sequence[Any]:
        with self.cursor() as cursor:
            cursor.parse(query)
            return cursor.description or ()

    def _with_zones_as_text(self, query: str, described: Sequence[Any], zoned: set[str]) -> str:
        names = [(self.dialect.quote_exactly(column.name), column.name in zoned) for column in described]
        listed = ", ".join(f"{_ZONED_TEXT.format(name)} {name}" if is_zoned else name for name, is_zoned in names)
        outer = f"SELECT {listed} FROM ({query}\n)"
        try:
            self._parse(outer)
        except self.error as error:
            raise HopError(
                f"Column '{min(zoned)}' has a time zone, which is read only from a query that can stand in brackets "
                f"({error}). Give each column a name of its own, or write {_ZONED_TEXT.format('column')}"
            ) from None
        return outer

    def _column(self, described: Any) -> Column:
        name, kind = described.name, _kind(described)
        if kind == "JSON":
            column = native_column(Field(name, HopType.JSON))
            return Column(column.field, lambda document: column.reader(_json_text(document)))
        if kind == "NUMBER":
            digits, scale = described.precision or 0, described.scale or 0
            field = decimal_field(name, digits if scale >= 0 else 0, scale)
            if (digits, scale) == (38, 0) and not self.dialect.settings.is_on("STRICT_NUMBER_38_INTERPRETATION"):
                field = field.but(type=HopType.INTEGER)
            return native_column(field)
        if kind in ("DATE", "TIMESTAMP"):
            # JDBC calls Oracle's DATE a timestamp, since it has a time of day.
            return native_column(Field(name, self.dialect.timestamp_type))
        if kind in _TYPES:
            return native_column(Field(name, _TYPES[kind]))
        return Column(Field(name, length=described.display_size if "CHAR" in kind else -1), self._text)

    def _text(self, value: Any) -> str:
        """Raises for an object, a collection, a cursor, a file, or a timestamp that has lost its zone."""
        match value:
            case str():
                return value
            case bytes():
                return value.hex().upper()
            case array():
                return json.dumps(value.tolist(), separators=(",", ":"))
            case timedelta():
                return _interval_text(value)
            case self._driver.IntervalYM(years, months):
                return f"{'-' * (years < 0 or months < 0)}{abs(years)}-{abs(months)}"
        raise ValueError

    def _set_time_zone(self) -> None:
        """As with JDBC, the server takes our time zone for its own. The driver tells it just today's offset."""
        rules = zone().rules
        offset = f"{datetime.now(rules):%z}"
        offset = f"{offset[:3]}:{offset[3:5]}"
        try:
            self.command(f"ALTER SESSION SET TIME_ZONE = {self.dialect.literal(getattr(rules, 'key', offset))}")
        except self.error as error:
            if _UNKNOWN_REGION not in str(error):
                raise
            self.command(f"ALTER SESSION SET TIME_ZONE = '{offset}'")

    def _bind_exactly(self, cursor: Any, value: Any, count: int) -> Any:
        """The driver would send a DATE, which drops the fraction of a second."""
        return cursor.var(self._driver.DB_TYPE_TIMESTAMP, arraysize=count) if isinstance(value, datetime) else None

    def _fetch_exactly(self, cursor: Any, column: Any) -> Any:
        """Numbers without rounding, large objects as their content, and text as it is even if it is JSON."""
        driver = self._driver
        if column.is_json and "CHAR" in _kind(column):
            return cursor.var(column.type_code, column.internal_size, arraysize=cursor.arraysize)
        wanted = {
            driver.DB_TYPE_NUMBER: Decimal,
            driver.DB_TYPE_CLOB: driver.DB_TYPE_LONG,
            driver.DB_TYPE_NCLOB: driver.DB_TYPE_LONG_NVARCHAR,
            driver.DB_TYPE_BLOB: driver.DB_TYPE_LONG_RAW,
        }.get(column.type_code)
        return cursor.var(wanted, arraysize=cursor.arraysize) if wanted else None


def _kind(described: Any) -> str:
    return described.type_code.name.removeprefix("DB_TYPE_")


def _zoned_text(text: str) -> str:
    """Without the fraction's last zeros, as JDBC writes it."""
    return re.sub(r"(\.\d+?)0* ", r"\1 ", text, count=1)


def _interval_text(interval: timedelta) -> str:
    """As an interval's literal: `-1 2:3:4.05`."""
    size = abs(interval)
    minutes, seconds = divmod(size.seconds, 60)
    fraction = f"{size.microseconds:06}".rstrip("0") or "0"
    return f"{'-' * (interval != size)}{size.days} {minutes // 60}:{minutes % 60}:{seconds}.{fraction}"


def _json_text(document: Any) -> str:
    return simplejson.dumps(document, ensure_ascii=False, separators=(",", ":"), encoding=None, default=_json_scalar)


def _json_scalar(value: Any) -> Any:
    """Oracle's JSON also holds these."""
    match value:
        case datetime():
            return value.isoformat()
        case timedelta():
            return _interval_text(value)
        case bytes():
            return value.hex().upper()
        case array():
            return value.tolist()
    raise ValueError
