"""Finds the dialect for a connection, importing only that one."""

import importlib
import re

from engine.connectors.databases.dialect import Dialect
from engine.connectors.databases.settings import load_settings
from engine.definitions.project import Project
from engine.definitions.variables import Variables
from engine.errors import DefinitionError, HopError, UnsupportedError

_POSTGRESQL = "postgresql.dialect:PostgreSQL"
_RELATIVE = "postgresql.dialect:PostgreSQLRelative"
_REDSHIFT = "postgresql.redshift:Redshift"
_MYSQL = "mysql.dialect:MySQL"
_SQLITE = "dialects.sqlite:SQLite"
_DUCKDB = "dialects.duckdb:DuckDB"
_SQL_SERVER = "dialects.sql_server:SqlServer"
_ORACLE = "dialects.oracle:Oracle"

# By Hop's id for the type of database, in capitals.
TYPES = {
    "POSTGRESQL": _POSTGRESQL,
    "GREENPLUM": _RELATIVE,
    "REDSHIFT": _REDSHIFT,
    "COCKROACHDB": _RELATIVE,
    "MYSQL": _MYSQL,
    "MARIADB": _MYSQL,
    "SQLITE": _SQLITE,
    "DUCKDB": _DUCKDB,
    "MSSQL": _SQL_SERVER,
    "MSSQLNATIVE": _SQL_SERVER,
    "ORACLE": _ORACLE,
}
_URL_SCHEMES = {
    "postgresql": _POSTGRESQL,
    "redshift": _REDSHIFT,
    "mysql": _MYSQL,
    "mariadb": _MYSQL,
    "sqlite": _SQLITE,
    "duckdb": _DUCKDB,
    "sqlserver": _SQL_SERVER,
    "jtds:sqlserver": _SQL_SERVER,
    "oracle:thin": _ORACLE,
}
_URL = re.compile(r"jdbc:((?:jtds:|oracle:)?[\w+-]+):(.*)", re.IGNORECASE | re.DOTALL)


def find_dialect(name: str, project: Project, variables: Variables) -> Dialect:
    settings = load_settings(name, project, variables)
    label, kind = f"Database connection '{settings.name}'", settings.type.upper()
    if kind != "GENERIC" and kind not in TYPES:
        raise UnsupportedError(f"{label} is of the type {settings.type}, which is not supported")
    place, rest = TYPES.get(kind), ""
    if settings.url or not place:
        # Only the scheme is ever shown, since a URL may hold a password.
        url = _URL.fullmatch(settings.url)
        if not url:
            settings.require_variables()
            raise DefinitionError(f"{label} needs a manual URL that starts with jdbc:")
        if url[1].lower() not in _URL_SCHEMES:
            raise UnsupportedError(f"{label} has a URL for jdbc:{url[1]}, which is not supported")
        place, rest = place or _URL_SCHEMES[url[1].lower()], url[2]
    module, _, cls = place.partition(":")
    try:
        return getattr(importlib.import_module(f"engine.connectors.databases.{module}"), cls)(settings, project, rest)
    except HopError as error:
        raise type(error)(f"{label}: {error}") from None
