"""A throw-away Redis server."""

import shutil
from contextlib import contextmanager

import redis

from tests.servers.programs import HOST, find_program, free_port, server_folder, serving


@contextmanager
def running_redis(certificates=None):
    """Gives its URL."""
    with restartable_redis(certificates) as (url, _):
        yield url


@contextmanager
def restartable_redis(certificates=None):
    """Gives its URL and its process. A restart loses everything. With `make_private_authority`'s folder, it has TLS."""
    port = free_port()
    url = f"{'rediss' if certificates else 'redis'}://{HOST}:{port}/0"

    def answers():
        try:
            with redis.Redis.from_url(url + "?ssl_cert_reqs=none" * bool(certificates)) as client:
                return client.ping()
        except redis.ConnectionError:
            return False

    command = [find_program("redis-server"), "--bind", HOST, "--port", "0" if certificates else str(port), "--save", ""]
    with server_folder() as folder:
        if certificates:
            command += ["--tls-port", str(port), "--tls-auth-clients", "no"]
            for option, name in (("--tls-cert-file", "server.pem"), ("--tls-key-file", "server-key.pem")):
                command += [option, shutil.copyfile(certificates / name, folder / name)]
                (folder / name).chmod(0o644)
        with serving(folder, command, answers=answers) as process:
            yield url, process
