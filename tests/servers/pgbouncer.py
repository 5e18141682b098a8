"""A throw-away PgBouncer in transaction mode."""

from contextlib import contextmanager
from dataclasses import replace

from tests.servers.programs import HOST, find_program, free_port, server_folder, serving


@contextmanager
def running_pgbouncer(postgresql, **settings):
    """Yields `postgresql` as it is reached through the pool. `settings` are those of pgbouncer.ini."""
    program = find_program("pgbouncer", "/usr/sbin")
    pool = replace(postgresql, port=free_port(), process=None)
    settings = {
        "listen_addr": HOST,
        "listen_port": pool.port,
        "unix_socket_dir": "",
        "auth_type": "plain",
        "auth_file": "users.txt",
        "pool_mode": "transaction",
        # So that a client's next transaction meets another session of the server, wherever there are several.
        "server_round_robin": 1,
        **settings,
    }
    lines = ["[databases]", f"* = host={postgresql.host} port={postgresql.port}", "[pgbouncer]"]
    lines += [f"{name} = {value}" for name, value in settings.items()]
    with server_folder() as folder:
        for name, text in {"pgbouncer.ini": "\n".join(lines), "users.txt": f'"{pool.user}" "{pool.password}"'}.items():
            (folder / name).write_text(text + "\n")
            (folder / name).chmod(0o644)
        with serving(folder, [program, "pgbouncer.ini"], answers=pool.answers) as process:
            yield replace(pool, process=process)
