"""Builds URLs so that a value stays a value."""

import re
from collections.abc import Iterable
from urllib.parse import quote, unquote_to_bytes, urlsplit

from engine.errors import HopError
from engine.masking import masked_value
from engine.runtime.description import Given
from engine.values.datasets import Dataset
from engine.values.encodings import encode
from engine.values.java_codecs import url_encoded, url_escaped

Pairs = Iterable[tuple[str, str | None]]

# What Java's URI class refuses.
_ILLEGAL = re.compile(r'[\s\x00-\x1f"<>\\^`{|}]|%(?![0-9A-Fa-f]{2})')
_DEFAULT_PORTS = {"http": 80, "https": 443}


def checked(url: str | None) -> str:
    if not url:
        raise HopError("The URL is empty")
    if illegal := _ILLEGAL.search(url):
        raise HopError(f"The URL {shown(url)} has an unescaped {illegal[0]!r} at position {illegal.start() + 1}")
    return url


def shown(url: str) -> str:
    """For logs and errors: without the password and the query, which often holds a key."""
    return re.sub(r"(?<=//)[^/]*@", "", url.partition("?")[0], count=1)


def url_dataset(given: Given, url: str) -> Dataset:
    """Without its login and query, and with a mask where a variable puts a secret in it."""
    url = given.text(url).strip()
    if url.lower().startswith("file:"):
        return given.file(url)
    return given.file(re.sub(r"#(?!\{).*", "", shown(masked_value(url))))._replace(kind="url")


def origin(url: str) -> tuple[str, str, int]:
    try:
        parts = urlsplit(url)
        if parts.scheme in _DEFAULT_PORTS and parts.hostname:
            return parts.scheme, parts.hostname, parts.port or _DEFAULT_PORTS[parts.scheme]
    except ValueError:
        pass
    raise HopError(f"'{shown(url)}' is not an http:// or https:// URL")


def is_whole(url: str) -> bool:
    return bool(re.match(r"[A-Za-z][A-Za-z0-9+.-]*://", url))


def under(base: str, url: str) -> str:
    """A path under a connection's base URL. A whole URL stays as it is."""
    if not base or is_whole(url):
        return url
    return f"{base.removesuffix('/')}/{url.removeprefix('/')}" if url else base


def with_query(url: str, parameters: Pairs) -> str:
    """As in Hop, a parameter without a value has no `=`, and adding one escapes those that were there."""
    added = [quote(name, "") + ("" if value is None else f"={quote(value, '')}") for name, value in parameters]
    if not added:
        return url
    address, _, query = url.partition("#")[0].partition("?")
    present = (
        "=".join(quote(unquote_to_bytes(part), "") for part in pair.split("=", 1)) for pair in query.split("&") if pair
    )
    return f"{address}?{'&'.join([*present, *added])}"


def with_matrix(url: str, parameters: Pairs) -> str:
    address, mark, query = url.partition("#")[0].partition("?")
    added = "".join(f";{name}={url_encoded(value or '').replace('+', '%20')}" for name, value in parameters)
    # Straight after the host they would become part of its name.
    root = "/" if added and "/" not in address.partition("://")[2] else ""
    return address + root + added + mark + query


def form(parameters: Pairs, encoding: str = "utf-8") -> str:
    """Raises EncodingError where Java would send a question mark."""
    pairs = ([encode(part, encoding) for part in pair if part is not None] for pair in parameters)
    return "&".join("=".join(map(url_escaped, pair)) for pair in pairs)
