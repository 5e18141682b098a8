"""Sends requests for one transform copy, action or file, over connections that it keeps open."""

import io
import re
import ssl
import time
import urllib.request
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from http.client import HTTPException
from http.cookiejar import CookieJar
from typing import Any
from urllib.parse import parse_qsl, urljoin, urlsplit
from weakref import WeakSet

import urllib3
from urllib3 import BaseHTTPResponse, HTTPHeaderDict
from urllib3.connection import HTTPConnection, HTTPSConnection
from urllib3.exceptions import HTTPError, InvalidHeader

from engine.connectors.web.digest import digest_answer
from engine.connectors.web.messages import Reply, Request
from engine.connectors.web.settings import ClientSettings, Login, Proxy
from engine.connectors.web.urls import origin, shown
from engine.errors import HopError
from engine.locations.access import note_access
from engine.runtime.blocking import cut, until_stopped
from engine.runtime.log import Log, LogLevel
from engine.runtime.participant import Participant
from engine.tls import tls_context

MAX_REDIRECTS = 50
BUSY_STATUSES = (429, 503)
BUSY_PAUSE_SECONDS = 1
_CHUNK_BYTES = 65_536
_ESCAPE = re.compile("%[0-9a-fA-F]{2}")


class Client:
    def __init__(self, owner: Participant[Any] | None, settings: ClientSettings) -> None:
        """The owner's log shows the requests, and a stop of its run breaks them off."""
        self.cookies = CookieJar()
        self._owner, self._settings = owner, settings
        self._managers: dict[tuple[Proxy | None, bool], urllib3.PoolManager] = {}
        self._connections: WeakSet[HTTPConnection] = WeakSet()
        self._url = ""

    def send(self, request: Request, *, stream: bool = False) -> Reply:
        """Follows redirects. With `stream`, the body is left for `chunks` to read."""
        started, first_url, method = time.monotonic(), request.url, request.method.upper()
        login = self._settings.login
        offered = login if login and not login.only_when_asked else None
        asked_at, may_retry = "", self._settings.retries_when_busy
        for _ in range(MAX_REDIRECTS):
            trusted = login and origin(request.url) == origin(login.server or first_url)
            response = self._exchange(request, offered if trusted else None, stream=stream)
            asks = response.status == 401 and trusted and asked_at != request.url
            if login and asks and (wanted := self._login_asked_for(request, response, login)) is not offered:
                offered, asked_at = wanted, request.url
            elif response.status in BUSY_STATUSES and may_retry and self._owner:
                may_retry = False
                self._owner.sleep(_pause_asked_for(response))
            elif target := response.get_redirect_location():
                request = _redirected(request, response.status, target, login)
            else:
                if response.status < 300 and method not in ("HEAD", "OPTIONS"):
                    note_access(shown(first_url).partition("#")[0], writes=method != "GET")
                return Reply(request.url, response, round((time.monotonic() - started) * 1000))
            response.close()
        raise HopError(f"{shown(first_url)} redirects more than {MAX_REDIRECTS} times")

    def chunks(self, reply: Reply, *, unpacked: bool = True) -> Iterator[bytes]:
        """A streamed body, as it arrives."""
        forget = self._owner.execution.on_stop(reply.response.shutdown) if self._owner else lambda: None
        try:
            with self._failures(reply.url):
                while chunk := reply.response.read1(_CHUNK_BYTES, decode_content=unpacked):
                    yield chunk
            self._raise_if_stopped()
        finally:
            forget()
            reply.response.close()

    def close(self) -> None:
        for connection in tuple(self._connections):
            cut(connection.sock)
        for manager in self._managers.values():
            manager.clear()

    def _login_asked_for(self, request: Request, refusal: BaseHTTPResponse, login: Login) -> Login:
        with self._failures(request.url):
            digest = login.account and digest_answer(request, refusal, *login.account)
        return Login(lambda: digest) if digest else login

    def _exchange(self, request: Request, login: Login | None, *, stream: bool) -> BaseHTTPResponse:
        headers = request.headers.copy()
        if login and not headers.get(login.header, "").strip():
            headers[login.header] = login.value()
        if isinstance(request.body, io.IOBase):
            headers["Content-Length"] = str(request.body.seek(0, io.SEEK_END))
            request.body.seek(0)
        with self._failures(request.url):
            manager = self._manager(request.url)
            for_cookies = urllib.request.Request(request.url)
            self.cookies.add_cookie_header(for_cookies)
            if cookies := for_cookies.get_header("Cookie"):
                headers.setdefault("Cookie", cookies)
            call = partial(
                manager.urlopen,
                request.method,
                request.url,
                body=request.body,
                headers=headers,
                redirect=False,
                preload_content=not stream,
            )
            self._url = request.url
            if self._owner:
                _log(self._owner.log, request, headers)
            response = until_stopped(self._owner, call, self.close) if self._owner else call()
        if "Set-Cookie" in response.headers:
            self.cookies.extract_cookies(response._original_response, for_cookies)  # type: ignore[attr-defined]
        return response

    def _manager(self, url: str) -> urllib3.PoolManager:
        scheme, host, port = origin(url)
        route = self._settings.proxy_for(scheme, host, port), scheme == "https"
        if route not in self._managers:
            self._managers[route] = self._new_manager(*route)
        pool = self._managers[route].connection_from_url(url)
        # The pool forgets a connection while it is in use, which is just when a stop has to cut it.
        pool.ConnectionCls = partial(self._new_connection, _CONNECTIONS[pool.scheme or "http"])  # type: ignore[assignment]
        return self._managers[route]

    def _new_manager(self, proxy: Proxy | None, secure: bool) -> urllib3.PoolManager:
        settings = self._settings
        common: dict[str, Any] = {
            "timeout": urllib3.Timeout(connect=settings.connect_timeout, read=settings.read_timeout),
            "retries": _NoRetryOnTimeout(connect=0, read=1, other=0, respect_retry_after_header=False),
        }
        if secure:
            context = settings.tls or tls_context()
            common |= {"ssl_context": context, "cert_reqs": context.verify_mode}
        if proxy:
            login = {"Proxy-Authorization": proxy.authorization} if proxy.authorization else {}
            if proxy.url.startswith("https:"):
                common["proxy_ssl_context"] = tls_context()
            return urllib3.ProxyManager(proxy.url, proxy_headers=login, **common)
        return urllib3.PoolManager(**common)

    def _new_connection(self, kind: type[Any], **settings: Any) -> HTTPConnection:
        connection = kind(**settings)
        connection.written_url = lambda: self._url
        self._connections.add(connection)
        return connection

    def _raise_if_stopped(self) -> None:
        if self._owner:
            self._owner.raise_if_stopped()

    @contextmanager
    def _failures(self, url: str) -> Iterator[None]:
        try:
            yield
        except (HTTPError, HTTPException, OSError, ValueError) as error:
            self._raise_if_stopped()
            raise HopError(f"The request to {shown(url)} failed: {_cause(error)}") from None


