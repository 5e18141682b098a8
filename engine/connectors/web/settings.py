"""How a client reaches a server and logs in to it."""

import base64
import re
import ssl
from collections.abc import Callable
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from typing import Any
from urllib.parse import unquote, urlsplit
from urllib.request import getproxies, proxy_bypass

from engine.runtime.participant import Participant

DEFAULT_PROXY_PORT = 8080


@dataclass(frozen=True)
class Login:
    # Called for each request, since a token may run out.
    value: Callable[[], str]
    header: str = "Authorization"
    # Any URL of the one server that may see it. Without one, that is the server first asked.
    server: str = ""
    only_when_asked: bool = False
    # The user and password, with which a Digest challenge is answered.
    account: tuple[str, str] | None = field(default=None, repr=False)


@dataclass(frozen=True)
class Proxy:
    url: str
    authorization: str = field(default="", repr=False)
    # Host names with `*`, apart by `|`, `,` or `;`.
    exceptions: str = ""

    def serves(self, host: str) -> bool:
        return not any(fnmatchcase(host, each.strip().lower()) for each in re.split("[|,;]", self.exceptions))


@dataclass(frozen=True)
class ClientSettings:
    # In seconds. None waits for ever.
    connect_timeout: float | None = None
    read_timeout: float | None = None
    # None verifies against the system's certificates.
    tls: ssl.SSLContext | None = None
    proxy: Proxy | None = None
    login: Login | None = None
    # Whether a 429 or 503 is tried once more, as Hop's transforms do and its actions do not.
    retries_when_busy: bool = False
    # Whether HTTP_PROXY, HTTPS_PROXY and NO_PROXY choose the proxy.
    proxies_of_environment: bool = False

    def proxy_for(self, scheme: str, host: str, port: int) -> Proxy | None:
        if not self.proxies_of_environment:
            return self.proxy if self.proxy and self.proxy.serves(host) else None
        address = getproxies().get(scheme)
        if not address or proxy_bypass(f"{host}:{port}"):
            return None
        parts = urlsplit(address if "://" in address else f"http://{address}")
        login = parts.username and basic(unquote(parts.username), unquote(parts.password or ""))
        return Proxy(f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}", login or "")


def basic(user: str, password: str) -> str:
    return "Basic " + base64.b64encode(f"{user}:{password}".encode()).decode()


def basic_login(user: str, password: str, *, server: str = "", only_when_asked: bool = False) -> Login | None:
    if not user.strip() and not password:
        return None
    return Login(
        lambda: basic(user, password), server=server, only_when_asked=only_when_asked, account=(user, password)
    )


def timeout(owner: Participant[Any], milliseconds: str) -> float | None:
    return max(owner.number(milliseconds, "The timeout", blank=0), 0) / 1000 or None


def proxy_url(owner: Participant[Any], host: str, port: str, scheme: str = "") -> str:
    """Empty if there is no host."""
    host, scheme = owner.resolve(host).strip(), owner.resolve(scheme).strip().lower() or "http"
    usual_port = 443 if scheme == "https" else DEFAULT_PROXY_PORT
    return host and f"{scheme}://{host}:{owner.number(port, 'The proxy port', blank=usual_port)}"
