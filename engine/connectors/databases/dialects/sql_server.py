"""Microsoft SQL Server, through pymssql."""

import math
import re
import ssl
from dataclasses import replace

from engine.connectors.databases import known_options, reserved_words
from engine.connectors.databases.connection import Connection
from engine.connectors.databases.dialect import Dialect
from engine.connectors.databases.dialects.sql_server_calls import escaped
from engine.connectors.databases.jdbc_urls import property_address
from engine.connectors.databases.settings import Address, Settings
from engine.connectors.databases.sql_text import NESTING_COMMENTS, QUOTED_NAME, STANDARD_LITERAL, SqlText
from engine.definitions.project import Project
from engine.errors import HopError
from engine.values.field import Field
from engine.values.types import HopType

_PORT = "1433"
_LOGIN_SECONDS = 60
_LONGEST_VARCHAR = 8000
_CERTIFICATE_HINT = (
    ". The driver does not tell whether the server's certificate is the cause: it has to be for this host, and "
    "trusted by this machine or SSL_CERT_FILE, unless trustServerCertificate is true"
)
_CALL_ESCAPE = re.compile(r"\s*\{\s*call\s+((?:\[[^\]]*\]|[^\s()\[}])+)\s*(?:\((.*)\))?\s*\}\s*", re.I | re.DOTALL)
_DOES_MORE = re.compile(r"\b(exec|execute|raiserror|throw|truncate|create|alter|drop|commit|rollback)\b", re.IGNORECASE)


class _TransactSql(SqlText):
    def is_query(self, statement: str) -> bool:
        """A further statement needs no semicolon before it."""
        code = " ".join(text for kind, text in self.pieces(statement) if kind == "code")
        return super().is_query(statement) and not _DOES_MORE.search(code)


