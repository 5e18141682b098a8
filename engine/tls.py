"""The one way to make a TLS client's context, so that every protocol and every Python trusts the same servers."""

import ssl


def tls_context(
    *, verify: bool = True, check_name: bool = True, cafile: str | None = None, cadata: bytes | None = None
) -> ssl.SSLContext:
    """Trusts the authorities that are given, or else the system's."""
    # Loading the system's authorities is slow, and no use where nothing is checked.
    context = (
        ssl.create_default_context(cafile=cafile, cadata=cadata) if verify else ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    )
    context.check_hostname = verify and check_name
    context.verify_mode = ssl.CERT_REQUIRED if verify else ssl.CERT_NONE
    # As Java does, trust any certificate in the store, not only a root, and a private CA that names no key usage.
    context.verify_flags = (context.verify_flags | ssl.VERIFY_X509_PARTIAL_CHAIN) & ~ssl.VERIFY_X509_STRICT
    return context
