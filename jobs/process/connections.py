"""A database connection that a project's settings supply, and how it becomes Hop's metadata."""

from contextlib import suppress
from dataclasses import asdict, dataclass, field, replace
from itertools import chain
from typing import Any

from engine.connectors.databases.kinds import DATABASES
from engine.connectors.databases.settings import METADATA_KEY
from engine.definitions.metadata import Metadata
from engine.errors import HopError
from engine.masking import MASK, masked_value, secrets_within
from jobs.errors import Refused

# By Hop's ids.
_OWN_TYPES = {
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


def database_types() -> dict[str, str]:
    """What each is called, by its id. Those of plug-ins come last."""
    return _OWN_TYPES | {name.upper(): name for name in DATABASES.added_names()}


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
        return [each for each in (self.password, *secrets_within(self.url)) if each and not each.startswith("${")]

    def shown(self) -> dict[str, str]:
        return asdict(self) | {"password": self.password and MASK, "url": masked_value(self.url)}

    def unmasked(self, stored: "Connection") -> "Connection":
        """Each mask becomes the password that it stood for, also in a URL that has been edited around it."""
        url, secrets = self.url, secrets_within(stored.url)
        if url == masked_value(stored.url):
            url = stored.url
        elif MASK in url:
            if url.count(MASK) != len(secrets):
                raise Refused("It is not clear what the URL's mask stands for, so type its password again", field="url")
            url = "".join(chain.from_iterable(zip(url.split(MASK), [*secrets, ""], strict=True)))
        return replace(self, password=stored.password if self.password == MASK else self.password, url=url)


def read_connection(metadata: Metadata, name: str) -> Connection:
    """The project's own, as a start for one that replaces it."""
    kind, members = _definition(metadata, name)
    return Connection(kind, **{ours: str(members.get(hops) or "") for ours, hops in _HOPS_NAMES.items()})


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
