"""Reads the TLS options of REDIS_URL once, since Celery's defaults are not those of the Redis client."""

import ssl
from typing import Any
from urllib.parse import parse_qsl, urlencode, urlsplit

from django.core.exceptions import ImproperlyConfigured


def split_off_tls(url: str) -> tuple[str, dict[str, Any]]:
    """The URL without its `ssl_` options, and those over defaults that trust what `engine.tls` trusts."""
    parts = urlsplit(url)
    if parts.scheme != "rediss":
        return url, {}
    query = dict(parse_qsl(parts.query))
    given = {name: query.pop(name) for name in list(query) if name.startswith("ssl_")}
    # Celery's manual spells it CERT_NONE.
    requirement = given.get("ssl_cert_reqs", "required").lower().removeprefix("cert_")
    if requirement not in ("required", "optional", "none"):
        raise ImproperlyConfigured(f"In REDIS_URL, ssl_cert_reqs is required, optional or none, not '{requirement}'")
    return parts._replace(query=urlencode(query)).geturl(), {
        **given,
        "ssl_cert_reqs": requirement,
        "ssl_check_hostname": given.get("ssl_check_hostname", "").lower() not in ("false", "no", "0"),
        "ssl_include_verify_flags": [ssl.VERIFY_X509_PARTIAL_CHAIN],
        "ssl_exclude_verify_flags": [ssl.VERIFY_X509_STRICT],
    }
