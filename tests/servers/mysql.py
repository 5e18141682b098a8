"""Throw-away MySQL and MariaDB servers."""

import os
import shutil
import subprocess
import uuid
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import pymysql

from tests.servers.programs import HOST, absent, find_program, free_port, run_in, server_folder, serving

FAST = [
    "--innodb-flush-log-at-trx-commit=0",
    "--innodb-flush-method=nosync",
    "--innodb-doublewrite=0",
    "--innodb-buffer-pool-size=32M",
]
FAST_MARIADB = [*FAST, "--innodb-log-file-size=8M", "--sync-frm=0"]
FAST_MYSQL = [*FAST, "--innodb-redo-log-capacity=32M", "--skip-log-bin", "--performance-schema=0", "--mysqlx=0"]


@dataclass(frozen=True)
class MySQL:
    port: int
    # MySQL makes its own authority, `ca.pem`, here, and a client's `client-cert.pem` and `client-key.pem`.
    data: Path
    host: str = HOST
    user: str = "hop"
    password: str = "s3cret pass"

    def connect(self, database=None):
        login = {"user": self.user, "password": self.password, "database": database}
        return pymysql.connect(host=self.host, port=self.port, autocommit=True, ssl_disabled=True, **login)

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
    with _running(program, install, "--skip-test-db", FAST_MARIADB) as server:
        yield server


@contextmanager
def running_mysql():
    """The one under MYSQL_HOME, or else on the PATH."""
    home = os.environ.get("MYSQL_HOME")
    program = shutil.which("mysqld", path=Path(home, "bin") if home else None)
    # MariaDB also answers to this name.
    if not program or "MariaDB" in subprocess.check_output([program, "--version"], text=True):
        absent("MySQL's own mysqld is neither under MYSQL_HOME nor on the PATH")
    with _running(program, program, "--initialize-insecure", FAST_MYSQL) as server:
        yield server


@contextmanager
def _running(program, installer, installing, fast):
    with server_folder() as folder:
        server = MySQL(free_port(), folder / "data")
        # A server that starts deletes the temporary tables that it finds, also those of another.
        settings = ["--no-defaults", f"--datadir={server.data}", f"--tmpdir={folder}", "--skip-name-resolve", *fast]
        run_in(folder, [installer, *settings, installing])
        account = f"'{server.user}'@'{HOST}'"
        (folder / "accounts.sql").write_text(
            f"CREATE USER {account} IDENTIFIED BY '{server.password}';\nGRANT ALL ON *.* TO {account};\n"
        )
        (folder / "accounts.sql").chmod(0o644)
        places = [f"--socket={folder}/socket", f"--bind-address={HOST}", f"--port={server.port}"]
        setup = [f"--init-file={folder}/accounts.sql", "--character-set-server=utf8mb4"]
        with serving(folder, [program, *settings, *places, *setup], answers=server.answers):
            yield server
