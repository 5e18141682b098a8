"""Microsoft SQL Server, through pymssql."""

import re
from collections.abc import Sequence
from datetime import date, datetime, time
from decimal import Decimal
from functools import partial
from typing import Any

from engine.databases.columns import Column, decimal_field, integer_field, native_column
from engine.databases.connection import Binder, Connection, is_day, zone_of
from engine.databases.dialect import Dialect
from engine.databases.dialects import reserved_words
from engine.databases.dialects.freetds import certificate_check
from engine.databases.jdbc_options import KnownOptions
from engine.databases.jdbc_urls import property_address
from engine.databases.settings import Address
from engine.databases.sql_text import NESTING_COMMENTS, QUOTED_NAME, STANDARD_LITERAL, SqlText
from engine.databases.statements import Statement
from engine.errors import HopError, UnsupportedError
from engine.values.field import Field
from engine.values.moments import to_datetime
from engine.values.types import HopType

_LONGEST_VARCHAR = 8000
_JTDS_ENCRYPTED = ("require", "authenticate")
_CERTIFICATE_HINT = (
    ". The driver does not tell whether the server's certificate is the cause: it has to be for this host, and "
    "trusted by this machine or SSL_CERT_FILE, unless trustServerCertificate is true"
)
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
}
_DESCRIBE = "SELECT system_type_name, precision, scale FROM sys.dm_exec_describe_first_result_set(%s, NULL, 0)"


class SqlServer(Dialect):
    driver_module = "pymssql"
    extra = "sqlserver"
    text = SqlText([STANDARD_LITERAL], [QUOTED_NAME, r"\[[^\]]*\]"], NESTING_COMMENTS)
    reserved_words = reserved_words.SQL_SERVER
    known_options = KnownOptions("integratedSecurity=false trustStore= accessToken= *")
    version_sql = "SELECT @@VERSION"
    catalog_sql = Dialect.catalog_sql | {"SYNONYM": "SELECT SCHEMA_NAME(schema_id), name FROM sys.synonyms"}
    other_types = {
        HopType.DATE: "DATETIME",
        HopType.TIMESTAMP: "DATETIME",
        HopType.BOOLEAN: "BIT",
        HopType.BINARY: "VARBINARY(MAX)",
        HopType.UUID: "UNIQUEIDENTIFIER",
    }

    def read_url(self, url: str) -> Address:
        return property_address(url)

    @property
    def is_jtds(self) -> bool:
        """Whether Hop would use the jTDS driver, and not Microsoft's."""
        url = self.settings.url.lower()
        return url.startswith("jdbc:jtds") if url else self.settings.type.upper() == "MSSQL"

    @property
    def is_encrypted(self) -> bool:
        usual = "true" if not self.is_jtds or self.options.get("ssl", "").lower() in _JTDS_ENCRYPTED else "false"
        return self.options.get("encrypt", usual).lower() not in ("false", "no", "optional")

    @property
    def checks_certificate(self) -> bool:
        if self.is_jtds:
            return self.options.get("ssl", "").lower() == "authenticate"
        is_strict = self.options.get("encrypt", "").lower() == "strict"
        return is_strict or (self.is_encrypted and not self.is_set("trustServerCertificate"))

    def driver(self) -> Any:
        if self.options.get("authentication", "").lower() not in ("", "notspecified", "sqlpassword"):
            raise UnsupportedError("the JDBC option 'authentication' needs Java")
        return super().driver()

    def connect(self) -> Connection:
        driver, address, domain = self.driver(), self.address, self.options.get("domain")
        instance = self.options.get("instancename") or self.options.get("instance")
        certified = self.options.get("hostnameincertificate", address.host) if self.checks_certificate else None
        try:
            with certificate_check(certified):
                raw = driver.connect(
                    server=f"{address.host}\\{instance}" if instance and not address.port else address.host,
                    port=address.port or "1433",
                    user=f"{domain}\\{self.user}" if domain else self.user,
                    password=self.password,
                    database=address.database,
                    encryption="require" if self.is_encrypted else "request",
                    autocommit=True,
                )
        except driver.Error as error:
            raise HopError(_explained(error) + _CERTIFICATE_HINT * self.checks_certificate) from None
        return SqlServerConnection(self, raw)

    def table(self, schema: str, name: str) -> str:
        if schema and self.settings.is_on("MSSQL_DOUBLE_DECIMAL_SEPARATOR"):
            return f"{self.quote(schema)}..{self.quote(name)}"
        return super().table(schema, name)

    def quote(self, name: str) -> str:
        bracketed = name.startswith("[") and name.find("]") == len(name) - 1
        return name if bracketed else super().quote(name)

    def number_type(self, field: Field) -> str:
        length, precision = field.length, field.precision
        if precision == 0 or field.type is HopType.INTEGER:
            return "INT" if 0 < length <= 9 else "BIGINT" if length <= 18 else f"DECIMAL({length},0)"
        return f"DECIMAL({length},{precision})" if precision > 0 and length > 0 else "FLOAT(53)"

    def text_type(self, length: int) -> str:
        return f"VARCHAR({length if length > 0 else 100})" if length < _LONGEST_VARCHAR else "TEXT"