class SqlServer(Dialect):
    driver_module = "pymssql"
    extra = "sqlserver"
    sqlglot_name = "tsql"
    text = _TransactSql([STANDARD_LITERAL], [QUOTED_NAME, r"\[(?:[^\]]|\]\])*\]"], NESTING_COMMENTS)
    reserved_words = reserved_words.SQL_SERVER
    known_options = known_options.SQL_SERVER
    version_sql = "SELECT @@VERSION"
    catalog_sql = Dialect.catalog_sql | {"SYNONYM": "SELECT SCHEMA_NAME(schema_id), name FROM sys.synonyms"}
    other_types = {
        HopType.DATE: "DATETIME",
        HopType.TIMESTAMP: "DATETIME",
        HopType.BOOLEAN: "BIT",
        HopType.BINARY: "VARBINARY(MAX)",
        HopType.UUID: "UNIQUEIDENTIFIER",
    }

    def __init__(self, settings: Settings, project: Project, url: str) -> None:
        given = settings.address
        if not settings.url and ";" in given.database:
            # Hop pastes the name into a URL, so options may follow it.
            named = property_address(f"///{given.database}")
            given = replace(given, database=named.database, options=given.options | named.options)
        super().__init__(replace(settings, address=given), project, url)

    def read_url(self, url: str) -> Address:
        return property_address(url)

    def option_objection(self, name: str, value: str) -> str | None:
        if name == "charset" and self.is_jtds:
            return "the JDBC option 'charset' is not supported. Remove it, if the text is in its columns' own code page"
        return super().option_objection(name, value)

    def option(self, name: str) -> str:
        """In lower case, and blank if it is not set."""
        return self.options.get(name.lower(), "").strip().lower()

    @property
    def default_schema(self) -> str:
        return "dbo"

    @property
    def is_jtds(self) -> bool:
        """Whether Hop would use the jTDS driver, and not Microsoft's."""
        url = self.settings.url.lower()
        return url.startswith("jdbc:jtds") if url else self.settings.type.upper() == "MSSQL"

    @property
    def is_read_only(self) -> bool:
        return self.option("applicationIntent") == "readonly"

    @property
    def is_encrypted(self) -> bool:
        usual = "false" if self.is_jtds and self.option("ssl") in ("", "off") else "true"
        return (self.option("encrypt") or usual) not in ("false", "no", "optional")

    @property
    def checks_certificate(self) -> bool:
        if self.option("encrypt") == "strict":
            return True
        if self.is_jtds:
            return self.option("ssl") == "authenticate"
        return self.is_encrypted and not self.is_set("trustServerCertificate")

    def connect(self) -> Connection:
        address, partner = self.address, self.options.get("failoverpartner")
        instance = self.options.get("instancename") or self.options.get("instance", "")
        host, _, named = address.host.partition("\\")
        try:
            return self._connect_to(host or "localhost", address.port, named or instance)
        except HopError:
            if not partner:
                raise
        other = property_address(f"//{partner}")
        return self._connect_to(other.host, other.port, other.options.get("instancename", ""))

    def _connect_to(self, host: str, port: str, instance: str) -> Connection:
        from engine.connectors.databases.dialects.freetds import TdsConnection
        from engine.connectors.databases.dialects.sql_server_connection import SqlServerConnection

        driver, host = self.driver(), host.strip("[]")
        domain = self.options.get("domain") or self.options.get("domainname")
        server = f"[{host}]" if ":" in host else host
        # With both, jTDS goes by the instance, and Microsoft's driver by the port.
        server += f"\\{instance}" if instance and (self.is_jtds or not port) else f":{port or _PORT}"
        encryption = "require" if self.is_encrypted else "request"
        try:
            raw = TdsConnection(
                self._tls_settings(host),
                login_seconds=self._amount("loginTimeout") or _LOGIN_SECONDS,
                query_seconds=self._query_seconds(),
                server=server,
                user=f"{domain}\\{self.user}" if domain else self.user,
                password=self.password,
                database=self.address.database,
                appname=self.options.get("applicationname") or self.options.get("appname") or "Hop Control",
                encryption=None if self.option("encrypt") == "strict" else encryption,
                read_only=self.is_read_only,
            )
        except driver.Error as error:
            raise HopError(str(error) + _CERTIFICATE_HINT * self.checks_certificate) from None
        connection = SqlServerConnection(self, raw)
        try:
            if language := self.options.get("language"):
                connection.command(f"SET LANGUAGE {self.literal(language)}")
            if self.option("lockTimeout") not in ("", "-1"):
                connection.command(f"SET LOCK_TIMEOUT {self._amount('lockTimeout')}")
        except (driver.Error, HopError):
            connection.close()
            raise
        return connection

    def _tls_settings(self, host: str) -> dict[str, str]:
        if not self.checks_certificate:
            return {}
        own = self.options.get("servercertificate")
        authorities = self.local_file(own) if own else ssl.get_default_verify_paths().cafile
        if not authorities:
            raise HopError("this machine has no file of trusted certificates. Name one in SSL_CERT_FILE")
        settings = {"ca file": authorities, "certificate hostname": self.options.get("hostnameincertificate", host)}
        return settings | ({"encryption": "strict"} if self.option("encrypt") == "strict" else {})

    def _query_seconds(self) -> int:
        """How long the server may be silent. 0 is for ever."""
        silence = math.ceil(self._amount("socketTimeout") / (1 if self.is_jtds else 1000))
        return min(filter(None, (silence, self._amount("queryTimeout"))), default=0)

    def _amount(self, name: str) -> int:
        """0 if the option is not set, or negative."""
        if not re.fullmatch(r"(-?\d+)?", self.option(name)):
            raise HopError(f"the JDBC option '{name}' should be a whole number")
        return max(int(self.option(name) or 0), 0)

    def native(self, sql: str) -> str:
        call = _CALL_ESCAPE.fullmatch(sql)
        return f"EXEC {call[1]} {call[2] or ''}".strip() if call else sql

    def escape(self, text: str) -> str:
        return escaped(text)

    def literal(self, text: str) -> str:
        # Without the N, a letter that the database's code page lacks would become a question mark.
        return "N" * (not text.isascii()) + super().literal(text)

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
