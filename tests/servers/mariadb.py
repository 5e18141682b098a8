"""A throw-away MariaDB server."""

import uuid
from contextlib import contextmanager
from dataclasses import dataclass

import pymysql

from tests.servers.programs import HOST, find_program, free_port, run_in, server_folder, serving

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
    password: str = "s3cret pass"

    def connect(self, database=None):
        return pymysql.connect(
            host=self.host, port=self.port, user=self.user, password=self.password, database=database, autocommit=True
        )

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
    program, install = find_program("mariadbd", "/usr/sbin"), find_program("mariadb-install-db")
    server = MariaDB(free_port())
    with server_folder() as folder:
        settings = ["--no-defaults", f"--datadir={folder}/data", *FAST]
        run_in(folder, [install, *settings, "--skip-test-db", "--skip-name-resolve"])
        account = f"'{server.user}'@'{HOST}'"
        (folder / "accounts.sql").write_text(f"GRANT ALL ON *.* TO {account} IDENTIFIED BY '{server.password}';")
        (folder / "accounts.sql").chmod(0o644)
        places = [f"--socket={folder}/socket", f"--bind-address={HOST}", f"--port={server.port}"]
        setup = [f"--init-file={folder}/accounts.sql", "--skip-name-resolve", "--character-set-server=utf8mb4"]
        command = [program, *settings, *places, *setup]
        with serving(folder, command, answers=server.answers):
            yield server
