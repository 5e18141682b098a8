"""MySQL and MariaDB, through PyMySQL."""

import math
import ssl
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from datetime import date, datetime
from functools import partial
from typing import Any

from engine.databases.columns import Column, decimal_field, floating_field, integer_field, native_column
from engine.databases.connection import Binder, Connection
from engine.databases.dialect import Dialect
from engine.databases.dialects import reserved_words
from engine.databases.sql_text import BACKSLASH_LITERAL, BLOCK_COMMENT, SqlText, first_word
from engine.databases.statements import Statement
from engine.errors import RowError, UnsupportedError
from engine.values.field import Field
from engine.values.moments import from_datetime, to_datetime
from engine.values.types import HopType

_BINARY_CHARSET = 63
_UNSIGNED_FLAG = 32
_DEADLOCK = 1213
_INTEGER_SIZES = {"TINY": 1, "SHORT": 2, "INT24": 4, "LONG": 4, "LONGLONG": 8, "YEAR": 2}
_NO_SCALE = 31
_TYPES = {"TIME": HopType.DATE, "JSON": HopType.STRING, "NULL": HopType.STRING}
_OTHER_TYPES = ("DATE", "BIT", "TIMESTAMP", "DATETIME", "NEWDECIMAL", "DECIMAL", "FLOAT", "DOUBLE")
_SSL_MODES = {"disable": "disabled", "trust": "required", "verify-ca": "verify_ca", "verify-full": "verify_identity"}
_IN_THIS_DATABASE = " AND table_schema = coalesce(database(), table_schema)"

# Two dashes start a comment only before a space, so `5--1` is a subtraction.
_COMMENTS = (r"(?:#|--(?!\S))[^\r\n]*", BLOCK_COMMENT)
# Java writes larger numbers with an exponent.
_PLAIN_NUMBERS_BELOW = 1e7


