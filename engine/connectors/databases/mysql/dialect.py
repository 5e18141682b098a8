from typing import Any

from engine.connectors.databases import known_options, reserved_words
from engine.connectors.databases.connection import Connection
from engine.connectors.databases.dialect import NAME_BEYOND_ASCII, Dialect
from engine.connectors.databases.mysql.connecting import open_driver
from engine.connectors.databases.mysql.connection import MySQLConnection
from engine.connectors.databases.sql_text import BACKSLASH_LITERAL, BLOCK_COMMENT, SqlText, first_word
from engine.errors import UnsupportedError
from engine.values.field import Field
from engine.values.types import HopType

_IN_THIS_DATABASE = " AND table_schema = coalesce(database(), table_schema)"

# Two dashes start a comment only before a space, so `5--1` is a subtraction.
_COMMENTS = (r"(?:#|--(?!\S))[^\r\n]*", BLOCK_COMMENT)


class MySQL(Dialect):
    driver_module = "pymysql"
    can_be_read_only = True
    extra = "mysql"
    sqlglot_name = "mysql"
    text = SqlText([BACKSLASH_LITERAL, BACKSLASH_LITERAL.replace("'", '"')], [r"`[^`]*`"], _COMMENTS)
    quote_sign = "`"
    plain_name = NAME_BEYOND_ASCII
    reserved_words = reserved_words.MYSQL
    known_options = known_options.MYSQL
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
    def default_schema(self) -> str:
        return self.address.database

    @property
    def follows_connector_j(self) -> bool:
        """Whether Hop would use MySQL's JDBC driver, and not MariaDB's."""
        return self.settings.type.upper() != "MARIADB" and not self.settings.url.startswith("jdbc:mariadb")

    @property
    def connection_zone(self) -> str:
        """Blank is ours."""
        name = self.options.get("connectiontimezone") or self.options.get("servertimezone", "")
        return "" if name == "LOCAL" else name

    @property
    def stored_zone(self) -> str:
        """The time zone in which the JDBC driver takes timestamps to be stored."""
        return self.connection_zone if self.is_set("preserveInstants", str(self.follows_connector_j)) else ""

    def driver(self) -> Any:
        if self.stored_zone == "SERVER":
            raise UnsupportedError("the time zone SERVER is not supported: name the zone")
        return super().driver()

    def connect(self) -> Connection:
        return MySQLConnection(self, open_driver(self))

    def without_rows(self, query: str) -> str:
        # MariaDB takes no WITH in brackets.
        return query if first_word(query) == "WITH" else f"({query}) LIMIT 0"

    def is_system_table(self, name: str) -> bool:
        return name.startswith("sys") or name == "dtproperties"

    def number_type(self, field: Field) -> str:
        length, precision = field.length, field.precision
        if precision == 0 or field.type is HopType.INTEGER:
            return "INT" if 0 < length <= 9 else "BIGINT" if length < 19 else f"DECIMAL({length})"
        if field.keeps_digits and length > 0 < precision:
            return f"DECIMAL({length + precision}, {precision})"
        if length > 15:
            return f"DECIMAL({length}, {precision})" if precision > 0 else f"DECIMAL({length})"
        return "DOUBLE"

    def text_type(self, length: int) -> str:
        if length == 1:
            return "CHAR(1)"
        sizes = ((1, "TINYTEXT"), (2**8, f"VARCHAR({length})"), (2**16, "TEXT"), (2**23, "MEDIUMTEXT"))
        return next((name for below, name in sizes if length < below), "LONGTEXT")
