"""Microsoft SQL Server, through pymssql."""

from collections.abc import Sequence
from datetime import date, datetime, time
from decimal import Decimal
from typing import Any

from engine.databases.columns import Column, decimal_field, integer_field, native_column
from engine.databases.connection import Connection
from engine.databases.dialect import Dialect
from engine.databases.dialects import reserved_words
from engine.databases.jdbc_urls import property_address
from engine.databases.settings import Address
from engine.databases.sql_text import QUOTED_NAME, STANDARD_LITERAL, SqlText
from engine.databases.statements import Statement
from engine.errors import UnsupportedError
from engine.values.field import Field
from engine.values.types import HopType

_LONGEST_VARCHAR = 8000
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
    text = SqlText([STANDARD_LITERAL], [QUOTED_NAME, r"\[[^\]]*\]"])
    reserved_words = reserved_words.SQL_SERVER
    refused_options = ("integratedSecurity", "trustStore", "accessToken")
    version_sql = "SELECT @@VERSION"
    catalog_sql = Dialect.catalog_sql | {"SYNONYM": "SELECT SCHEMA_NAME(schema_id), name FROM sys.synonyms"}
    other_types = {
        HopType.DATE: "DATETIME",
        HopType.TIMESTAMP: "DATETIME",
        HopType.BOOLEAN: "BIT",
        HopType.BINARY: "VARBINARY(MAX)",
    }

    def read_url(self, url: str) -> Address:
        return property_address(url)

    @property
    def is_encrypted(self) -> bool:
        return self.options.get("encrypt", "").lower() in ("true", "strict")

    def driver(self) -> Any:
        if self.options.get("authentication", "").lower() not in ("", "notspecified", "sqlpassword"):
            raise UnsupportedError("the JDBC option 'authentication' needs Java")
        if self.is_encrypted and not self.is_set("trustServerCertificate", "true"):
            raise UnsupportedError("the server's certificate cannot be checked, as trustServerCertificate=false asks")
        return super().driver()

    def connect(self) -> Connection:
        address, instance = self.address, self.options.get("instancename") or self.options.get("instance")
        domain = self.options.get("domain")
        raw = self.driver().connect(
            server=f"{address.host}\\{instance}" if instance and not address.port else address.host,
            port=address.port or "1433",
            user=f"{domain}\\{self.user}" if domain else self.user,
            password=self.password,
            database=address.database,
            encryption="require" if self.is_encrypted else "request",
            autocommit=True,
        )
        return SqlServerConnection(self, raw)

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
        message = error.args[-1] if error.args else ""
        return message.decode(errors="replace") if isinstance(message, bytes) else str(error)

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


def _type_of_values(rows: Sequence[Sequence[Any]], position: int) -> str:
    value = next((row[position] for row in rows if row[position] is not None), None)
    return _TYPES_OF_VALUES.get(type(value), "text")
