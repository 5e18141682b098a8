"""A throw-away PostgreSQL server."""

import signal
import uuid
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

import psycopg

from tests.servers.programs import HOST, ServerProcess, find_program, free_port, run_in, server_folder, serving

FAST = {"fsync": "off", "synchronous_commit": "off", "full_page_writes": "off", "autovacuum": "off"}


@dataclass(frozen=True)
class PostgreSQL:
    port: int
    host: str = HOST
    user: str = "hop"
    password: str = "s3cret pass"
    process: ServerProcess | None = None

    def connect(self, database="postgres"):
        return psycopg.connect(
            host=self.host, port=self.port, user=self.user, password=self.password, dbname=database, autocommit=True
        )

    def create_database(self):
        """Returns the name of a new, empty one."""
        name = f"test_{uuid.uuid4().hex[:12]}"
        with self.connect() as connection:
            connection.execute(f"CREATE DATABASE {name}")
        return name

    def url(self, database):
        return f"postgres://{self.user}:{self.password.replace(' ', '%20')}@{self.host}:{self.port}/{database}"

    def answers(self):
        try:
            self.connect().close()
        except psycopg.OperationalError:
            return False
        return True


@contextmanager
def running_postgresql(**settings):
    debian = sorted(Path("/usr/lib/postgresql").glob("*/bin"), reverse=True)
    initdb, postgres = find_program("initdb", *debian), find_program("postgres", *debian)
    server = PostgreSQL(free_port())
    with server_folder() as folder:
        (folder / "password").write_text(server.password)
        (folder / "password").chmod(0o644)
        login = ["--username", server.user, "--pwfile", "password", "--auth", "password"]
        run_in(folder, [initdb, "--pgdata", "data", "--no-sync", "--encoding", "UTF8", "--locale", "C", *login])
        settings = {**FAST, "listen_addresses": HOST, "port": server.port, "unix_socket_directories": "", **settings}
        command = [postgres, "-D", "data", *(f"--{name}={value}" for name, value in settings.items())]
        with serving(folder, command, answers=server.answers, stop=signal.SIGQUIT) as process:
            yield replace(server, process=process)
