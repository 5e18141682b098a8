"""How one kind of database spells names, literals and types. None of this needs a connection."""

import re
from abc import ABC, abstractmethod
from dataclasses import replace
from functools import cache
from typing import TYPE_CHECKING, Any, ClassVar

from engine.connectors.databases.jdbc_options import KnownOptions
from engine.connectors.databases.jdbc_urls import file_address, query_address
from engine.connectors.databases.settings import Address, Settings
from engine.connectors.databases.sql_text import QUOTED_NAME, STANDARD_LITERAL, SqlText
from engine.definitions.options import is_yes
from engine.definitions.project import Project
from engine.errors import HopError, UnsupportedError
from engine.locations.view import file_view
from engine.optional import require
from engine.values.field import Field, Layout
from engine.values.types import HopType

if TYPE_CHECKING:
    from engine.connectors.databases.connection import Connection

# Hop's length for text without a limit.
CLOB_LENGTH = 9_999_999
_LENGTHS_AS_TEXT = {HopType.UUID: 36, HopType.INTERNET_ADDRESS: 45}
# To many databases, every character beyond ASCII is a letter: a byte order mark, a euro sign, a hard space.
NAME_BEYOND_ASCII = r"[A-Za-z_\x80-\U0010ffff][\w$\x80-\U0010ffff]*"


