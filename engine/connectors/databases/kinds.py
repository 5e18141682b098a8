"""Finds the dialect for a connection, importing only that one."""

import re
from typing import TYPE_CHECKING

from engine.connectors.databases.settings import Settings, load_settings
from engine.definitions.project import Project
from engine.definitions.variables import Variables
from engine.errors import DefinitionError, HopError, UnsupportedError
from engine.type_registry import TypeRegistry

if TYPE_CHECKING:
    from engine.connectors.databases.dialect import Dialect

# By Hop's id for the type of database.
_TYPES = {
    "POSTGRESQL": "postgresql.dialect:PostgreSQL",
    "GREENPLUM": "postgresql.dialect:PostgreSQLRelative",
    "REDSHIFT": "postgresql.redshift:Redshift",
    "COCKROACHDB": "postgresql.dialect:PostgreSQLRelative",
    "MYSQL": "mysql.dialect:MySQL",
    "MARIADB": "mysql.dialect:MySQL",
    "SQLITE": "dialects.sqlite:SQLite",
    "DUCKDB": "dialects.duckdb:DuckDB",
    "MSSQL": "dialects.sql_server:SqlServer",
    "MSSQLNATIVE": "dialects.sql_server:SqlServer",
    "ORACLE": "dialects.oracle:Oracle",
}
DATABASES = TypeRegistry(
    "databases",
    "engine.connectors.databases.dialect:Dialect",
    lambda: {kind: f"engine.connectors.databases.{place}" for kind, place in _TYPES.items()},
    reserved=("generic",),
    needs=("driver_module", "other_types"),
)
# The type that each scheme of a URL stands for. That of a plug-in is its name.
_URL_SCHEMES = {
    "postgresql": "POSTGRESQL",
    "redshift": "REDSHIFT",
    "mysql": "MYSQL",
    "mariadb": "MARIADB",
    "sqlite": "SQLITE",
    "duckdb": "DUCKDB",
    "sqlserver": "MSSQLNATIVE",
    "jtds:sqlserver": "MSSQL",
    "oracle:thin": "ORACLE",
}
_URL = re.compile(r"jdbc:((?:jtds:|oracle:)?[\w+-]+):(.*)", re.IGNORECASE | re.DOTALL)


def find_dialect(name: str, project: Project, variables: Variables) -> "Dialect":
    settings = load_settings(name, project, variables)
    label = f"Database connection '{settings.name}'"
    kind, rest = _kind_and_url(settings, label)
    try:
        cls = DATABASES.find(kind)
        with DATABASES.blaming(kind):
            return cls(settings, project, rest)
    except HopError as error:
        raise type(error)(f"{label}: {error}") from None


def _kind_and_url(settings: Settings, label: str) -> tuple[str, str]:
    """Its type, and what follows the scheme in a manual URL."""
    kind = settings.type.upper()
    is_generic = kind == "GENERIC"
    if not (is_generic or kind in _TYPES or DATABASES.is_added(kind)):
        raise UnsupportedError(f"{label} is of the type {settings.type}, which is not supported")
    if not (settings.url or is_generic):
        return kind, ""
    # Only the scheme is ever shown, since a URL may hold a password.
    url = _URL.fullmatch(settings.url)
    if not url:
        settings.require_variables()
        raise DefinitionError(f"{label} needs a manual URL that starts with jdbc:")
    scheme = url[1].lower()
    if not (scheme in _URL_SCHEMES or DATABASES.is_added(scheme) or DATABASES.is_added(kind)):
        raise UnsupportedError(f"{label} has a URL for jdbc:{url[1]}, which is not supported")
    return _URL_SCHEMES.get(scheme, scheme) if is_generic else kind, url[2]
