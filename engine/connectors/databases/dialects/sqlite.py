"""SQLite, whose columns hold values of any type, whatever they were declared as."""

import re
from collections.abc import Sequence
from datetime import UTC, datetime
from decimal import Decimal
from functools import partial
from typing import Any
from urllib.parse import quote, urlencode

from engine.connectors.databases import known_options
from engine.connectors.databases.columns import Column, decimal_field, integer_field, native_column
from engine.connectors.databases.connection import Binder, Connection, is_day
from engine.connectors.databases.dialect import CLOB_LENGTH, NAME_BEYOND_ASCII, Dialect
from engine.connectors.databases.jdbc_urls import file_address
from engine.connectors.databases.settings import Address
from engine.connectors.databases.sql_text import QUOTED_NAME, STANDARD_LITERAL, SqlText, first_word
from engine.connectors.databases.statements import Statement
from engine.definitions.options import is_yes
from engine.errors import RowError, UnsupportedError
from engine.values.calendar import DAY_MS
from engine.values.field import Field, Layout
from engine.values.moments import NANOS_PER_MS, from_datetime, to_datetime
from engine.values.types import HopType

_BUSY_S = 30
_JULIAN_DAY_OF_1970 = 2_440_587.5
# The bits of the option `open_mode`.
_WRITES, _CREATES = 2, 4
_USER_OBJECTS = "SELECT '', name FROM sqlite_master WHERE name NOT LIKE 'sqlite\\_%' ESCAPE '\\' AND type = "


class SQLite(Dialect):
    driver_module = "sqlite3"
    can_be_read_only = True
    sqlglot_name = "sqlite"
    text = SqlText([STANDARD_LITERAL], [QUOTED_NAME, r"`[^`]*`", r"\[[^\]]*\]"])
    plain_name = f"{NAME_BEYOND_ASCII}|`[^`]+`"
    known_options = known_options.SQLITE
    truncate_sql = "DELETE FROM {}"
    # Only reading the file shows whether it is a database.
    version_sql = "SELECT 'SQLite ' || sqlite_version(), count(*) FROM sqlite_master"
    unknown_generated_key = 1
    catalog_sql = {"TABLE": f"{_USER_OBJECTS}'table'", "VIEW": f"{_USER_OBJECTS}'view'"}
    primary_key_sql = "SELECT name FROM (SELECT ?), pragma_table_info(?) WHERE pk > 0 ORDER BY pk"
    other_types = {
        HopType.DATE: "DATETIME",
        HopType.TIMESTAMP: "DATETIME",
        HopType.BOOLEAN: "CHAR(1)",
        HopType.BINARY: "BLOB",
    }

    def read_url(self, url: str) -> Address:
        return file_address(url)

    @property
    def is_read_only(self) -> bool:
        return self._mode == "ro"

    @property
    def _mode(self) -> str:
        given = self.options.get("open_mode", "").strip()
        bits = int(given) if given.isdecimal() else _WRITES | _CREATES
        is_guarded = any(_is_true(self.options.get(name, "")) for name in ("query_only", "immutable"))
        if super().is_read_only or is_guarded or not bits & _WRITES:
            return "ro"
        return self.options.get("mode", "rwc" if bits & _CREATES else "rw").lower()

    def option_objection(self, name: str, value: str) -> str | None:
        if name == "open_mode" and not value.strip().isdecimal():
            return "the JDBC option 'open_mode' should be a number, such as 1 for read-only"
        return super().option_objection(name, value)

    @property
    def file(self) -> str | None:
        name = self.address.database
        return None if name in ("", ":memory:") else self.local_file(name)

    @property
    def default_schema(self) -> str:
        return "main"

    def keep_to_reading(self) -> None:
        pragmas = known_options.SQLITE_PRAGMAS.split()
        self.options = {name: value for name, value in self.options.items() if name not in pragmas} | {"mode": "ro"}

    def connect(self) -> Connection:
        path = self.file or ":memory:"
        given = {key: self.options[key] for key in known_options.SQLITE_URI_PARAMETERS.split() if key in self.options}
        uri = f"file:{quote(path)}?{urlencode({'mode': self._mode, **given})}"
        raw = self.driver().connect(uri, uri=True, timeout=_BUSY_S, isolation_level=None, check_same_thread=False)
        for pragma in known_options.SQLITE_PRAGMAS.split():
            if pragma in self.options:
                raw.execute(f"PRAGMA {pragma} = {self.literal(self.options[pragma])}")
        return SQLiteConnection(self, raw)

    def split(self, script: str, *, single: bool) -> list[str]:
        """The driver takes one statement at a time, and knows where a trigger ends."""
        statements: list[str] = []
        for part in self.text.statements(script):
            if statements and not self.driver().complete_statement(f"{statements[-1]};"):
                statements[-1] += f"; {part}"
            else:
                statements.append(part)
        return statements

    def next_value_sql(self, sequence: str) -> str:
        raise UnsupportedError("SQLite has no sequences")

    def number_type(self, field: Field) -> str:
        return "INTEGER" if field.precision == 0 and 0 <= field.length <= 18 else "NUMERIC"

    def text_type(self, length: int) -> str:
        return "BLOB" if length >= CLOB_LENGTH else "TEXT"


