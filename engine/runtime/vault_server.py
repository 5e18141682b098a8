"""Reads a secret from Vault or OpenBao. It takes nothing from the environment, or from the user's home."""

import ssl
from dataclasses import dataclass, field
from typing import Any

import requests
from cryptography import x509
from cryptography.hazmat.primitives.serialization import Encoding
from hvac.adapters import RawAdapter
from requests.adapters import HTTPAdapter

from engine.errors import HopError
from engine.tls import tls_context


@dataclass(frozen=True, kw_only=True)
class VaultServer:
    address: str
    token: str = field(repr=False)
    namespace: str
    verifies_certificate: bool
    # As PEM. Without any, the system's are trusted.
    authorities: bytes
    timeouts: tuple[int, int]

    def read(self, path: str) -> dict[str, Any]:
        reply = self._get(path)
        try:
            body = dict(reply.json())
        except (ValueError, TypeError):
            body = {}
        if reply.status_code == 200 and isinstance(secret := (body.get("data") or {}).get("data"), dict):
            return secret
        said = " ".join(" ".join(map(str, body.get("errors") or [])).split())
        if reply.status_code == 200:
            raise HopError(f"'{path}' is no secret of version 2 of the KV engine, whose paths read MOUNT/data/NAME")
        if reply.status_code == 404:
            raise HopError(f"{self.address} has no secret at '{path}'. Such a path reads MOUNT/data/NAME")
        raise HopError(f"{self.address} answered {reply.status_code} for '{path}': {said or reply.reason}")

    def _get(self, path: str) -> requests.Response:
        with requests.Session() as session:
            session.trust_env = False
            if self.address.lower().startswith("https:"):
                session.mount("https://", _WithOwnTrust(self._tls()))
            # hvac's Client would fill gaps from VAULT_* variables. A redirect would take the token along.
            vault = RawAdapter(
                self.address,
                self.token,
                namespace=self.namespace,
                timeout=self.timeouts,
                session=session,
                allow_redirects=False,
                ignore_exceptions=True,
            )
            try:
                return vault.get(f"/v1/{path}")
            except (requests.RequestException, ValueError) as error:
                raise HopError(f"{self.address} cannot be asked for '{path}': {_first_cause(error)}") from None

    def _tls(self) -> ssl.SSLContext:
        if not (self.verifies_certificate and self.authorities):
            return tls_context(verify=self.verifies_certificate)
        try:
            certificates = x509.load_pem_x509_certificates(self.authorities)
        except ValueError:
            raise HopError("Its PEM file or text holds no certificate") from None
        return tls_context(cadata=b"".join(each.public_bytes(Encoding.DER) for each in certificates))


class _WithOwnTrust(HTTPAdapter):
    """Leaves it to one context which servers are trusted. Requests would add its own authorities."""

    def __init__(self, context: ssl.SSLContext) -> None:
        super().__init__()
        self._context = context

    def build_connection_pool_key_attributes(self, request: Any, verify: Any, cert: Any = None) -> tuple[Any, Any]:
        host, _ = super().build_connection_pool_key_attributes(request, verify, cert)
        return host, {"ssl_context": self._context}

    def cert_verify(self, conn: Any, url: Any, verify: Any, cert: Any) -> None:
        pass


def _first_cause(error: BaseException) -> BaseException:
    while cause := error.__cause__ or error.__context__:
        error = cause
    return error
