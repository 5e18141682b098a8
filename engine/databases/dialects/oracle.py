"""Oracle, through python-oracledb in its thin mode."""

import re
from collections.abc import Sequence
from datetime import datetime
from decimal import Decimal
from typing import Any

from engine.databases.columns import Column, decimal_field, native_column
from engine.databases.connection import Connection
from engine.databases.dialect import Dialect
from engine.databases.dialects import reserved_words
from engine.databases.jdbc_options import KnownOptions
from engine.databases.settings import Address
from engine.databases.statements import Statement
from engine.errors import HopError, UnsupportedError
from engine.values.field import Field
from engine.values.types import HopType

_PORT, _TLS_PORT = 1521, 2484
_LONGEST_VARCHAR = 2000
_TYPES = {
    "BINARY_DOUBLE": HopType.NUMBER,
    "BINARY_FLOAT": HopType.NUMBER,
    "BOOLEAN": HopType.BOOLEAN,
    "BLOB": HopType.BINARY,
    "LONG_RAW": HopType.BINARY,
}


class Oracle(Dialect):
    driver_module = "oracledb"
    extra = "oracle"
    reserved_words = reserved_words.ORACLE
    known_options = KnownOptions("oracle.net.wallet_location= javax.net.ssl.trustStore= javax.net.ssl.keyStore= *")
    date_literal_sql = "TO_DATE('{}', 'YYYY/MM/DD HH24:MI:SS')"
    date_literal_mask = "yyyy/MM/dd HH:mm:ss"
    version_sql = "SELECT product || ' ' || version FROM product_component_version"
    catalog_sql = {
        "SCHEMA": "SELECT username a, username b FROM all_users",
        "TABLE": "SELECT owner, table_name FROM all_tables",
        "VIEW": "SELECT owner, view_name FROM all_views",
        "PROCEDURE": "SELECT USER, object_name FROM user_procedures",
        "SYNONYM": "SELECT owner, synonym_name FROM all_synonyms",
    }
    primary_key_sql = """
        SELECT k.column_name FROM all_constraints c
        JOIN all_cons_columns k ON k.owner = c.owner AND k.constraint_name = c.constraint_name
        WHERE c.constraint_type = 'P' AND c.owner = ? AND c.table_name = ? ORDER BY k.position
    """
    other_types = {
        HopType.DATE: "DATE",
        HopType.TIMESTAMP: "TIMESTAMP",
        HopType.BOOLEAN: "CHAR(1)",
        HopType.BINARY: "BLOB",
    }

    def read_url(self, url: str) -> Address:
        """`user/password@host:port:sid`, `@//host:port/service`, or after the `@` a descriptor or an alias."""
        login, _, place = url.rpartition("@")
        user, _, password = login.partition("/")
        options = {"user": user, "password": password} if user else {}
        if server := re.fullmatch(r"(?://)?([\w.-]+):(\d+)([:/][^?]*)", place):
            return Address(server[1], server[2], server[3], options)
        return Address(database=place, options=options)

    def driver(self) -> Any:
        if self.settings.oracle.credentials.upper() not in ("", "NONE"):
            raise UnsupportedError("an Oracle wallet or a Java key store is not supported")
        return super().driver()

    def connect(self) -> Connection:
        own = self.settings.oracle
        raw = self.driver().connect(
            user=self.user,
            password=self.password,
            config_dir=own.tns_admin or self.options.get("oracle.net.tns_admin"),
            ssl_server_dn_match=own.checks_name,
            ssl_server_cert_dn=own.certificate_name or None,
            **self.place(),
        )
        raw.autocommit = True
        raw.inputtypehandler, raw.outputtypehandler = self._bind_exactly, self._fetch_exactly
        return OracleConnection(self, raw)

    def place(self) -> dict[str, Any]:
        """The driver's arguments for where the database is."""
        address, own = self.address, self.settings.oracle
        # A manual URL says it all.
        kind, uses_tls = ("", False) if self.settings.url else (own.connection_type.upper(), own.uses_tls)
        if not address.host or kind in ("TNS_ALIAS", "DESCRIPTOR"):
            return {"dsn": address.database}
        is_service = kind == "SERVICE_NAME" or (kind != "SID" and address.database.startswith("/"))
        return {
            "protocol": "tcps" if uses_tls else "tcp",
            "host": address.host,
            "port": int(address.port or (_TLS_PORT if uses_tls else _PORT)),
            "service_name" if is_service else "sid": address.database.lstrip("/:"),
        }

    def next_value_sql(self, sequence: str) -> str:
        return f"SELECT {sequence}.nextval FROM DUAL"

    def number_type(self, field: Field) -> str:
        if field.type is HopType.INTEGER:
            return "INTEGER"
        if field.length <= 0:
            return "NUMBER"
        return f"NUMBER({field.length}, {field.precision})" if field.precision > 0 else f"NUMBER({field.length})"

    def text_type(self, length: int) -> str:
        if length == 1:
            return "CHAR(1)"
        return f"VARCHAR2({length if length > 0 else _LONGEST_VARCHAR})" if length <= _LONGEST_VARCHAR else "CLOB"

    def _bind_exactly(self, cursor: Any, value: Any, count: int) -> Any:
        """The driver would send a DATE, which drops the fraction of a second."""
        return cursor.var(self.driver().DB_TYPE_TIMESTAMP, arraysize=count) if isinstance(value, datetime) else None

    def _fetch_exactly(self, cursor: Any, column: Any) -> Any:
        """Numbers without rounding, and large objects as their content."""
        driver = self.driver()
        wanted = {
            driver.DB_TYPE_NUMBER: Decimal,
            driver.DB_TYPE_CLOB: driver.DB_TYPE_LONG,
            driver.DB_TYPE_NCLOB: driver.DB_TYPE_LONG_NVARCHAR,
            driver.DB_TYPE_BLOB: driver.DB_TYPE_LONG_RAW,
        }.get(column.type_code)
        return cursor.var(wanted, arraysize=cursor.arraysize) if wanted else None


class OracleConnection(Connection):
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

    def columns(self, cursor: Any, statement: Statement, first_rows: Sequence[Sequence[Any]]) -> list[Column]:
        return [self._column(described) for described in cursor.description]

    def _column(self, described: Any) -> Column:
        name, kind = described.name, described.type_code.name.removeprefix("DB_TYPE_")
        if kind == "RAW":
            return Column(Field(name), lambda raw: raw.hex().upper())
        if kind == "NUMBER":
            digits, scale = described.precision or 0, described.scale or 0
            field = decimal_field(name, digits if scale >= 0 else 0, scale)
            if (digits, scale) == (38, 0) and not self.dialect.settings.is_on("STRICT_NUMBER_38_INTERPRETATION"):
                field = field.but(type=HopType.INTEGER)
        elif kind == "DATE" or kind.startswith("TIMESTAMP"):
            # JDBC calls Oracle's DATE a timestamp, since it has a time of day.
            field = Field(name, self.dialect.timestamp_type)
        else:
            field = Field(name, _TYPES.get(kind, HopType.STRING), described.display_size if "CHAR" in kind else -1)
        return native_column(field)
