"""A database connection that a project's settings supply, and how it becomes Hop's metadata."""

import re
from contextlib import suppress
from dataclasses import asdict, dataclass, field, replace
from typing import Any

from engine.databases.settings import METADATA_KEY
from engine.definitions.metadata import Metadata
from engine.definitions.variables import Variables
from engine.errors import HopError
from engine.masking import MASK

# By Hop's ids.
DATABASE_TYPES = {
    "POSTGRESQL": "PostgreSQL",
    "MYSQL": "MySQL",
    "MARIADB": "MariaDB",
    "MSSQLNATIVE": "SQL Server",
    "MSSQL": "SQL Server (jTDS)",
    "ORACLE": "Oracle",
    "SQLITE": "SQLite",
    "DUCKDB": "DuckDB",
    "REDSHIFT": "Redshift",
    "GREENPLUM": "Greenplum",
    "COCKROACHDB": "CockroachDB",
    "GENERIC": "Generic, by its JDBC URL",
}
_HOPS_NAMES = {
    "host": "hostname",
    "port": "port",
    "database": "databaseName",
    "username": "username",
    "password": "password",
    "url": "manualUrl",
}
# What Hop's editor gives a new connection.
_NEW_ATTRIBUTES = {"SUPPORTS_BOOLEAN_DATA_TYPE": "Y", "SUPPORTS_TIMESTAMP_DATA_TYPE": "Y"}
_VARIABLE = re.compile(r"\$\{([\w.]+)\}")
_URL_PASSWORD = re.compile(r"(?:password|pwd)=([^&;]+)|(?:thin:[^/@]*/|://[^/:@]*:)([^@/;?]+)@", re.IGNORECASE)


@dataclass(frozen=True)
class Connection:
    type: str = "POSTGRESQL"
    host: str = ""
    port: str = ""
    database: str = ""
    username: str = ""
    password: str = field(default="", repr=False)
    url: str = field(default="", repr=False)

    def secrets(self) -> list[str]:
        found = [self.password, *("".join(groups) for groups in _URL_PASSWORD.findall(self.url))]
        return [secret for secret in found if secret and not secret.startswith("${")]

    def shown(self) -> dict[str, str]:
        url = _URL_PASSWORD.sub(lambda match: match[0].replace(match[1] or match[2], MASK), self.url)
        return asdict(self) | {"password": self.password and MASK, "url": url}

    def unmasked(self, stored: "Connection") -> "Connection":
        """What comes back as it was shown stays as it is stored."""
        return replace(
            self,
            password=stored.password if self.password == MASK else self.password,
            url=stored.url if self.url == stored.shown()["url"] else self.url,
        )


def read_connection(metadata: Metadata, name: str) -> Connection:
    """The project's own, without its passwords, as a start for one that replaces it."""
    kind, members = _definition(metadata, name)
    values = {ours: str(members.get(hops) or "") for ours, hops in _HOPS_NAMES.items()}
    url = "" if _URL_PASSWORD.search(values["url"]) else values["url"]
    return Connection(kind, **values | {"password": "", "url": url})


def unset_variables(metadata: Metadata, name: str, variables: Variables) -> list[str]:
    _, members = _definition(metadata, name)
    texts = (str(members.get(key) or "") for key in _HOPS_NAMES.values())
    return [found[0] for text in texts for found in _VARIABLE.finditer(text) if found[1] not in variables]


def add_connection(metadata: Metadata, name: str, connection: Connection) -> None:
    """The options of a namesake of the same type stay, such as its schema and its quoting."""
    kind, members = _definition(metadata, name)
    attributes = members.get("attributes", {}) if kind == connection.type else _NEW_ATTRIBUTES
    values = {hops: getattr(connection, ours) for ours, hops in _HOPS_NAMES.items()}
    metadata.add(METADATA_KEY, {"name": name, "rdbms": {connection.type: values | {"attributes": attributes}}})


def _definition(metadata: Metadata, name: str) -> tuple[str, dict[str, Any]]:
    with suppress(HopError):
        match metadata.find(METADATA_KEY, name):
            case {"rdbms": dict(kinds)}:
                for kind, members in kinds.items():
                    if isinstance(members, dict):
                        return kind.upper(), members
    return "", {}
