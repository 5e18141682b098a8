"""A service's REST API, across dropped connections and restarts."""

import json
import sys
import time
from contextlib import suppress
from http.client import HTTPException
from typing import Any
from urllib.error import HTTPError, URLError
from urllib.parse import urlencode, urlsplit
from urllib.request import HTTPRedirectHandler, HTTPSHandler, Request, build_opener
from uuid import uuid4

from engine.tls import tls_context
from hopcontrol.terminal import print_lines

PATIENCE_SECONDS = 600
_ANSWER_SECONDS = 60
_LONGEST_PAUSE_SECONDS = 5
# From the service while its database is away, or from a proxy while the service is.
_AWAY = (502, 503, 504)


class ServiceError(Exception):
    """`status` is that of a refusal."""

    def __init__(self, message: str, status: int = 0) -> None:
        super().__init__(message)
        self.status = status


class ServiceLost(ServiceError):
    """What it has done with a request is not known."""


class _NoRedirects(HTTPRedirectHandler):
    """The login would go along."""

    def redirect_request(self, *_: object) -> None:
        return None


class Service:
    def __init__(self, url: str, authorization: str) -> None:
        self.url, self._authorization = url.rstrip("/"), authorization
        secure = [HTTPSHandler(context=tls_context())] if urlsplit(url).scheme == "https" else []
        self._opener = build_opener(_NoRedirects, *secure)
        self._has_been_there = False

    def get(self, path: str, **query: object) -> Any:
        return self._json(self._ask(self._request(path, query)))

    def post(self, path: str, body: dict[str, Any]) -> Any:
        """It has one key however often it is sent, so it launches one job."""
        request = self._request(path, {})
        request.data = json.dumps(body).encode()
        request.add_header("Content-Type", "application/json")
        request.add_header("Idempotency-Key", str(uuid4()))
        return self._json(self._ask(request))

    def lines(self, path: str, **query: object) -> list[str]:
        return self._ask(self._request(path, query)).decode(errors="replace").split("\n")[:-1]

    def _request(self, path: str, query: dict[str, object]) -> Request:
        address = f"{self.url}/api/{path}?{urlencode(query, errors='replace')}"
        return Request(address, headers={"Authorization": self._authorization})

    def _ask(self, request: Request) -> bytes:
        """A whole answer or none."""
        pause, lost_at = 0.1, None
        while True:
            try:
                with self._opener.open(request, timeout=_ANSWER_SECONDS) as answer:
                    self._has_been_there = True
                    return answer.read()
            except HTTPError as error:
                if error.code not in _AWAY:
                    raise ServiceError(self._refusal(error), error.code) from None
                cause = f"{error.code} {error.reason}"
            except URLError as error:
                # Nothing has been sent so far, and the address may well be wrong.
                if not self._has_been_there:
                    raise ServiceError(f"{self.url} cannot be reached: {error.reason}") from None
                cause = str(error.reason)
            except (OSError, HTTPException) as error:
                cause = type(error).__name__
            self._has_been_there = True
            if lost_at is None:
                lost_at = time.monotonic()
                print_lines([f"No answer from {self.url} ({cause}). Trying again"], sys.stderr)
            elif time.monotonic() - lost_at > PATIENCE_SECONDS:
                raise ServiceLost(f"{self.url} has not answered for {PATIENCE_SECONDS // 60} minutes ({cause})")
            time.sleep(pause := min(2 * pause, _LONGEST_PAUSE_SECONDS))

    def _refusal(self, error: HTTPError) -> str:
        if onward := error.headers.get("Location"):
            return f"{self.url} redirects to {onward}, which is not followed. Give the service's own address"
        with suppress(ValueError, TypeError, OSError, HTTPException), error:
            return _in_words(dict(json.load(error)))
        return f"{self.url} answers {error.code} {error.reason}. Is it the address of Hop Control?"

    def _json(self, content: bytes) -> Any:
        try:
            return json.loads(content)
        except ValueError:
            raise ServiceError(f"{self.url} does not answer in JSON. Is it the address of Hop Control?") from None


def _in_words(complaint: object) -> str:
    if isinstance(complaint, dict):
        named = ((name, _in_words(each)) for name, each in complaint.items())
        return " ".join(text if name in ("detail", "non_field_errors") else f"{name}: {text}" for name, text in named)
    return " ".join(map(_in_words, complaint)) if isinstance(complaint, list) else str(complaint)
