"""Java's URL, Base64 and digest forms of a text, for scripts, expressions and Calculator. All raise RowError."""

import base64
import hashlib
import re
from urllib.parse import quote_plus, unquote_to_bytes

from engine.errors import RowError
from engine.values.encodings import decode, encode

DIGESTS = ("md5", "sha1", "sha256", "sha384", "sha512")
_ESCAPES = re.compile("(?:%..)+")


def url_encoded(text: str, encoding: str = "") -> str:
    return url_escaped(encode(text, encoding))


def url_escaped(content: bytes) -> str:
    return quote_plus(content, "*").replace("~", "%7E")


def url_decoded(text: str, encoding: str = "") -> str:
    if re.search("%(?![0-9A-Fa-f]{2})", text):
        raise RowError(f"'{text[:200]}' has a % without two hexadecimal digits")
    return _ESCAPES.sub(lambda run: decode(unquote_to_bytes(run[0]), encoding), text.replace("+", " "))


def to_base64(content: bytes) -> str:
    return base64.b64encode(content).decode()


def from_base64(text: str) -> bytes:
    """The padding may be left out."""
    try:
        return base64.b64decode(text if "=" in text else text + "=" * (-len(text) % 4), validate=True)
    except ValueError:
        raise RowError(f"'{text[:200]}' is not Base64") from None


def digest(algorithm: str, content: bytes) -> bytes:
    """By Java's name, such as SHA-256."""
    name = algorithm.lower().replace("-", "")
    if name not in DIGESTS:
        raise RowError(f"The digest '{algorithm}' is not available")
    return hashlib.new(name, content).digest()
