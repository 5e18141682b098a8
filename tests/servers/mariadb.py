"""A throw-away MariaDB server."""

import uuid
from contextlib import contextmanager
from dataclasses import dataclass

import pymysql

from tests.servers.programs import HOST, find_program, free_port, server_folder, serving

FAST = [
    "--innodb-flush-log-at-trx-commit=0",
    "--innodb-flush-method=nosync",
    "--innodb-doublewrite=0",
    "--innodb-log-file-size=8M",
    "--innodb-buffer-pool-size=32M",
    "--sync-frm=0",
]


@dataclass(frozen=True)
class MariaDB:
    port: int
    host: str = HOST
    user: str = "hop"
    password: str = ""

    def connect(self, database=None):
        return pymysql.connect(host=self.host, port=self.port, user=self.user, database=database, autocommit=True)

    def create_database(self):
        """Returns the name of a new, empty one."""
        name = f"test_{uuid.uuid4().hex[:12]}"
        with self.connect() as connection:
            connection.cursor().execute(f"CREATE DATABASE {name}")
        return name

    def answers(self):
        try:
            self.connect().close()
        except pymysql.OperationalError:
            return False
        return True


@contextmanager
def running_mariadb():
    program = find_program("mariadbd", "/usr/sbin")
    server = MariaDB(free_port())
    with server_folder() as folder:
        # Without accounts it needs no system tables, which take seconds to install.
        places = [f"--datadir={folder}", f"--socket={folder}/socket", f"--bind-address={HOST}", f"--port={server.port}"]
        command = [program, "--no-defaults", "--skip-grant-tables", "--character-set-server=utf8mb4", *places, *FAST]
        with serving(folder, command, answers=server.answers):
            yield server