class SQLiteConnection(Connection):
    # A reader that turns into a writer gives up at once, where this waits its turn.
    begin_sql = "BEGIN IMMEDIATE"

    def cancel(self) -> None:
        self.raw.interrupt()

    def is_fatal(self, error: Exception) -> bool:
        return self.in_transaction and not self.raw.in_transaction

    def binder(self, field: Field) -> Binder:
        bind = super().binder(field)
        if field.keeps_digits:
            return lambda number: str(bound) if isinstance(bound := bind(number), Decimal) else bound
        return str if field.type is HopType.BIG_NUMBER else bind

    def column_binder(self, table: str, column: str, field: Field) -> Binder:
        bind = self.binder(field)
        if field.type is not HopType.BIG_NUMBER and not field.keeps_digits:
            return bind
        with self.lock:
            declared = "".join(self._declared_types(f"SELECT {column} FROM {table}")).upper()
        if not re.search("DEC|NUM|INT", declared):
            return bind
        scale = re.search(r",\s*(\d+)", declared)
        places = int(scale[1]) if scale else max(field.precision, 0)
        return lambda number: _unless_rounded(bind(number), places, column)

    def moment_binder(self, field: Field) -> Binder:
        return partial(_moment_text, field)

    def before_query(self, statement: Statement) -> None:
        self._declared = self._declared_types(statement.sql)

    def columns(self, cursor: Any, statement: Statement, first_rows: Sequence[Sequence[Any]]) -> list[Column]:
        names = [column[0] for column in cursor.description]
        declared = self._declared or [""] * len(names)
        columns = []
        for position, name in enumerate(names):
            field = self._field(name, declared[position].upper(), {type(row[position]) for row in first_rows})
            if field.type.is_temporal:
                columns.append(Column(field, partial(_read_moment, field.type)))
            else:
                columns.append(Column(field, _read_truth) if field.type is HopType.BOOLEAN else native_column(field))
        return columns

    def fields_without_rows(self, statement: Statement) -> Layout | None:
        """A column that only its values give a type has none."""
        sql = statement.sql
        takes_a_limit = first_word(sql) in ("SELECT", "WITH") and not re.search(r"\b(limit|values)\b", sql, re.I)
        empty = f"{sql} LIMIT 0" if takes_a_limit else f"SELECT * FROM ({sql}) LIMIT 0"
        header = self.raw.execute(self.driver_sql(empty, statement.fields), [None] * len(statement.fields)).description
        fields = []
        for (name, *_), declared in zip(header, self._declared_types(sql) or [""] * len(header), strict=True):
            # A query in brackets numbers its namesakes.
            name = name if takes_a_limit else re.sub(r":\d+$", "", name)
            with_whole_numbers, with_fractions = (self._field(name, declared.upper(), {held}) for held in (int, float))
            field = with_fractions if with_fractions == with_whole_numbers else Field(name, HopType.NONE)
            fields.append(field.but(comments=name))
        return Layout(fields)

    def _declared_types(self, sql: str) -> list[str]:
        """Python's driver does not tell them, but a view of the query does."""
        if first_word(sql) not in ("SELECT", "WITH"):
            return []
        try:
            self.raw.execute(f"CREATE TEMP VIEW hop_control AS {'NULL'.join(self.dialect.text.around_marks(sql))}")
        except self.error:
            return []
        try:
            return [column[2] for column in self.raw.execute("PRAGMA temp.table_info(hop_control)")]
        finally:
            self.raw.execute("DROP VIEW temp.hop_control")

    def _field(self, name: str, declared: str, held: set[type]) -> Field:
        word, *sizes = re.findall(r"^[^(]*|\d+", declared)
        word = word.strip()
        if "INT" in word:
            return integer_field(name, {"TINYINT": 1, "SMALLINT": 2, "BIGINT": 8}.get(word, 4))
        if re.search("CHAR|CLOB|TEXT", word):
            return Field(name)
        if re.search("REAL|FLOA|DOUB", word):
            return Field(name, HopType.NUMBER)
        named = {"BOOLEAN": HopType.BOOLEAN, "DATE": HopType.DATE, "DATETIME": HopType.DATE}
        if kind := (named | {"TIMESTAMP": self.dialect.timestamp_type}).get(word):
            return Field(name, kind)
        if held & {str, bytes}:
            return Field(name)
        if word in ("DECIMAL", "NUMERIC") and len(sizes) == 2 and sizes[1] != "0":
            # SQLite itself keeps only a double.
            return decimal_field(name, int(sizes[0]), int(sizes[1])).but(is_long=False)
        if int in held and float not in held:
            return integer_field(name, 4)
        return Field(name, HopType.NUMBER if float in held or word in ("DECIMAL", "NUMERIC") else HopType.STRING)


