"""Calls the servlets of a Hop Server."""

from urllib.parse import urlencode

import urllib3

from engine.definitions.node import Node, parse_xml
from engine.definitions.options import options, tag
from engine.definitions.passwords import reveal_password
from engine.definitions.variables import Variables
from engine.errors import DefinitionError, HopError
from engine.values.java_regex import compile_pattern

# Preparing a pipeline opens its connections, which can take minutes.
_COMMAND_TIMEOUT = urllib3.Timeout(connect=15, read=600)
_POLL_TIMEOUT = urllib3.Timeout(connect=15, read=60)


class Unreachable(HopError):
    """The same call may work in a moment."""


@options
class ServerSettings:
    name: str = ""
    hostname: str = ""
    port: str = ""
    path: str = tag("webAppName", default="")
    username: str = ""
    password: str = ""
    uses_tls: bool = tag("sslMode", default=False)
    proxy_host: str = tag("proxyHostname", default="")
    proxy_port: str = tag("proxyPort", default="")
    hosts_without_proxy: str = tag("nonProxyHosts", default="")


class HopServer:
    def __init__(self, settings: ServerSettings, variables: Variables) -> None:
        resolve = variables.resolve
        host, path = resolve(settings.hostname).strip(), resolve(settings.path).strip("/ ")
        if not host:
            raise DefinitionError(f"The Hop server '{settings.name}' has no host name")
        self._url = _origin(settings.uses_tls, host, resolve(settings.port)) + (f"/{path}" if path else "")
        self._name = settings.name
        login = f"{resolve(settings.username)}:{reveal_password(settings.password, variables)}"
        self._headers = urllib3.make_headers(basic_auth=login, basic_auth_encoding="utf-8")
        proxy, direct = resolve(settings.proxy_host), resolve(settings.hosts_without_proxy)
        self._http = urllib3.PoolManager()
        if proxy and not (direct and compile_pattern(direct).fullmatch(host)):
            self._http = urllib3.ProxyManager(_origin(False, proxy, resolve(settings.proxy_port)))

    def __str__(self) -> str:
        return f"Hop server '{self._name}' at {self._url}"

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
        url = f"{self._url}/hop/{servlet}/?{urlencode({**query, 'xml': 'Y'})}"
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


def _origin(tls: bool, host: str, port: str) -> str:
    host = f"[{host}]" if ":" in host and not host.startswith("[") else host
    return f"{'https' if tls else 'http'}://{host}" + (f":{port.strip()}" if port.strip() else "")