class Dialect(ABC):
    # The Python module of the driver, and the extra that installs it.
    driver_module: ClassVar[str]
    extra: ClassVar[str] = "all"
    text: SqlText = SqlText([STANDARD_LITERAL], [QUOTED_NAME])
    quote_sign: ClassVar[str] = '"'
    # What the database reads as one name without quotes.
    plain_name: ClassVar[str] = r"[^\W\d][\w$#]*|#+\w+"
    # What it passes over between words, and Hop puts no quotes around.
    blanks: ClassVar[str] = "\t\n\f\r"
    reserved_words: ClassVar[str] = ""
    folds_to_upper_case: ClassVar[bool] = True
    # Whether it changes the letter case of every name without quotes, so that SQL alone tells a result's names.
    folds_names: ClassVar[bool] = False
    # What sqlglot calls its SQL. Blank is what most databases understand.
    sqlglot_name: ClassVar[str] = ""
    # Whether the driver takes parameters for a text of several statements.
    binds_across_statements: ClassVar[bool] = True
    # Whether it runs in this process, with SQL that can name any file.
    reads_local_files: ClassVar[bool] = False
    # Whether it heeds `is_read_only` and refuses every change.
    can_be_read_only: ClassVar[bool] = False
    # Any other JDBC option is refused.
    known_options: ClassVar[KnownOptions] = KnownOptions("")
    truncate_sql: ClassVar[str] = "TRUNCATE TABLE {}"
    # A date in a script that sets no format for dates. Without a mask, it has its field's own.
    date_literal_sql: ClassVar[str] = "'{}'"
    date_literal_mask: ClassVar[str] = ""
    # Repeats a SELECT that has no FROM so many times, where that is possible.
    repeat_sql: ClassVar[str] = ""
    null_test_sql: ClassVar[str] = "? IS NULL"
    add_column_sql: ClassVar[str] = "ALTER TABLE {} ADD {}"
    version_sql: ClassVar[str] = "SELECT version()"
    # The key of a dimension's row for unknown members, where the database numbers the rows.
    unknown_generated_key: ClassVar[int] = 0
    # For each kind of object, a query for the schema and name of each.
    catalog_sql: ClassVar[dict[str, str]] = {
        "CATALOG": "SELECT DISTINCT '', catalog_name FROM information_schema.schemata",
        "SCHEMA": "SELECT DISTINCT schema_name AS a, schema_name AS b FROM information_schema.schemata",
        "TABLE": "SELECT table_schema, table_name FROM information_schema.tables WHERE table_type = 'BASE TABLE'",
        "VIEW": "SELECT table_schema, table_name FROM information_schema.tables WHERE table_type = 'VIEW'",
        "PROCEDURE": "SELECT routine_schema, routine_name FROM information_schema.routines",
    }
    # Takes the schema and the table.
    primary_key_sql: ClassVar[str] = """
        SELECT k.column_name FROM information_schema.table_constraints c JOIN information_schema.key_column_usage k
        ON k.constraint_name = c.constraint_name AND k.table_schema = c.table_schema AND k.table_name = c.table_name
        WHERE c.constraint_type = 'PRIMARY KEY' AND c.table_schema = ? AND c.table_name = ? ORDER BY k.ordinal_position
    """

    # Set before it connects. It is then read-only whatever its options say, where the database can be.
    is_for_preview = False

    def __init__(self, settings: Settings, project: Project, url: str) -> None:
        """`url` is what follows the scheme in a manual URL."""
        self.settings, self.project = settings, project
        self.address = settings.address
        if settings.url:
            self.address = self.read_url(url)
            self.address.options = settings.address.options | self.address.options
        elif "?" in self.address.database:
            # Hop pastes the name into a URL, so options may follow it.
            named = file_address(self.address.database)
            self.address = replace(self.address, database=named.database, options=self.address.options | named.options)
        self.options = {
            name: value
            for name, value in self.address.options.items()
            if name not in settings.left_over or self.known_options.values_for(name)
        }
        self.user = self.options.get("user", settings.user)
        self.password = self.options.get("password", settings.password)
        self.has_booleans = settings.is_on("SUPPORTS_BOOLEAN_DATA_TYPE")
        self.timestamp_type = HopType.TIMESTAMP if settings.is_on("SUPPORTS_TIMESTAMP_DATA_TYPE") else HopType.DATE

    def read_url(self, url: str) -> Address:
        return query_address(url)

    def is_set(self, option: str, default: str = "false") -> bool:
        """Whether a JDBC option is on."""
        return is_yes(self.options.get(option.lower(), default))

    @property
    def is_read_only(self) -> bool:
        return self.is_for_preview or self.is_set("readOnly")

    @property
    def file(self) -> str | None:
        """Of a database that lies in one."""
        return None

    @property
    def default_schema(self) -> str:
        """Where a table lies that is named without a schema, as far as the settings tell."""
        return ""

    def keep_to_reading(self) -> None:  # noqa: B027
        """Drops the options with which connecting alone would change the database."""

    @property
    def target(self) -> str:
        """Where the connection leads, for a log."""
        address = self.address
        server = ":".join(filter(None, (address.host, address.port)))
        parts = [self.settings.type, address.database, server and f"on {server}", self.user and f"as {self.user}"]
        return " ".join(filter(None, parts)) + ", read-only" * self.is_read_only

    def driver(self) -> Any:
        """The driver's module. Raises if it is not installed, or cannot do what the connection asks for."""
        for name, value in self.options.items():
            if objection := self.option_objection(name, value):
                raise UnsupportedError(objection)
        if not re.fullmatch(r"[\d,]*", self.address.port):
            raise HopError(f"the port should be a number, not '{self.address.port}'")
        return require(self.driver_module, self.extra)

    def option_objection(self, name: str, value: str) -> str | None:
        """Names the option in the letter case that its author gave it."""
        written = " ".join([*self.settings.attributes, self.settings.url, self.settings.address.database])
        spelled = re.search(rf"(?<=[.?&;]){re.escape(name)}(?!\w)", written, re.IGNORECASE)
        return self.known_options.objection(spelled[0] if spelled else name, value)

    @abstractmethod
    def connect(self) -> "Connection": ...

    def local_file(self, name: str) -> str:
        path = self.project.locate(name).resolved().local_path
        if not path:
            raise HopError(f"'{name}' is not the path of a local file")
        file_view().put_on_disk(path)
        return str(path)

    def quote(self, name: str) -> str:
        """Quotes a name only where Hop does, since quotes also keep its letter case. It never becomes other SQL."""
        if not name:
            raise HopError("The name of a table or column is empty")
        if self.settings.is_on("FORCE_IDENTIFIERS_TO_LOWERCASE"):
            name = name.lower()
        elif self.settings.is_on("FORCE_IDENTIFIERS_TO_UPPERCASE"):
            name = name.upper()
        sign = self.quote_sign
        part = f"(?:{self.plain_name}|{sign}(?:[^{sign}]|{sign}{sign})+{sign})"
        if sign in name and re.fullmatch(rf"\s*{part}(?:\.{part})*\s*", name):
            return name
        # Hop knows no reserved words of a generic database.
        if name.lower() in _words(self.reserved_words) and self.settings.type.upper() != "GENERIC":
            if not self.settings.is_on("PRESERVE_RESERVED_WORD_CASE", "Y"):
                name = name.upper() if self.folds_to_upper_case else name.lower()
        elif re.fullmatch(self.plain_name, name.strip(self.blanks)) and not self.settings.is_on("QUOTE_ALL_FIELDS"):
            return name.strip(self.blanks)
        return self.quote_exactly(name)

    def quote_exactly(self, name: str) -> str:
        sign = self.quote_sign
        return sign + name.replace(sign, sign * 2) + sign

    def is_system_table(self, name: str) -> bool:
        return False

    def table(self, schema: str, name: str) -> str:
        """A table's full name, as it stands in SQL."""
        schema = schema or self.settings.attributes.get("PREFERRED_SCHEMA_NAME", "")
        parts = [schema] if self.quote_sign in schema else schema.split(".", 1)
        return ".".join([*map(self.quote, filter(None, parts)), self.quote(name)])

    def escape(self, text: str) -> str:
        """For use between apostrophes."""
        text = text.replace("'", "''")
        return text.replace("\\", "\\\\") if self.text.has_backslash_escapes else text

    def literal(self, text: str) -> str:
        return f"'{self.escape(text)}'"

    def split(self, script: str, *, single: bool) -> list[str]:
        """What is sent, one at a time. `single` is Hop's option to send a script as one statement."""
        text = self.text.of_scripts
        return [*filter(None, [text.without_comments(script)])] if single else text.statements(script)

    def native(self, sql: str) -> str:
        """What the JDBC driver would send the server for this SQL."""
        return sql

    def without_rows(self, query: str) -> str:
        """Makes a query tell its columns without doing its work, where that is possible."""
        return query

    def next_value_sql(self, sequence: str) -> str:
        return f"SELECT NEXT VALUE FOR {sequence}"

    def create_table_sql(self, table: str, layout: Layout, *more: str) -> str:
        lines = [*map(self.column_definition, layout), *more]
        return f"CREATE TABLE {table}\n(\n  " + "\n, ".join(lines) + "\n)\n"

    def column_definition(self, field: Field) -> str:
        return f"{self.quote(field.name)} {self.column_type(field)}"

    def column_type(self, field: Field) -> str:
        if field.type.is_numeric:
            return self.number_type(field)
        if field.type is HopType.STRING:
            return self.text_type(field.length)
        if field.type is HopType.BOOLEAN and not self.has_booleans:
            return "CHAR(1)"
        return self.other_types.get(field.type) or self.text_type(_LENGTHS_AS_TEXT.get(field.type, CLOB_LENGTH))

    # The column types for what is neither a number nor text.
    other_types: ClassVar[dict[HopType, str]]

    @abstractmethod
    def number_type(self, field: Field) -> str: ...

    @abstractmethod
    def text_type(self, length: int) -> str: ...


@cache
def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())
