import re
from typing import ClassVar

from engine.connectors.databases import known_options, reserved_words
from engine.connectors.databases.connection import Connection
from engine.connectors.databases.dialect import CLOB_LENGTH, NAME_BEYOND_ASCII, Dialect
from engine.connectors.databases.postgresql.connection import PlainConnection, PostgreSQLConnection
from engine.connectors.databases.postgresql.escapes import without_escapes
from engine.connectors.databases.sql_text import (
    BACKSLASH_LITERAL,
    DOLLAR_LITERAL,
    NESTING_COMMENTS,
    QUOTED_NAME,
    STANDARD_LITERAL,
    SqlText,
)
from engine.values.field import Field
from engine.values.moments import zone
from engine.values.types import HopType

# JDBC's names in lower case, and libpq's.
_OPTIONS = {
    "applicationname": "application_name",
    "channelbinding": "channel_binding",
    "connecttimeout": "connect_timeout",
    "gssencmode": "gssencmode",
    "kerberosservername": "krbsrvname",
    "options": "options",
    "requireauth": "require_auth",
    "sslcert": "sslcert",
    "sslkey": "sslkey",
    "sslmode": "sslmode",
    "sslnegotiation": "sslnegotiation",
    "sslpassword": "sslpassword",
    "sslrootcert": "sslrootcert",
}
_SERVER_TYPES = {
    "primary": "read-write",
    "master": "read-write",
    "secondary": "standby",
    "slave": "standby",
    "prefersecondary": "prefer-standby",
    "preferslave": "prefer-standby",
}
_RELATIONS = """
    SELECT nspname, relname FROM pg_class JOIN pg_namespace n ON n.oid = relnamespace
    WHERE nspname !~ '^pg_' AND nspname <> 'information_schema' AND relkind =
"""


class PostgreSQL(Dialect):
    driver_module = "psycopg"
    can_be_read_only = True
    text = SqlText(
        [rf"(?<!\w)[Ee]{BACKSLASH_LITERAL}", STANDARD_LITERAL, DOLLAR_LITERAL], [QUOTED_NAME], NESTING_COMMENTS
    )
    reserved_words = reserved_words.POSTGRESQL
    plain_name = NAME_BEYOND_ASCII
    folds_to_upper_case = False
    folds_names = True
    sqlglot_name = "postgres"
    binds_across_statements = False
    known_options = known_options.POSTGRESQL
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
    port: ClassVar[str] = "5432"

    @property
    def is_read_only(self) -> bool:
        is_ignored = self.options.get("readonlymode", "").lower() == "ignore" and not self.is_for_preview
        return super().is_read_only and not is_ignored

    @property
    def default_schema(self) -> str:
        return next(iter(self._search_path()), "public")

    def connect(self) -> Connection:
        driver, address = self.driver(), self.address
        parameters = {"application_name": "Hop Control", "connect_timeout": "10", "client_encoding": "UTF8"}
        if server_type := _SERVER_TYPES.get(self.options.get("targetservertype", "").lower()):
            parameters["target_session_attrs"] = server_type
        parameters |= self.tls_parameters()
        parameters |= {_OPTIONS[name]: value for name, value in self.options.items() if name in _OPTIONS and value}
        raw = driver.connect(
            host=address.host or "localhost",
            port=",".join(port or self.port for port in address.port.split(",")),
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
            connection.set_up(self._time_zone(), self._session_settings())
        except driver.Error:
            connection.close()
            raise
        return connection

    def tls_parameters(self) -> dict[str, str]:
        """What follows from JDBC's options for which libpq has no name."""
        parameters, factory = {}, self.options.get("sslfactory", "")
        if self.is_set("ssl") or self.options.get("ssl") == "":
            parameters["sslmode"] = "require" if factory.endswith(".NonValidatingFactory") else "verify-full"
        if factory.endswith(".DefaultJavaSSLFactory"):
            parameters["sslrootcert"] = "system"
        return parameters

    def literal(self, text: str) -> str:
        return "E'" + text.replace("'", "''").replace("\\", "\\\\") + "'"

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

    def _time_zone(self) -> str:
        """As with JDBC, the server takes ours for its own."""
        ours = zone()
        hours = (ours.fixed_offset or 0) / 3_600_000
        return str(hours) if hours else Dialect.literal(self, getattr(ours.rules, "key", "UTC"))

    def _session_settings(self) -> list[str]:
        """Each is what follows SET."""
        settings = ["default_transaction_read_only = on"] * self.is_read_only
        if schemas := self._search_path():
            settings.append(f"search_path = {', '.join(map(self.quote_exactly, schemas))}")
        return settings

    def _search_path(self) -> list[str]:
        listed = re.findall(r'"((?:[^"]|"")+)"|([^,\s]+)', self.options.get("currentschema", ""))
        # The server lowers only the letters of ASCII.
        return [quoted.replace('""', '"') or plain.encode().lower().decode() for quoted, plain in listed]


class PostgreSQLRelative(PostgreSQL):
    """Speaks PostgreSQL's protocol, but may lack its COPY and its catalog."""

    connection_class = PlainConnection
