"""Empty databases on real servers and files, each with a project whose connection `db` leads to it."""

import sqlite3
from contextlib import ExitStack, closing
from dataclasses import dataclass, replace
from pathlib import Path

import pytest

from tests.engine import support
from tests.servers.mysql import running_mariadb, running_mysql
from tests.servers.pgbouncer import running_pgbouncer
from tests.servers.postgresql import running_postgresql

__all__ = ["any_db", "any_mysql", "duckdb", "mariadb", "mysql", "pgbouncer", "postgresql", "sqlite"]

_SERVERS = pytest.StashKey[dict]()
_MODERN = {"SUPPORTS_BOOLEAN_DATA_TYPE": "Y", "SUPPORTS_TIMESTAMP_DATA_TYPE": "Y"}


@dataclass
class Database:
    type: str
    home: Path
    stored: dict
    connect: object
    server: object = None

    def __post_init__(self):
        self.configure()

    def configure(self, attributes=None, *, name="db", type=None, **stored):
        settings = {**self.stored, "attributes": {**_MODERN, **(attributes or {})}, **stored}
        support.save_metadata(self.home, "rdbms", name, rdbms={type or self.type: settings})

    def sql(self, *statements):
        """Returns the rows of the last one."""
        with closing(self.connect()) as connection:
            cursor = connection.cursor()
            for statement in statements:
                cursor.execute(statement)
            return [tuple(row) for row in cursor.fetchall()] if cursor.description else []

    def run(self, *transforms, hops=None, errors=(), **settings):
        return support.run(support.pipeline(*transforms, hops=hops, errors=errors), home=self.home, **settings)

    def run_with_error_hop(self, source, step, *, limits=None, **settings):
        """Good rows go to `Good`, and rejected ones to `Bad`."""
        ends = [support.transform(name, "Dummy") for name in ("Good", "Bad")]
        hops = [(source["name"], step["name"]), (step["name"], "Good"), (step["name"], "Bad")]
        handling = {"source_transform": step["name"], "target_transform": "Bad", **(limits or {})}
        return self.run(source, step, *ends, hops=hops, errors=[handling], **settings)

    def act(self, *actions, hops=None, **settings):
        return support.run(support.workflow(support.START, *actions, hops=hops), home=self.home, **settings)

    def read(self, sql, **settings):
        return self.run(table_input(sql), **settings)


def step(name, type, /, **options):
    """A transform or action on the connection `db`."""
    return support.transform(name, type, **{"connection": "db", **options})


def id_rows(ids, type="Integer"):
    return support.grid("Rows", [f"id:{type}"], [[id] for id in ids])


def table_input(sql, **options):
    return step("Read", "TableInput", sql=sql, **options)


def _server(config, start):
    """One for the whole run, however many folders use it."""
    servers = config.stash.setdefault(_SERVERS, {})
    if start not in servers:
        stack = ExitStack()
        config.add_cleanup(stack.close)
        server = stack.enter_context(start())
        servers[start] = server, server.create_database()
    return servers[start]


def _on_server(type, home, server, name):
    address = {"hostname": server.host, "port": str(server.port), "databaseName": name}
    login = {"username": server.user, "password": server.password}
    return Database(type, home, address | login, lambda: server.connect(name), server)


@pytest.fixture
def postgresql(pytestconfig, tmp_path):
    database = _on_server("POSTGRESQL", tmp_path, *_server(pytestconfig, running_postgresql))
    database.sql("DROP SCHEMA IF EXISTS public, other CASCADE; CREATE SCHEMA public")
    return database


@pytest.fixture
def pgbouncer(postgresql):
    """The database of `postgresql`, which `db` now reaches through a pool of its own. `sql` goes past the pool."""
    with running_pgbouncer(postgresql.server) as pool:
        yield replace(postgresql, stored=postgresql.stored | {"port": str(pool.port)}, server=pool)


@pytest.fixture
def mysql(pytestconfig, tmp_path):
    server, _ = _server(pytestconfig, running_mysql)
    return _on_server("MYSQL", tmp_path, server, server.create_database())


@pytest.fixture
def mariadb(pytestconfig, tmp_path):
    server, _ = _server(pytestconfig, running_mariadb)
    return _on_server("MARIADB", tmp_path, server, server.create_database())


@pytest.fixture
def sqlite(tmp_path):
    path = tmp_path / "data.sqlite"
    stored = {"databaseName": str(path)}
    return Database("SQLITE", tmp_path, stored, lambda: sqlite3.connect(path, isolation_level=None))


@pytest.fixture
def duckdb(tmp_path):
    import duckdb

    path = tmp_path / "data.duckdb"
    # While this stays open, other connections need not load the file anew.
    with duckdb.connect(path):
        yield Database("DuckDB", tmp_path, {"databaseName": str(path)}, lambda: duckdb.connect(path))


@pytest.fixture(params=["mysql", "mariadb"])
def any_mysql(request):
    return request.getfixturevalue(request.param)


@pytest.fixture(params=["postgresql", "mysql", "mariadb", "sqlite", "duckdb"])
def any_db(request):
    return request.getfixturevalue(request.param)
