"""OAuth 2 access tokens, fetched when they are first needed and again before they run out."""

import json
import time
from contextlib import closing
from enum import Enum
from typing import Any

from engine.connectors.web.client import Client
from engine.connectors.web.messages import Request, header_list
from engine.connectors.web.settings import ClientSettings, basic
from engine.connectors.web.urls import form, shown
from engine.definitions.options import options, tag
from engine.errors import HopError
from engine.locations.access import accesses_told_to
from engine.runtime.participant import Participant

DEFAULT_LIFETIME_SECONDS = 300
RENEW_EARLY_SECONDS = 30


class Grant(Enum):
    CLIENT_CREDENTIALS = "client_credentials"
    REFRESH_TOKEN = "refresh_token"


@options
class OAuthSettings:
    token_url: str = tag("oauth2_token_url", default="")
    grant: Grant = tag("oauth2_grant", default=Grant.CLIENT_CREDENTIALS)
    client_id: str = tag("oauth2_client_id", default="")
    client_secret: str = tag("oauth2_client_secret", default="", secret=True)
    refresh_token: str = tag("oauth2_refresh_token", default="", secret=True)
    scope: str = tag("oauth2_scope", default="")
    credentials_in_body: bool = tag("oauth2_credentials_in_body", default=False)


class AccessToken:
    def __init__(self, owner: Participant[Any], settings: OAuthSettings, route: ClientSettings) -> None:
        self._owner, self._settings, self._route = owner, settings, route
        self._token, self._good_until = "", 0.0

    def header(self) -> str:
        if time.monotonic() >= self._good_until:
            self._renew()
        return f"Bearer {self._token}"

    def _renew(self) -> None:
        request = self._request()
        # A token is no data.
        with accesses_told_to(None), closing(Client(self._owner, self._route)) as client:
            reply = client.send(request)
        if not reply.is_success:
            raise HopError(f"{shown(request.url)} gave no OAuth 2 token (status {reply.status}): {reply.text()[:500]}")
        try:
            answer = json.loads(reply.content)
            self._token, lifetime = answer["access_token"], float(answer.get("expires_in") or DEFAULT_LIFETIME_SECONDS)
        except (ValueError, KeyError, TypeError):
            raise HopError(f"The answer of {shown(request.url)} is not JSON with an access_token") from None
        self._good_until = time.monotonic() + lifetime - RENEW_EARLY_SECONDS

    def _request(self) -> Request:
        owner, settings = self._owner, self._settings
        if not settings.token_url:
            raise HopError("The REST connection has no OAuth 2 token URL")
        client_id, secret = owner.resolve(settings.client_id), owner.password(settings.client_secret)
        fields = {
            "grant_type": settings.grant.value,
            "refresh_token": owner.password(settings.refresh_token) if settings.grant is Grant.REFRESH_TOKEN else "",
            "scope": owner.resolve(settings.scope),
            "client_id": client_id,
            "client_secret": secret if settings.credentials_in_body else "",
        }
        headers = header_list([("Accept", "application/json"), ("Content-Type", "application/x-www-form-urlencoded")])
        if client_id and not settings.credentials_in_body:
            headers["Authorization"] = basic(client_id, secret)
        body = form((name, value) for name, value in fields.items() if value)
        return Request("POST", owner.resolve(settings.token_url), headers, body.encode())