def _unless_rounded(bound: str | float, places: int, column: str) -> str | float:
    """A column for numbers turns text into a whole number of 64 bits or else a double, whatever size it declares."""
    if isinstance(bound, float) or (bound.lstrip("-").isdigit() and -(2**63) <= int(bound) < 2**63):
        return bound
    kept = Decimal(repr(float(bound)))
    if kept.is_infinite() or 2 * abs(Decimal(bound) - kept) >= Decimal(1).scaleb(-places):
        raise RowError(f"SQLite would keep {bound} as {kept:f} in the column {column}. Make it a TEXT column")
    return bound


def _moment_text(field: Field, moment: int) -> str:
    wall = to_datetime(moment, field.type)
    if is_day(field):
        return wall.date().isoformat()
    nanos = moment % 10**9 if field.type is HopType.TIMESTAMP else wall.microsecond * 1000
    return f"{wall.isoformat(' ', 'seconds')}." + f"{nanos:09}".rstrip("0").ljust(3, "0")


def _read_moment(kind: HopType, stored: Any) -> int:
    if isinstance(stored, str):
        text = stored.strip()
        return from_datetime(datetime.fromisoformat(f"2000-01-01 {text}" if text[2:3] == ":" else text), kind)
    if isinstance(stored, float):
        wall = datetime.fromtimestamp(round((stored - _JULIAN_DAY_OF_1970) * DAY_MS) / 1000, UTC)
        return from_datetime(wall.replace(tzinfo=None), kind)
    return int(stored) * (NANOS_PER_MS if kind is HopType.TIMESTAMP else 1)


def _is_true(option: str) -> bool:
    return option.lower() in ("1", "on", "true", "yes")


def _read_truth(stored: Any) -> bool:
    return is_yes(stored) if isinstance(stored, str) else bool(stored)
