"""The methods between texts and bytes, and those that encode them. library.py explains the keys."""

import unicodedata
from collections.abc import Callable
from functools import partial
from typing import Any

from engine.values import java_codecs as codecs
from engine.values.encodings import decode, encode


def _hex_digest(algorithm: str, content: str | bytes) -> str:
    return codecs.digest(algorithm, content.encode() if isinstance(content, str) else content).hex()


# A character set and a normal form are held as their names, and a Base64 coder needs nothing.
CODEC_METHODS: dict[str, Callable[..., Any]] = {
    "byte[] String#getBytes([String|Charset])": encode,
    "String String.new(byte[] [String|Charset])": decode,
    "String URLEncoder.encode(String [String|Charset])": codecs.url_encoded,
    "String URLDecoder.decode(String [String|Charset])": codecs.url_decoded,
    "Encoder Base64.getEncoder()": str,
    "Decoder Base64.getDecoder()": str,
    "String Encoder#encodeToString(byte[])": lambda _, content: codecs.to_base64(content),
    "byte[] Decoder#decode(String)": lambda _, text: codecs.from_base64(text),
    "String Normalizer.normalize(String Form)": lambda text, form: unicodedata.normalize(form, text),
    **{f"String DigestUtils.{name}Hex(String|byte[])": partial(_hex_digest, name) for name in codecs.DIGESTS},
}
CODEC_CONSTANTS: dict[str, tuple[str, Any]] = {
    **{f"StandardCharsets.{name}": ("Charset", name.replace("_", "-")) for name in ("UTF_8", "ISO_8859_1", "US_ASCII")},
    **{f"Normalizer.Form.{name}": ("Form", name) for name in ("NFC", "NFD", "NFKC", "NFKD")},
}