class SqlServerConnection(Connection):
    begin_sql = "BEGIN TRANSACTION"
    percent_marks = True

    def cancel(self) -> None:
        self.raw._conn.cancel()

    def is_fatal(self, error: Exception) -> bool:
        """Some errors, such as a failed conversion, roll the whole transaction back."""
        try:
            with self.cursor() as cursor:
                cursor.execute("SELECT @@TRANCOUNT")
                return self.in_transaction and not cursor.fetchone()[0]
        except self.error:
            return True

    def explain(self, error: Exception) -> str:
        return _explained(error)

    def driver_sql(self, sql: str, fields: Sequence[Field]) -> str:
        # EXEC takes only constants, so its Timestamps go without the cast, as Dates do.
        if re.search(r"\bexec(ute)?\b", sql, re.IGNORECASE):
            fields = [field.but(type=HopType.DATE) if field.type.is_temporal else field for field in fields]
        return super().driver_sql(sql, fields)

    def mark(self, number: int, field: Field) -> str:
        # The driver pastes values in, so without the space `1-?` could become a comment.
        return " CAST(%s AS datetime2)" if field.type is HopType.TIMESTAMP else " %s"

    def binder(self, field: Field) -> Binder:
        # The driver takes bytes for text where it can.
        return bytearray if field.type is HopType.BINARY else super().binder(field)

    def moment_binder(self, field: Field) -> Binder:
        return partial(_moment_text, field)

    def limited(self, sql: str, rows: int) -> str:
        return sql.replace("SELECT", f"SELECT TOP {rows}", 1)

    def before_query(self, statement: Statement) -> None:
        # Only one result can be open at a time, so the types are asked for first.
        with self.cursor() as cursor:
            cursor.execute(_DESCRIBE, ("NULL".join(self.dialect.text.around_marks(statement.sql)),))
            self._described = cursor.fetchall()

    def columns(self, cursor: Any, statement: Statement, first_rows: Sequence[Sequence[Any]]) -> list[Column]:
        described = self._described
        if len(described) != len(cursor.description) or not all(kind for kind, _, _ in described):
            described = [(_type_of_values(first_rows, position), 0, 0) for position in range(len(cursor.description))]
        return [
            native_column(self._field(column[0] or f"Field{number}", *kind))
            for number, (column, kind) in enumerate(zip(cursor.description, described, strict=True), 2)
        ]

    def _field(self, name: str, declared: str, digits: int, scale: int) -> Field:
        kind, _, size = declared.rstrip(")").partition("(")
        if kind in _INTEGER_SIZES:
            return integer_field(name, _INTEGER_SIZES[kind])
        if kind in ("decimal", "numeric", "money", "smallmoney"):
            return decimal_field(name, digits, scale)
        if "datetime" in kind:
            return Field(name, self.dialect.timestamp_type)
        if kind in _TYPES:
            return Field(name, _TYPES[kind])
        return Field(name, length=int(size) if size.isdigit() else -1)


def _explained(error: Exception) -> str:
    message = error.args[-1] if error.args else ""
    message = message[-1] if isinstance(message, tuple) else message
    return message.decode(errors="replace").strip() if isinstance(message, bytes) else str(error)


def _moment_text(field: Field, moment: int) -> str:
    """In the forms that no language reads as year, day and month. The driver's own is not one of them."""
    wall = to_datetime(moment, field.type, zone_of(field))
    if is_day(field):
        return wall.date().isoformat().replace("-", "")
    return wall.isoformat(timespec="microseconds" if wall.microsecond % 1000 else "milliseconds")


def _type_of_values(rows: Sequence[Sequence[Any]], position: int) -> str:
    value = next((row[position] for row in rows if row[position] is not None), None)
    return _TYPES_OF_VALUES.get(type(value), "text")
