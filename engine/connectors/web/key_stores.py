"""Whom a connection trusts, and the certificate that it shows, from Java's key stores."""

import io
import secrets
import ssl
import struct
import tempfile
from collections.abc import Iterator
from contextlib import suppress

from cryptography.hazmat.primitives.serialization import BestAvailableEncryption, Encoding, PrivateFormat, pkcs12

from engine.errors import HopError
from engine.locations import Location
from engine.tls import tls_context

_JKS_MARK = bytes.fromhex("feedfeed")
_JKS_PRIVATE_KEY = 1


def trusting(store: Location, password: str) -> ssl.SSLContext:
    """Trusts the certificates of a JKS or PKCS12 file, and no others."""
    content = store.read_bytes()
    with suppress(struct.error, ValueError, ssl.SSLError):
        if content.startswith(_JKS_MARK):
            certificates = list(_jks_certificates(content))
        else:
            bundle = _pkcs12(store, password)
            entries = (bundle.cert, *bundle.additional_certs)
            certificates = [entry.certificate.public_bytes(Encoding.DER) for entry in entries if entry]
        if certificates:
            return tls_context(cadata=b"".join(certificates))
    raise HopError(f"The trust store {store} is damaged, or holds no certificate")


def identify(context: ssl.SSLContext, store: Location, password: str) -> None:
    """Has the client show the certificate of a PKCS12 file."""
    bundle = _pkcs12(store, password)
    if not bundle.key or not bundle.cert:
        raise HopError(f"The key store {store} holds no private key with its certificate")
    # OpenSSL takes a key only from a file, so it is never written in the clear.
    secret = secrets.token_hex().encode()
    with tempfile.NamedTemporaryFile() as file:
        file.write(bundle.key.private_bytes(Encoding.PEM, PrivateFormat.PKCS8, BestAvailableEncryption(secret)))
        file.writelines(each.certificate.public_bytes(Encoding.PEM) for each in (bundle.cert, *bundle.additional_certs))
        file.flush()
        context.load_cert_chain(file.name, password=secret)


def _pkcs12(store: Location, password: str) -> pkcs12.PKCS12KeyAndCertificates:
    try:
        return pkcs12.load_pkcs12(store.read_bytes(), password.encode() or None)
    except ValueError:
        raise HopError(f"{store} cannot be opened: its password is wrong, or it is no PKCS12 file") from None


def _jks_certificates(content: bytes) -> Iterator[bytes]:
    stream = io.BytesIO(content)

    def number(code: str) -> int:
        return int(struct.unpack(f">{code}", stream.read(struct.calcsize(code)))[0])

    stream.seek(8)
    for _ in range(number("I")):
        kind, _alias, _created = number("I"), stream.read(number("H")), number("Q")
        chain_length = 1
        if kind == _JKS_PRIVATE_KEY:
            _key, chain_length = stream.read(number("I")), number("I")
        for _ in range(chain_length):
            _format = stream.read(number("H"))
            yield stream.read(number("I"))
