"""A throw-away Redis server."""

from contextlib import contextmanager

import redis

from tests.servers.programs import HOST, find_program, free_port, server_folder, serving


@contextmanager
def running_redis():
    """Gives its URL."""
    with restartable_redis() as (url, _):
        yield url


@contextmanager
def restartable_redis():
    """Gives its URL and its process. A restart loses everything."""
    port = free_port()
    url = f"redis://{HOST}:{port}/0"

    def answers():
        try:
            with redis.Redis.from_url(url) as client:
                return client.ping()
        except redis.ConnectionError:
            return False

    command = [find_program("redis-server"), "--bind", HOST, "--port", str(port), "--save", ""]
    with server_folder() as folder, serving(folder, command, answers=answers) as process:
        yield url, process
