"""Answers a server that asks for a Digest login."""

import re
import urllib.request

from urllib3 import BaseHTTPResponse

from engine.connectors.web.messages import Request


def digest_answer(request: Request, refusal: BaseHTTPResponse, user: str, password: str) -> str | None:
    """The Authorization header's value, or None if the server asks for no Digest."""
    challenges = [each for each in refusal.headers.getlist("WWW-Authenticate") if each.lower().startswith("digest ")]
    if not challenges:
        return None
    # A server lists its strongest algorithm first, and every Python knows MD5.
    challenge = next((each for each in challenges if not re.search(r'algorithm="?SHA', each)), challenges[0])
    parameters = urllib.request.parse_keqv_list(urllib.request.parse_http_list(challenge.partition(" ")[2]))
    passwords = urllib.request.HTTPPasswordMgrWithDefaultRealm()
    passwords.add_password(None, request.url, user, password)
    handler = urllib.request.HTTPDigestAuthHandler(passwords)
    answer = handler.get_authorization(urllib.request.Request(request.url, method=request.method), parameters)
    return f"Digest {answer or ''}"
