"""The `restconnection` metadata: a base URL, how to log in, and how the server gives out pages."""

import ssl
from dataclasses import replace
from enum import Enum
from typing import Any

from engine.connectors.web.key_stores import identify, trusting
from engine.connectors.web.oauth import AccessToken, OAuthSettings
from engine.connectors.web.settings import ClientSettings, Login, Proxy, basic, basic_login, proxy_url, timeout
from engine.definitions.options import options, tag
from engine.errors import HopError
from engine.runtime.participant import Participant
from engine.tls import tls_context

REST_CONNECTION = "restconnection"


class Paging(Enum):
    NONE = "NONE"
    LINK_HEADER = "LINK_HEADER"
    OFFSET_LIMIT = "OFFSET_LIMIT"
    PAGE_NUMBER = "PAGE_NUMBER"
    CURSOR = "CURSOR"
    BODY_CURSOR = "BODY_CURSOR"
    HEADER_CURSOR = "HEADER_CURSOR"
    BODY_NEXT_URL = "BODY_NEXT_URL"


@options
class RestConnection:
    base_url: str = tag(default="", label="Base URL")
    connect_timeout: str = ""
    read_timeout: str = ""

    ignore_ssl: bool = tag("ignoreSsl", default=False, label="Ignore SSL certificate check")
    trust_store: str = tag("trustStoreFile", default="")
    trust_store_password: str = tag("trustStorePassword", default="", secret=True)
    key_store: str = tag("keyStoreFile", default="")
    key_store_password: str = tag("keyStorePassword", default="", secret=True)

    proxy_scheme: str = ""
    proxy_host: str = ""
    proxy_port: str = ""
    proxy_username: str = ""
    proxy_password: str = tag(default="", secret=True)
    non_proxy_hosts: str = tag(default="", label="Bypass proxy for")

    auth_type: str = ""
    username: str = ""
    password: str = tag(default="", secret=True)
    non_preemptive_basic_auth: bool = False
    bearer_token: str = tag(default="", secret=True)
    auth_header_name: str = ""
    auth_header_prefix: str = ""
    auth_header_value: str = tag(default="", secret=True)
    oauth: OAuthSettings = tag(".", factory=OAuthSettings)

    paging: Paging = tag("pagination_type", default=Paging.NONE, label="Pagination strategy")
    page_param_name: str = ""
    offset_param_name: str = ""
    limit_param_name: str = ""
    default_limit: int = tag(default=0, label="Default batch size")
    cursor_json_path: str = ""
    cursor_x_path: str = ""
    next_page_url_json_path: str = ""
    next_page_url_x_path: str = ""

    def client_settings(self, owner: Participant[Any]) -> ClientSettings:
        route = ClientSettings(
            timeout(owner, self.connect_timeout),
            timeout(owner, self.read_timeout),
            self._tls(owner),
            self._proxy(owner),
            retries_when_busy=True,
        )
        login = self._login(owner, route)
        return replace(route, login=login and replace(login, server=owner.resolve(self.base_url).strip()))

    def _tls(self, owner: Participant[Any]) -> ssl.SSLContext | None:
        if not (self.ignore_ssl or self.trust_store or self.key_store):
            return None
        if self.trust_store and not self.ignore_ssl:
            context = trusting(owner.locate(self.trust_store), owner.password(self.trust_store_password))
        else:
            context = tls_context(verify=not self.ignore_ssl)
        if self.key_store:
            identify(context, owner.locate(self.key_store), owner.password(self.key_store_password))
        return context

    def _proxy(self, owner: Participant[Any]) -> Proxy | None:
        url = proxy_url(owner, self.proxy_host, self.proxy_port, self.proxy_scheme)
        user = owner.resolve(self.proxy_username)
        authorization = user and basic(user, owner.password(self.proxy_password))
        return Proxy(url, authorization, owner.resolve(self.non_proxy_hosts)) if url else None

    def _login(self, owner: Participant[Any], route: ClientSettings) -> Login | None:
        # Connections from before there was a choice hold an API key.
        kind = self.auth_type.strip().lower() or "api key"
        if kind == "basic" and self.username and self.password:
            user, password = owner.resolve(self.username), owner.password(self.password)
            return basic_login(user, password, only_when_asked=self.non_preemptive_basic_auth)
        if kind == "bearer" and (token := owner.password(self.bearer_token)):
            return _fixed_login("Authorization", f"Bearer {token}")
        if kind == "api key" and self.auth_header_name and (key := owner.password(self.auth_header_value)):
            return _fixed_login(owner.resolve(self.auth_header_name), f"{owner.resolve(self.auth_header_prefix)} {key}")
        if kind == "oauth 2":
            return Login(AccessToken(owner, self.oauth, route).header)
        return None


def _fixed_login(header: str, value: str) -> Login:
    if not value.strip().isprintable():
        raise HopError(f"The REST connection's value for the header {header} has a line break or control character")
    return Login(value.strip, header)
