"""The exchange with the provider. Authlib makes the state, nonce and PKCE challenge, and checks the ID token."""

import logging
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import Any

import requests
from authlib.integrations.base_client import InvalidIDTokenError, MismatchingIssuerError
from authlib.integrations.django_client import DjangoOAuth2App, OAuth, OAuthError
from authlib.integrations.requests_client import OAuth2Session
from authlib.oidc.discovery import get_well_known_url
from django.conf import settings
from django.http import HttpRequest
from django.urls import reverse
from requests.adapters import HTTPAdapter

from engine.tls import tls_context
from jobs import limits
from jobs.database import release_connection
from jobs.errors import Refused
from jobs.sign_on.claims import Person

logger = logging.getLogger(__name__)


class Failed(Refused):
    """The cause stays out of the message, and so of the audit trail: anyone can send one in the provider's name."""

    def __init__(self, message: str, cause: str = "") -> None:
        super().__init__(message)
        self.cause = cause


class Unavailable(Failed):
    status = 503


class _SystemTrust(HTTPAdapter):
    _context = tls_context()

    def build_connection_pool_key_attributes(self, *args: Any, **kwargs: Any) -> Any:
        host, pool = super().build_connection_pool_key_attributes(*args, **kwargs)
        return host, {**pool, "ssl_context": self._context}


class _Session(OAuth2Session):
    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        self.mount("https://", _SystemTrust())


class _Client(DjangoOAuth2App):
    client_cls: Any = _Session


class Provider:
    """For one request. Nothing is remembered, so no browser is sent to a provider that is down, and no key is old."""

    def __init__(self, request: HttpRequest) -> None:
        self._request = request
        self._client = OAuth().register(
            "provider",
            client_cls=_Client,
            client_id=settings.OIDC_CLIENT_ID,
            client_secret=settings.OIDC_CLIENT_SECRET,
            server_metadata_url=get_well_known_url(settings.OIDC_ISSUER, external=True),
            client_kwargs={
                "scope": " ".join(dict.fromkeys(["openid", *settings.OIDC_SCOPES])),
                "code_challenge_method": "S256",
                "default_timeout": limits.PROVIDER_SECONDS,
            },
        )

    def begin(self, destination: str) -> str:
        """Gives the address of the provider's sign-in page."""
        return_to = self._request.build_absolute_uri(reverse("sign-on-return"))
        with _failures_explained():
            self._discover()
            attempt = self._client.create_authorization_url(return_to)
        self._client.save_authorize_data(self._request, redirect_uri=return_to, destination=destination, **attempt)
        return attempt["url"]

    def destination(self) -> str | None:
        """What `begin` was given. None unless this browser began the sign-in that it returns from."""
        attempt = self._client.framework.get_state_data(self._request.session, self._request.GET.get("state"))
        return attempt["destination"] if attempt else None

    def finish(self) -> Person:
        # Else a provider that hangs would leave none for the local admin.
        release_connection()
        with _failures_explained():
            metadata = self._discover()
            token = self._client.authorize_access_token(self._request)
            if "id_token" not in token:
                raise ValueError("It has no ID token.")
            claims = token["userinfo"]
            if settings.OIDC_GROUPS_CLAIM not in claims and "userinfo_endpoint" in metadata:
                claims = {**self._client.userinfo(token=token), **claims}
        return Person.from_claims(claims)

    def _discover(self) -> dict[str, Any]:
        # The client's own timeout leaves out the name's lookup, and starts anew for each of the host's addresses.
        waiter = ThreadPoolExecutor(1, "discovery")
        answer = waiter.submit(self._client.load_server_metadata)
        waiter.shutdown(wait=False)
        return answer.result(limits.PROVIDER_SECONDS)


@contextmanager
def _failures_explained() -> Iterator[None]:
    try:
        yield
    # For an answer of the wrong shape, Authlib lets through whatever Python raises.
    except Exception as error:
        logger.warning("Single sign-on failed: %r", f"{type(error).__name__}: {error}")
        raise _refusal_for(error) from None


def _refusal_for(error: Exception) -> Failed:
    if isinstance(error, requests.exceptions.SSLError):
        return Unavailable("There is no trusted connection to the provider. The service's log says why.")
    if isinstance(error, requests.ConnectionError | requests.Timeout | TimeoutError):
        return Unavailable("The provider is not answering. Try again later, or sign in with a password.")
    if isinstance(error, MismatchingIssuerError):
        return Failed("HOPCONTROL_OIDC_ISSUER is not the name that the provider gives itself.", error.description)
    if isinstance(error, InvalidIDTokenError):
        return Failed("The provider's ID token is not valid.", error.description or str(error.error))
    if isinstance(error, OAuthError):
        return Failed(
            "The provider turned the sign-in down.", ": ".join(filter(None, (error.error, error.description)))
        )
    return Unavailable("The provider's answer cannot be used.", str(error))
