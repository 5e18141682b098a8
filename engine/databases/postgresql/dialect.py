from typing import Any, ClassVar

from engine.databases.connection import Connection
from engine.databases.dialect import CLOB_LENGTH, Dialect
from engine.databases.dialects import reserved_words
from engine.databases.postgresql.connection import PlainConnection, PostgreSQLConnection
from engine.databases.postgresql.escapes import without_escapes
from engine.databases.sql_text import (
    BACKSLASH_LITERAL,
    DOLLAR_LITERAL,
    NESTING_COMMENTS,
    QUOTED_NAME,
    STANDARD_LITERAL,
    SqlText,
)
from engine.errors import UnsupportedError
from engine.values.field import Field
from engine.values.moments import zone
from engine.values.types import HopType

# JDBC's names in lower case, and libpq's.
_OPTIONS = {
    "applicationname": "application_name",
    "channelbinding": "channel_binding",
    "connecttimeout": "connect_timeout",
    "gssencmode": "gssencmode",
    "options": "options",
    "sslcert": "sslcert",
    "sslkey": "sslkey",
    "sslmode": "sslmode",
    "sslpassword": "sslpassword",
    "sslrootcert": "sslrootcert",
}
_SERVER_TYPES = {
    "primary": "read-write",
    "master": "read-write",
    "secondary": "standby",
    "prefersecondary": "prefer-standby",
}
_RELATIONS = """
    SELECT nspname, relname FROM pg_class JOIN pg_namespace n ON n.oid = relnamespace
    WHERE nspname !~ '^pg_' AND nspname <> 'information_schema' AND relkind =
"""


class PostgreSQL(Dialect):
    driver_module = "psycopg"
    text = SqlText(
        [rf"(?<!\w)[Ee]{BACKSLASH_LITERAL}", STANDARD_LITERAL, DOLLAR_LITERAL], [QUOTED_NAME], NESTING_COMMENTS
    )
    reserved_words = reserved_words.POSTGRESQL
    folds_to_upper_case = False
    binds_across_statements = False
    refused_options = ("socketFactory", "authenticationPluginClassName")
    repeat_sql = "{} FROM generate_series(1, {})"
    null_test_sql = "CAST(? AS VARCHAR) IS NULL"
    add_column_sql = "ALTER TABLE {} ADD COLUMN {}"
    catalog_sql = {
        "CATALOG": "SELECT '', datname FROM pg_database WHERE datallowconn",
        "SCHEMA": "SELECT nspname, nspname FROM pg_namespace WHERE nspname !~ '^pg_(toast|temp)'",
        "TABLE": f"{_RELATIONS} 'r'",
        "VIEW": f"{_RELATIONS} 'v'",
        "PROCEDURE": """
            SELECT nspname, proname FROM pg_proc JOIN pg_namespace n ON n.oid = pronamespace WHERE prokind = 'p'
        """,
    }
    other_types = {
        HopType.DATE: "TIMESTAMP",
        HopType.TIMESTAMP: "TIMESTAMP",
        HopType.BOOLEAN: "BOOLEAN",
        HopType.BINARY: "BYTEA",
        HopType.JSON: "JSONB",
        HopType.UUID: "UUID",
        HopType.INTERNET_ADDRESS: "INET",
    }
    connection_class: ClassVar[type[PlainConnection]] = PostgreSQLConnection

    def driver(self) -> Any:
        factory = self.options.get("sslfactory", "")
        if factory and not factory.endswith((".NonValidatingFactory", ".LibPQFactory", ".DefaultJavaSSLFactory")):
            raise UnsupportedError("the JDBC option 'sslfactory' needs Java")
        return super().driver()

    def connect(self) -> Connection:
        driver, address = self.driver(), self.address
        parameters = {"application_name": "Hop Control", "connect_timeout": "10", "client_encoding": "UTF8"}
        factory = self.options.get("sslfactory", "")
        if self.is_set("ssl") or self.options.get("ssl") == "":
            parameters["sslmode"] = "require" if factory.endswith(".NonValidatingFactory") else "verify-full"
        if factory.endswith(".DefaultJavaSSLFactory"):
            parameters["sslrootcert"] = "system"
        if server_type := _SERVER_TYPES.get(self.options.get("targetservertype", "").lower()):
            parameters["target_session_attrs"] = server_type
        parameters |= {_OPTIONS[name]: value for name, value in self.options.items() if name in _OPTIONS and value}
        raw = driver.connect(
            host=address.host or "localhost",
            port=address.port or "5432",
            dbname=address.database or self.user,
            user=self.user,
            password=self.password,
            autocommit=True,
            cursor_factory=driver.RawCursor,
            prepare_threshold=None if self.options.get("preparethreshold") == "0" else 2,
            **parameters,
        )
        connection = self.connection_class(self, raw)
        try:
            connection.command(self._session_sql())
        except driver.Error:
            connection.close()
            raise
        return connection

    def literal(self, text: str) -> str:
        return "E" + super().literal(text).replace("\\", "\\\\")

    def native(self, sql: str) -> str:
        return without_escapes(sql, self.text) if "{" in sql else sql

    def next_value_sql(self, sequence: str) -> str:
        return f"SELECT nextval({self.literal(sequence)})"

    def number_type(self, field: Field) -> str:
        length, precision = field.length, field.precision
        if length <= 0:
            return {HopType.INTEGER: "BIGINT", HopType.BIG_NUMBER: "NUMERIC"}.get(field.type, "DOUBLE PRECISION")
        if precision > 0 or (precision == 0 and length > 18):
            return f"NUMERIC({length + precision}, {precision})"
        if precision < 0 and field.type is not HopType.INTEGER:
            return self.number_type(field.but(length=-1))
        return "BIGINT" if length > 9 else "SMALLINT" if length < 5 else "INTEGER"

    def text_type(self, length: int) -> str:
        return f"VARCHAR({length})" if 0 < length < CLOB_LENGTH else "TEXT"

    def _session_sql(self) -> str:
        """As with JDBC, the server takes our time zone for its own."""
        ours = zone()
        hours = (ours.fixed_offset or 0) / 3_600_000
        name = str(hours) if hours else Dialect.literal(self, getattr(ours.rules, "key", "UTC"))
        sql = f"SET TIME ZONE {name}; SET DateStyle = ISO; SET extra_float_digits = 2"
        if schemas := self.options.get("currentschema"):
            sql += f"; SELECT set_config('search_path', {self.literal(schemas)}, false)"
        return sql


class PostgreSQLRelative(PostgreSQL):
    """Speaks PostgreSQL's protocol, but may lack its COPY and its catalog."""

    connection_class = PlainConnection
