"""Sends requests for one transform copy or action, over connections that it keeps open."""

import io
import ssl
import time
import urllib.request
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from http.client import HTTPException
from http.cookiejar import CookieJar
from typing import Any
from urllib.parse import urljoin
from weakref import WeakSet

import urllib3
from urllib3 import BaseHTTPResponse
from urllib3.connection import HTTPConnection
from urllib3.exceptions import HTTPError, InvalidHeader

from engine.errors import HopError
from engine.runtime.blocking import cut, until_stopped
from engine.runtime.participant import Participant
from engine.tls import tls_context
from engine.web.digest import digest_answer
from engine.web.messages import Reply, Request
from engine.web.settings import ClientSettings, Login
from engine.web.urls import origin, shown

MAX_REDIRECTS = 50
BUSY_STATUSES = (429, 503)
BUSY_PAUSE_SECONDS = 1
_CHUNK_BYTES = 65_536


class Client:
    def __init__(self, owner: Participant[Any], settings: ClientSettings) -> None:
        self.cookies = CookieJar()
        self._owner, self._settings = owner, settings
        self._managers: dict[tuple[bool, bool], urllib3.PoolManager] = {}
        self._connections: WeakSet[HTTPConnection] = WeakSet()

    def send(self, request: Request, *, stream: bool = False) -> Reply:
        """Follows redirects. With `stream`, the body is left for `chunks` to read."""
        started, first_url = time.monotonic(), request.url
        login = self._settings.login
        offered = login if login and not login.only_when_asked else None
        asked_at, may_retry = "", self._settings.retries_when_busy
        for _ in range(MAX_REDIRECTS):
            trusted = login and origin(request.url) == origin(login.server or first_url)
            response = self._exchange(request, offered if trusted else None, stream=stream)
            asks = response.status == 401 and trusted and asked_at != request.url
            if login and asks and (wanted := self._login_asked_for(request, response, login)) is not offered:
                offered, asked_at = wanted, request.url
            elif response.status in BUSY_STATUSES and may_retry:
                may_retry = False
                self._owner.sleep(_pause_asked_for(response))
            elif target := response.get_redirect_location():
                request = _redirected(request, response.status, target, login)
            else:
                return Reply(request.url, response, round((time.monotonic() - started) * 1000))
            response.close()
        raise HopError(f"{shown(first_url)} redirects more than {MAX_REDIRECTS} times")

    def chunks(self, reply: Reply, *, unpacked: bool = True) -> Iterator[bytes]:
        """A streamed body, as it arrives."""
        forget = self._owner.execution.on_stop(reply.response.shutdown)
        try:
            with self._failures(reply.url):
                while chunk := reply.response.read1(_CHUNK_BYTES, decode_content=unpacked):
                    yield chunk
            self._owner.raise_if_stopped()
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
            self._owner.log.detailed(f"{request.method} {shown(request.url)}")
            call = partial(
                manager.urlopen,
                request.method,
                request.url,
                body=request.body,
                headers=headers,
                redirect=False,
                preload_content=not stream,
            )
            response = until_stopped(self._owner, call, self.close)
        if "Set-Cookie" in response.headers:
            self.cookies.extract_cookies(response._original_response, for_cookies)  # type: ignore[attr-defined]
        return response

    def _manager(self, url: str) -> urllib3.PoolManager:
        scheme, host, _ = origin(url)
        proxy = self._settings.proxy
        route = bool(proxy and proxy.serves(host)), scheme == "https"
        if route not in self._managers:
            self._managers[route] = self._new_manager(*route)
        pool = self._managers[route].connection_from_url(url)
        # The pool forgets a connection while it is in use, which is just when a stop has to cut it.
        pool.ConnectionCls = partial(self._new_connection, type(pool).ConnectionCls)  # type: ignore[assignment]
        return self._managers[route]

    def _new_manager(self, proxied: bool, secure: bool) -> urllib3.PoolManager:
        settings = self._settings
        common: dict[str, Any] = {
            "timeout": urllib3.Timeout(connect=settings.connect_timeout, read=settings.read_timeout),
            "retries": _NoRetryOnTimeout(connect=0, read=1, other=0, respect_retry_after_header=False),
        }
        if secure:
            context = settings.tls or tls_context()
            common |= {"ssl_context": context, "cert_reqs": context.verify_mode}
        if proxied and settings.proxy:
            login = {"Proxy-Authorization": settings.proxy.authorization} if settings.proxy.authorization else {}
            if settings.proxy.url.startswith("https:"):
                common["proxy_ssl_context"] = tls_context()
            return urllib3.ProxyManager(settings.proxy.url, proxy_headers=login, **common)
        return urllib3.PoolManager(**common)

    def _new_connection(self, kind: type[Any], **settings: Any) -> HTTPConnection:
        connection = kind(**settings)
        self._connections.add(connection)
        return connection

    @contextmanager
    def _failures(self, url: str) -> Iterator[None]:
        try:
            yield
        except (HTTPError, HTTPException, OSError, ValueError) as error:
            self._owner.raise_if_stopped()
            raise HopError(f"The request to {shown(url)} failed: {_cause(error)}") from None


class _NoRetryOnTimeout(urllib3.Retry):
    """One more try where an idle connection has gone, for a method that may be repeated, but none for a slow server."""

    def _is_read_error(self, err: Exception) -> bool:
        return isinstance(err, urllib3.exceptions.ProtocolError)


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
