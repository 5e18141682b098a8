"""Calls a URL that is itself a secret."""

import json
from http.client import HTTPException
from urllib.error import URLError
from urllib.parse import unquote
from urllib.request import HTTPHandler, HTTPSHandler, OpenerDirector, ProxyHandler, Request, UnknownHandler

import urllib3

from engine.masking import Mask
from engine.tls import tls_context
from jobs import limits
from jobs.alerts.errors import NotDelivered, require_success


def call(address: str, who: str, body: object = None) -> None:
    """A JSON POST, or a GET if there is no body. `who` is what an error calls the other end."""
    url = urllib3.util.parse_url(address)
    try:
        status = _request(url, body)
    except OSError as error:
        cause = error.reason if isinstance(error, URLError) else error
        # An error about a certificate names the host.
        raise NotDelivered(f"{who} cannot be reached: {Mask([url.host or ''])(str(cause))}") from None
    except HTTPException:
        raise NotDelivered(f"{who} did not answer in HTTP") from None
    require_success(status, who)


def _request(url: urllib3.util.Url, body: object) -> int:
    """Through the proxy that the environment names. It follows no redirect, which would drop the body."""
    headers = urllib3.make_headers(user_agent="Hop Control", basic_auth=url.auth and unquote(url.auth))
    opener = OpenerDirector()
    for handler in (ProxyHandler(), HTTPHandler(), HTTPSHandler(context=tls_context()), UnknownHandler()):
        opener.add_handler(handler)
    request = Request(url._replace(auth=None).url, headers=headers)
    if body is not None:
        request.data = json.dumps(body).encode()
        request.add_header("Content-Type", "application/json")
    with opener.open(request, timeout=limits.ALERT_SECONDS) as response:
        return response.status
