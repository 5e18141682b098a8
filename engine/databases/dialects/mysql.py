"""MySQL and MariaDB, through PyMySQL."""

from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from datetime import date
from typing import Any

from engine.databases.columns import Column, decimal_field, integer_field, native_column
from engine.databases.connection import Connection
from engine.databases.dialect import Dialect
from engine.databases.dialects import reserved_words
from engine.databases.sql_text import BACKSLASH_LITERAL, SqlText
from engine.databases.statements import Statement
from engine.values.field import Field
from engine.values.moments import from_datetime
from engine.values.types import HopType

_BINARY_CHARSET = 63
_UNSIGNED_FLAG = 32
_DEADLOCK = 1213
_INTEGER_SIZES = {"TINY": 1, "SHORT": 2, "INT24": 4, "LONG": 4, "LONGLONG": 8}
_TYPES = {
    "FLOAT": HopType.NUMBER,
    "DOUBLE": HopType.NUMBER,
    "DATE": HopType.DATE,
    "TIME": HopType.DATE,
    "JSON": HopType.STRING,
    "NULL": HopType.STRING,
}
_OTHER_TYPES = ("YEAR", "BIT", "TIMESTAMP", "DATETIME", "NEWDECIMAL", "DECIMAL")
_SSL_MODES = {"disable": "disabled", "trust": "required", "verify-ca": "verify_ca", "verify-full": "verify_identity"}
_IN_THIS_DATABASE = " AND table_schema = coalesce(database(), table_schema)"


class MySQL(Dialect):
    driver_module = "pymysql"
    extra = "mysql"
    text = SqlText([BACKSLASH_LITERAL, BACKSLASH_LITERAL.replace("'", '"')], [r"`[^`]*`"], (r"#[^\r\n]*",))
    quote_sign = "`"
    reserved_words = reserved_words.MYSQL
    refused_options = ("socketFactory", "trustCertificateKeyStoreUrl", "clientCertificateKeyStoreUrl", "trustStore")
    no_rows_sql = "({}) LIMIT 0"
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

    def connect(self) -> Connection:
        return MySQLConnection(self, self.open_driver())

    def open_driver(self) -> Any:
        driver = self.driver()
        flags = driver.constants.CLIENT
        several = self.is_set("allowMultiQueries")
        variables = self.options.get("sessionvariables")
        return driver.connect(
            host=self.address.host.partition(",")[0] or "localhost",
            port=int(self.address.port.partition(",")[0] or 3306),
            user=self.user,
            password=self.password.encode(),
            database=self.address.database or None,
            autocommit=True,
            client_flag=flags.FOUND_ROWS | (flags.MULTI_STATEMENTS if several else 0),
            cursorclass=driver.cursors.SSCursor,
            connect_timeout=max(int(self.options.get("connecttimeout", 0)) // 1000, 0) or 30,
            local_infile=self.is_set("allowLoadLocalInfile") or self.is_set("allowLocalInfile"),
            # A slow pipeline must not make the server give up on sending.
            init_command="SET net_write_timeout = 86400" + (f", {variables}" if variables else ""),
            **self._tls(),
        )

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

    def _tls(self) -> dict[str, Any]:
        import ssl

        mode = self.options.get("sslmode", "").lower()
        mode = _SSL_MODES.get(mode, mode)
        if not mode and self.is_set("verifyServerCertificate"):
            mode = "verify_ca"
        elif not mode and self.is_set("requireSSL"):
            mode = "required"
        if mode == "disabled" or (not mode and not self.is_set("useSSL", "true")):
            return {"ssl_disabled": True}
        if mode in ("", "preferred"):
            return {}
        context = ssl.create_default_context(cafile=self.options.get("serversslcert"))
        context.check_hostname = mode not in ("required", "verify_ca")
        if mode == "required":
            context.verify_mode = ssl.CERT_NONE
        return {"ssl": context}


class MySQLConnection(Connection):
    dialect: MySQL
    percent_marks = True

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
        constants, name, length = self.dialect.driver().constants, described.name, described.length
        names = (*_INTEGER_SIZES, *_TYPES, *_OTHER_TYPES)
        kind = next((each for each in names if getattr(constants.FIELD_TYPE, each) == described.type_code), "")
        signed = not described.flags & _UNSIGNED_FLAG
        if kind == "YEAR":
            if self.dialect.is_set("yearIsDateType", "true"):
                return Column(Field(name, HopType.DATE), lambda year: from_datetime(date(year, 1, 1)))
            field = integer_field(name, 2)
        elif kind == "BIT":
            if length == 1:
                return Column(Field(name, HopType.BOOLEAN), any)
            return Column(integer_field(name, 8), int.from_bytes)
        elif kind == "TINY" and length == 1 and signed and self.dialect.is_set("tinyInt1isBit", "true"):
            field = Field(name, HopType.BOOLEAN)
        elif kind == "LONGLONG" and not signed:
            field = Field(name, HopType.BIG_NUMBER, 16, 0)
        elif kind in _INTEGER_SIZES:
            field = integer_field(name, _INTEGER_SIZES[kind])
        elif kind.endswith("DECIMAL"):
            field = decimal_field(name, length - signed - (described.scale > 0), described.scale)
        elif kind in ("TIMESTAMP", "DATETIME"):
            field = Field(name, self.dialect.timestamp_type)
        else:
            field = Field(
                name, _TYPES.get(kind, HopType.BINARY if described.charsetnr == _BINARY_CHARSET else HopType.STRING)
            )
        column = native_column(field)
        if field.type.is_temporal:
            # The driver leaves MySQL's stand-in for no date, 0000-00-00, as text.
            return Column(field, lambda value: None if str(value).startswith("0000-00-00") else column.reader(value))
        return column
