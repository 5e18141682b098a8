"""Files under `http://` and `https://`, which can only be read."""

import errno
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from email.utils import parsedate_to_datetime
from typing import IO, NoReturn
from urllib.parse import SplitResult, unquote

from engine.connectors.web.client import Client
from engine.connectors.web.messages import Reply, Request, header_list
from engine.connectors.web.settings import ClientSettings, basic_login
from engine.errors import HopError
from engine.locations.location import Mode
from engine.locations.remote import TIMEOUT_SECONDS, Facts, RemoteLocation


class HttpLocation(RemoteLocation):
    """Its path and query are sent as they were written, since a signature may cover them."""

    def __init__(self, server: SplitResult, path: str, facts: Facts | None = None) -> None:
        super().__init__(server, path.partition("?")[0], facts)
        self._target = "/" + path.lstrip("/")

    @staticmethod
    def _decoded(path: str) -> str:
        return path

    @property
    def uri(self) -> str:
        return self._server.geturl() + self._target

    @contextmanager
    def _asking(self, method: str) -> Iterator[tuple[Client, Reply]]:
        server = self._server
        login = basic_login(unquote(server.username or ""), unquote(server.password or ""))
        settings = ClientSettings(TIMEOUT_SECONDS, TIMEOUT_SECONDS, login=login, proxies_of_environment=True)
        url = f"{server.scheme}://{server.netloc.rpartition('@')[2]}{self._target}"
        with closing(Client(None, settings)) as client:
            reply = client.send(Request(method, url, header_list([("Accept", "*/*")])), stream=True)
            with closing(reply.response):
                # A URL that is signed for GET refuses HEAD, and so do some servers.
                if method == "GET" and reply.status in (404, 410):
                    raise FileNotFoundError(errno.ENOENT, "No such file or directory", str(self))
                if method == "GET" and not reply.is_success:
                    raise HopError(f"{self} answered with status {reply.status} {reply.response.reason}")
                yield client, reply

    def _look(self) -> Facts:
        with self._asking("HEAD") as (_, reply):
            if reply.is_success:
                return _facts_of(reply)
        with self._asking("GET") as (_, reply):
            return _facts_of(reply)

    def _list(self) -> dict[str, Facts | None]:
        return {}

    def _download(self, target: IO[bytes]) -> None:
        with self._asking("GET") as (client, reply):
            target.writelines(client.chunks(reply))

    def is_folder(self) -> bool:
        return False

    def is_writable(self) -> bool:
        return False

    def open(self, mode: Mode) -> IO[bytes]:
        return super().open(mode) if mode == "rb" else self._refuse()

    def _upload(self, source: IO[bytes], mode: Mode) -> None:
        self._refuse()

    def make_folders(self) -> None:
        self._refuse()

    def _remove(self) -> None:
        self._refuse()

    def _refuse(self) -> NoReturn:
        raise HopError(f"{self} is on a web server, where it can only be read")


def _facts_of(reply: Reply) -> Facts:
    headers, modified_ms = reply.response.headers, 0
    with suppress(ValueError):
        modified_ms = int(parsedate_to_datetime(headers.get("Last-Modified", "")).timestamp() * 1000)
    # Some servers answer HEAD with a length of 0 for what they make on demand.
    length = headers.get("Content-Length", "")
    size = int(length) if length.isdecimal() and "Content-Encoding" not in headers else 0
    return Facts(False, size or None, modified_ms)
