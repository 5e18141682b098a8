"""The names through which SQL reaches tables that it does not name, such as views."""

from contextlib import suppress

from engine.connectors.databases.errors import StatementFailed
from engine.connectors.databases.session import Session
from engine.connectors.databases.statements import Statement

_POSTGRESQL = """
    SELECT nspname, name FROM pg_namespace n JOIN (
        SELECT relnamespace, relname FROM pg_class WHERE relkind IN ('v', 'f')
        UNION SELECT relnamespace, relname FROM pg_class JOIN pg_inherits ON inhrelid = oid
        UNION SELECT pronamespace, proname FROM pg_proc WHERE provolatile <> 'i'
    ) named (namespace, name) ON namespace = n.oid
    WHERE nspname NOT IN ('pg_catalog', 'information_schema')
"""
# Each query gives the names in its last column.
_READING = {
    "psycopg": [_POSTGRESQL],
    "pymysql": [
        "SELECT table_name FROM information_schema.views WHERE table_schema NOT IN ('sys', 'mysql')",
        "SELECT routine_name FROM information_schema.routines WHERE routine_schema NOT IN ('sys', 'mysql')",
    ],
}
_WITH_TRIGGERS = {
    "psycopg": """
        SELECT relname FROM pg_class c WHERE relhasrules AND relkind <> 'v'
        OR EXISTS (SELECT FROM pg_trigger WHERE tgrelid = c.oid AND NOT tgisinternal)
    """,
    "pymysql": "SELECT event_object_table FROM information_schema.triggers",
    "sqlite3": "SELECT tbl_name FROM sqlite_master WHERE type = 'trigger'",
    "pymssql": "SELECT OBJECT_NAME(parent_id) FROM sys.triggers WHERE parent_class = 1",
    "oracledb": "SELECT table_name FROM all_triggers",
}


def names_that_read_others(session: Session) -> list[str]:
    """Views, synonyms, routines and partitions."""
    catalog = session.dialect.catalog_sql
    listed = [catalog[kind] for kind in ("VIEW", "SYNONYM", "PROCEDURE") if kind in catalog]
    return _names(session, _READING.get(session.dialect.driver_module, listed))


def tables_with_triggers(session: Session) -> list[str]:
    query = _WITH_TRIGGERS.get(session.dialect.driver_module)
    return _names(session, [query] if query else [])


def _names(session: Session, queries: list[str]) -> list[str]:
    names = []
    for query in queries:
        # A relative of a database may lack part of its catalog.
        with suppress(StatementFailed), session.surviving_errors():
            names += [row[-1] for row in Statement(session, query).fetch() if row[-1]]
    return names