class _Connection(HTTPConnection):
    """urllib3 turns `%2f` into `%2F`, which is another URL to a server that checks a signature over it."""

    written_url: Callable[[], str]

    def request(self, method: str, url: str, *arguments: Any, **settings: Any) -> None:
        written = self.written_url().partition("#")[0][-len(url) :]
        is_same = _ESCAPE.sub(lambda escape: escape[0].upper(), written) == url
        super().request(method, written if is_same else url, *arguments, **settings)


class _SecureConnection(_Connection, HTTPSConnection):
    pass


_CONNECTIONS = {"http": _Connection, "https": _SecureConnection}


class _NoRetryOnTimeout(urllib3.Retry):
    """One more try where an idle connection has gone, for a method that may be repeated, but none for a slow server."""

    def _is_read_error(self, err: Exception) -> bool:
        return isinstance(err, urllib3.exceptions.ProtocolError)


def _log(log: Log, request: Request, headers: HTTPHeaderDict) -> None:
    """Names only, since any value may be a key."""
    log.detailed(f"{request.method} {shown(request.url)}")
    if log.shows(LogLevel.DEBUG):
        parameters = [name for name, _ in parse_qsl(urlsplit(request.url).query)]
        size = len(request.body) if isinstance(request.body, bytes) else headers.get("Content-Length", 0)
        log.debug(f"Parameters: {', '.join(parameters) or 'none'}. Headers: {', '.join(headers)}. Body: {size} bytes")


def _redirected(request: Request, status: int, target: str, login: Login | None) -> Request:
    try:
        url = urljoin(request.url, target)
    except ValueError:
        raise HopError(f"{shown(request.url)} redirects to '{shown(target)}', which is no URL") from None
    headers = request.headers.copy()
    if origin(url) != origin(request.url):
        for name in ("Authorization", "Cookie", "Host", login.header if login else ""):
            headers.discard(name)
    if request.method != "HEAD" and (status == 303 or (status in (301, 302) and request.method == "POST")):
        headers.discard("Content-Type")
        return Request("GET", url, headers)
    return replace(request, url=url, headers=headers)


def _pause_asked_for(response: BaseHTTPResponse) -> float:
    try:
        return urllib3.Retry().get_retry_after(response) or BUSY_PAUSE_SECONDS
    except InvalidHeader:
        return BUSY_PAUSE_SECONDS


def _cause(error: BaseException) -> str:
    """The innermost error, since those around it repeat the URL with its query."""
    while inner := error.__cause__ or next((each for each in error.args if isinstance(each, Exception)), None):
        error = inner
    if isinstance(error, ssl.SSLCertVerificationError):
        return f"the server's certificate is not trusted: {error.verify_message}"
    if isinstance(error, UnicodeEncodeError):
        return f"a header cannot hold the character {error.object[error.start]!r}"
    return str(error)
