"""Calls the servlets of a Hop Server. It needs no Polars, so a worker can afford it."""

from dataclasses import dataclass, field
from typing import Any
from urllib.parse import urlencode

import urllib3

from engine.definitions.node import Node, parse_xml
from engine.errors import HopError
from engine.tls import tls_context

# Preparing a pipeline opens its connections, which can take minutes.
_COMMAND_TIMEOUT = urllib3.Timeout(connect=15, read=600)
_POLL_TIMEOUT = urllib3.Timeout(connect=15, read=60)


class Unreachable(HopError):
    """The same call may work in a moment."""


@dataclass(frozen=True)
class Address:
    name: str
    url: str
    # The user name, a colon and the password.
    login: str = field(repr=False)
    proxy: str = ""


class HopServer:
    def __init__(self, address: Address) -> None:
        self.address = address
        self._headers = urllib3.make_headers(basic_auth=address.login, basic_auth_encoding="utf-8")
        tls: dict[str, Any] = {"ssl_context": tls_context()} if address.url.startswith("https:") else {}
        self._http = urllib3.ProxyManager(address.proxy, **tls) if address.proxy else urllib3.PoolManager(**tls)

    def __str__(self) -> str:
        return f"Hop server '{self.address.name}' at {self.address.url}"

    def command(self, servlet: str, body: bytes | None = None, **query: object) -> Node:
        """The `<webresult>`, whatever it says."""
        return self._call(servlet, body, query, _COMMAND_TIMEOUT)

    def poll(self, servlet: str, **query: object) -> Node:
        reply = self._call(servlet, None, query, _POLL_TIMEOUT)
        if reply.name == "webresult":
            raise HopError(f"{self} no longer knows the run, and may have been restarted: {reply.get('message')}")
        return reply

    def accepted(self, reply: Node) -> Node:
        if reply.get("result").upper() != "OK":
            # Hop's messages go on with a Java stack trace.
            lines = (line for line in reply.get("message").splitlines() if not line.startswith("\t"))
            raise HopError(f"{self} refused: {' '.join(dict.fromkeys(filter(None, map(str.strip, lines))))}")
        return reply

    def close(self) -> None:
        self._http.clear()

    def _call(self, servlet: str, body: bytes | None, query: dict[str, object], timeout: urllib3.Timeout) -> Node:
        url = f"{self.address.url}/hop/{servlet}/?{urlencode({**query, 'xml': 'Y'})}"
        headers = {**self._headers, "Content-Type": "application/octet-stream"}
        try:
            response = self._http.request(
                "GET" if body is None else "POST", url, body=body, headers=headers, timeout=timeout, retries=False
            )
        except urllib3.exceptions.HTTPError as error:
            raise Unreachable(f"{self} cannot be reached: {error.__cause__ or error}") from None
        if response.status == 401:
            raise HopError(f"{self} does not accept the user name and password")
        if response.status != 200:
            failure = Unreachable if response.status >= 500 or response.status == 429 else HopError
            raise failure(f"{self} answered {servlet} with HTTP {response.status} {response.reason}")
        return parse_xml(response.data.strip(), f"The reply of {self} to {servlet}")