class MySQL(Dialect):
    driver_module = "pymysql"
    extra = "mysql"
    text = SqlText([BACKSLASH_LITERAL, BACKSLASH_LITERAL.replace("'", '"')], [r"`[^`]*`"], _COMMENTS)
    quote_sign = "`"
    reserved_words = reserved_words.MYSQL
    refused_options = ("socketFactory", "trustCertificateKeyStoreUrl", "clientCertificateKeyStoreUrl", "trustStore")
    version_sql = "SELECT IF(version() LIKE '%MariaDB%', version(), CONCAT('MySQL ', version()))"
    unknown_generated_key = 1
    catalog_sql = {
        "CATALOG": "SELECT '', schema_name FROM information_schema.schemata",
        "TABLE": Dialect.catalog_sql["TABLE"] + _IN_THIS_DATABASE,
        "VIEW": Dialect.catalog_sql["VIEW"] + _IN_THIS_DATABASE,
        "PROCEDURE": Dialect.catalog_sql["PROCEDURE"] + " WHERE routine_schema = database()",
    }
    other_types = {
        HopType.DATE: "DATETIME",
        HopType.TIMESTAMP: "DATETIME",
        HopType.BOOLEAN: "BOOLEAN",
        HopType.BINARY: "LONGBLOB",
        HopType.JSON: "JSON",
    }

    @property
    def follows_connector_j(self) -> bool:
        """Whether Hop would use MySQL's JDBC driver, and not MariaDB's."""
        return self.settings.type.upper() != "MARIADB" and not self.settings.url.startswith("jdbc:mariadb")

    @property
    def stored_zone(self) -> str:
        """The time zone in which that driver takes timestamps to be stored. Blank is ours."""
        name = self.options.get("connectiontimezone") or self.options.get("servertimezone", "")
        return name if self.follows_connector_j and self.is_set("preserveInstants", "true") and name != "LOCAL" else ""

    def driver(self) -> Any:
        if self.stored_zone == "SERVER":
            raise UnsupportedError("the time zone SERVER is not supported: name the zone")
        return super().driver()

    def connect(self) -> Connection:
        return MySQLConnection(self, self.open_driver())

    def open_driver(self) -> Any:
        driver = self.driver()
        flags = driver.constants.CLIENT
        several = self.is_set("allowMultiQueries")
        return driver.connect(
            host=self.address.host.partition(",")[0] or "localhost",
            port=int(self.address.port.partition(",")[0] or 3306),
            user=self.user,
            password=self.password.encode(),
            database=self.address.database or None,
            autocommit=True,
            conv=self._conversions(),
            client_flag=flags.FOUND_ROWS | (flags.MULTI_STATEMENTS if several else 0),
            cursorclass=driver.cursors.SSCursor,
            connect_timeout=max(int(self.options.get("connecttimeout", 0)) // 1000, 0) or 30,
            local_infile=self.is_set("allowLoadLocalInfile") or self.is_set("allowLocalInfile"),
            init_command=self._session_sql(),
            **self._tls(),
        )

    def without_rows(self, query: str) -> str:
        # MariaDB takes no WITH in brackets.
        return query if first_word(query) == "WITH" else f"({query}) LIMIT 0"

    def is_system_table(self, name: str) -> bool:
        return name.startswith("sys") or name == "dtproperties"

    def escape(self, text: str) -> str:
        return super().escape(text).replace("\\", "\\\\")

    def number_type(self, field: Field) -> str:
        length, precision = field.length, field.precision
        if precision == 0 or field.type is HopType.INTEGER:
            return "INT" if 0 < length <= 9 else "BIGINT" if length < 19 else f"DECIMAL({length})"
        if length > 15:
            return f"DECIMAL({length}, {precision})" if precision > 0 else f"DECIMAL({length})"
        return "DOUBLE"

    def text_type(self, length: int) -> str:
        if length == 1:
            return "CHAR(1)"
        sizes = ((1, "TINYTEXT"), (2**8, f"VARCHAR({length})"), (2**16, "TEXT"), (2**23, "MEDIUMTEXT"))
        return next((name for below, name in sizes if length < below), "LONGTEXT")

    def _conversions(self) -> dict[Any, Any]:
        """Dates stay text, which the driver is slow to read."""
        driver = self.driver()
        dates = [getattr(driver.constants.FIELD_TYPE, name) for name in ("DATE", "DATETIME", "TIMESTAMP")]
        return {**driver.converters.conversions, **dict.fromkeys(dates, str), float: _number_literal}

    def _session_sql(self) -> str:
        # A slow pipeline must not make the server give up on sending.
        variables = ["net_write_timeout = 86400"]
        if self.is_set("jdbcCompliantTruncation", "true"):
            # As with JDBC, a value that does not fit is an error even where the server would cut it.
            variables.append("sql_mode = CONCAT_WS(',', NULLIF(@@sql_mode, ''), 'STRICT_TRANS_TABLES')")
        return "SET " + ", ".join(filter(None, [*variables, self.options.get("sessionvariables")]))

    def _tls_mode(self) -> str:
        """By the names of MySQL's driver. Each driver has older options that stand for one."""
        if mode := self.options.get("sslmode", "").lower():
            return _SSL_MODES.get(mode, mode)
        if not self.is_set("useSSL", "true"):
            return "disabled"
        if not self.follows_connector_j and self.is_set("useSSL"):
            checked = "verify_ca" if self.is_set("disableSslHostnameVerification") else "verify_identity"
            return "required" if self.is_set("trustServerCertificate") else checked
        if self.is_set("verifyServerCertificate"):
            return "verify_ca"
        return "required" if self.is_set("requireSSL") else "preferred"

    def _tls(self) -> dict[str, Any]:
        mode = self._tls_mode()
        if mode == "disabled":
            return {"ssl_disabled": True}
        if mode == "preferred":
            return {}
        context = ssl.create_default_context(cafile=self.options.get("serversslcert"))
        context.check_hostname = mode not in ("required", "verify_ca")
        if mode == "required":
            context.verify_mode = ssl.CERT_NONE
        return {"ssl": context}


class MySQLConnection(Connection):
    dialect: MySQL
    percent_marks = True
    queries_in_a_union = 200

    def cancel(self) -> None:
        with closing(self.dialect.open_driver()) as other:
            other.cursor().execute("KILL QUERY %s", [self.raw.thread_id()])

    def close(self) -> None:
        if self.raw.open:
            self.raw.close()

    def begin(self) -> None:
        # Unlike BEGIN, this outlasts the commit that DDL causes.
        self.raw.autocommit(False)
        self.in_transaction = True

    def is_fatal(self, error: Exception) -> bool:
        return not self.raw.open or error.args[:1] == (_DEADLOCK,)

    def explain(self, error: Exception) -> str:
        return str(error.args[-1]) if error.args else str(error)

    def moment_binder(self, field: Field) -> Binder:
        if field.type is HopType.TIMESTAMP:
            return lambda moment: str(to_datetime(moment, field.type, self.dialect.stored_zone))
        bind = super().moment_binder(field)
        return lambda moment: str(bind(moment))

    def changed_rows(self, cursor: Any, statement: Statement) -> int:
        return 0 if cursor.description else super().changed_rows(cursor, statement)

    @contextmanager
    def cursor(self) -> Iterator[Any]:
        cursor = self.raw.cursor()
        try:
            yield cursor
        except BaseException:
            # Closing a cursor reads what is left of its result, which may be huge.
            if self.raw.open and cursor._result and cursor._result.unbuffered_active:
                self.cancel()
            with suppress(self.error):
                cursor.close()
            raise
        cursor.close()

    def columns(self, cursor: Any, statement: Statement, first_rows: Sequence[Sequence[Any]]) -> list[Column]:
        # Only these, and not the DB-API description, tell binary from text and signed from unsigned.
        return [self._column(described) for described in cursor._result.fields]

    def _column(self, described: Any) -> Column:
        name, kind = described.name, self._type_name(described.type_code)
        if kind == "YEAR" and self.dialect.is_set("yearIsDateType", "true"):
            return Column(Field(name, HopType.DATE), lambda year: from_datetime(date(year, 1, 1)))
        if kind == "BIT":
            is_flag = described.length == 1
            return (
                Column(Field(name, HopType.BOOLEAN), any) if is_flag else Column(integer_field(name, 8), int.from_bytes)
            )
        if kind in ("TIMESTAMP", "DATETIME"):
            field = Field(name, self.dialect.timestamp_type)
            return Column(field, partial(_read_moment, field.type, self.dialect.stored_zone))
        if kind == "DATE":
            return Column(Field(name, HopType.DATE), partial(_read_moment, HopType.DATE, ""))
        return native_column(self._field(kind, described))

    def _field(self, kind: str, described: Any) -> Field:
        name, length, signed = described.name, described.length, not described.flags & _UNSIGNED_FLAG
        if kind == "TINY" and length == 1 and signed and self.dialect.is_set("tinyInt1isBit", "true"):
            return Field(name, HopType.BOOLEAN)
        if kind == "LONGLONG" and not signed:
            return Field(name, HopType.BIG_NUMBER, 16, 0)
        if kind in _INTEGER_SIZES:
            return integer_field(name, _INTEGER_SIZES[kind])
        if kind in ("FLOAT", "DOUBLE"):
            return self._floating_field(name, length, described.scale)
        if kind.endswith("DECIMAL"):
            return decimal_field(name, length - signed - (described.scale > 0), described.scale)
        return Field(
            name, _TYPES.get(kind, HopType.BINARY if described.charsetnr == _BINARY_CHARSET else HopType.STRING)
        )

    def _floating_field(self, name: str, digits: int, scale: int) -> Field:
        if scale == _NO_SCALE and self.dialect.follows_connector_j:
            # It reports 22 digits for a DOUBLE, which is more than Hop trusts a Number with.
            return floating_field(name, digits, -1)
        return floating_field(name, digits - scale, scale or -1) if 2 * scale < digits else Field(name, HopType.NUMBER)

    def _type_name(self, code: int) -> str:
        codes = self.dialect.driver().constants.FIELD_TYPE
        return next((name for name in (*_INTEGER_SIZES, *_TYPES, *_OTHER_TYPES) if getattr(codes, name) == code), "")


def _number_literal(number: float, _: object = None) -> str:
    """Without an exponent MySQL takes it for an exact number, so that 2.5 becomes 3 in a column of whole ones."""
    if not math.isfinite(number):
        raise RowError(f"MySQL cannot hold the number {number}")
    text = repr(number)
    return text if abs(number) < _PLAIN_NUMBERS_BELOW or "e" in text else f"{text}e0"


def _read_moment(kind: HopType, zone_name: str, text: str) -> int | None:
    return None if text.startswith("0000-00-00") else from_datetime(datetime.fromisoformat(text), kind, zone_name)
