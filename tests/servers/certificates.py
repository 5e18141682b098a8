"""Certificates for 127.0.0.1, in the forms that servers and Java's stores take."""

import datetime
import ipaddress
import ssl
import struct

from cryptography import x509
from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.serialization import (
    BestAvailableEncryption,
    Encoding,
    NoEncryption,
    PrivateFormat,
    pkcs12,
)

STORE_PASSWORD = "changeit"
_LOOPBACK = x509.SubjectAlternativeName([x509.IPAddress(ipaddress.ip_address("127.0.0.1"))])


def _issue(subject, extension, issuer=None):
    """A new key with its certificate, signed by the issuer's pair or by itself."""
    key, now = ec.generate_private_key(ec.SECP256R1()), datetime.datetime.now(datetime.UTC)
    name, day = x509.Name.from_rfc4514_string(f"CN={subject}"), datetime.timedelta(days=1)
    signer, signer_name = (issuer[0], issuer[1].subject) if issuer else (key, name)
    builder = x509.CertificateBuilder(signer_name, name, key.public_key(), 1, now - day, now + day)
    return key, builder.add_extension(extension, False).sign(signer, hashes.SHA256())


def _server_context(certificate_file, key_file, key, certificate):
    certificate_file.write_bytes(certificate.public_bytes(Encoding.PEM))
    key_file.write_bytes(key.private_bytes(Encoding.PEM, PrivateFormat.PKCS8, NoEncryption()))
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificate_file, key_file)
    return context


def make_private_authority(folder):
    """Writes ca.pem, which like MySQL's own names no key usage, and returns the context of a server that it signed."""
    authority = _issue("authority", x509.BasicConstraints(ca=True, path_length=None))
    (folder / "ca.pem").write_bytes(authority[1].public_bytes(Encoding.PEM))
    return _server_context(folder / "server.pem", folder / "server-key.pem", *_issue("test", _LOOPBACK, authority))


def make_certificate(folder):
    """Writes cert.pem, keys.p12 and trust.jks, and returns a server's context."""
    key, certificate = _issue("test", _LOOPBACK)
    locked = BestAvailableEncryption(STORE_PASSWORD.encode())
    (folder / "keys.p12").write_bytes(pkcs12.serialize_key_and_certificates(b"test", key, certificate, None, locked))
    der = certificate.public_bytes(Encoding.DER)
    entry = struct.pack(">IH1sQH5sI", 2, 1, b"a", 0, 5, b"X.509", len(der)) + der
    (folder / "trust.jks").write_bytes(struct.pack(">III", 0xFEEDFEED, 2, 1) + entry + bytes(20))
    return _server_context(folder / "cert.pem", folder / "key.pem", key, certificate)
