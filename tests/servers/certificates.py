"""A self-signed certificate for 127.0.0.1, in the forms that servers and Java's stores take."""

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


def make_certificate(folder):
    """Writes cert.pem, keys.p12 and trust.jks, and returns a server's context."""
    key, now = ec.generate_private_key(ec.SECP256R1()), datetime.datetime.now(datetime.UTC)
    name, day = x509.Name.from_rfc4514_string("CN=test"), datetime.timedelta(days=1)
    certificate = (
        x509.CertificateBuilder(name, name, key.public_key(), 1, now - day, now + day)
        .add_extension(x509.SubjectAlternativeName([x509.IPAddress(ipaddress.ip_address("127.0.0.1"))]), False)
        .sign(key, hashes.SHA256())
    )
    (folder / "cert.pem").write_bytes(certificate.public_bytes(Encoding.PEM))
    (folder / "key.pem").write_bytes(key.private_bytes(Encoding.PEM, PrivateFormat.PKCS8, NoEncryption()))
    locked = BestAvailableEncryption(STORE_PASSWORD.encode())
    (folder / "keys.p12").write_bytes(pkcs12.serialize_key_and_certificates(b"test", key, certificate, None, locked))
    der = certificate.public_bytes(Encoding.DER)
    entry = struct.pack(">IH1sQH5sI", 2, 1, b"a", 0, 5, b"X.509", len(der)) + der
    (folder / "trust.jks").write_bytes(struct.pack(">III", 0xFEEDFEED, 2, 1) + entry + bytes(20))
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(folder / "cert.pem", folder / "key.pem")
    return context
