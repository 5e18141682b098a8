"""Java's names for character encodings, and the way between text and bytes on which no character is lost."""

import codecs
from functools import cache

from engine.errors import DefinitionError, RowError

# The names that Python does not know, or knows as something else.
_JAVA_NAMES = {
    "unicodebig": "utf-16",
    "unicodelittle": "utf-16",
    "utf-16le-bom": "utf-16",
    "utf-32be-bom": "utf-32",
    "utf-32le-bom": "utf-32",
    "windows-31j": "cp932",
    "windows-874": "cp874",
    "ms874": "cp874",
    "windows-949": "cp949",
    "windows-950": "cp950",
    "mswin-936": "gbk",
    "ibm00858": "cp858",
    "ibm01140": "cp1140",
    "maccentraleurope": "mac-latin2",
    "maccroatian": "mac-croatian",
    "macromania": "mac-romanian",
    "macarabic": "mac-arabic",
    "sjis_0213": "shift_jisx0213",
}

# How much of the text on either side of a character a message shows.
_CONTEXT = 20


class EncodingError(RowError):
    """A character that an encoding lacks, or bytes that are no text in it."""


@cache
def codec(java_name: str) -> str:
    """The name of the Python codec. A blank name is UTF-8."""
    name = java_name.strip().lower().removeprefix("x-") or "utf-8"
    name = _JAVA_NAMES.get(name, name)
    if name.startswith("ibm") and name[3:].isdigit():
        name = f"cp{name[3:]}"
    try:
        # Encoding refuses codecs that are not for text, such as "hex".
        "".encode(name)
        return codecs.lookup(name).name
    except LookupError:
        raise DefinitionError(f"The character encoding '{java_name}' is not known") from None


def encode(text: str, encoding: str = "") -> bytes:
    """Where Java writes `?` for a character that the encoding lacks, this raises EncodingError."""
    try:
        return text.encode(codec(encoding))
    except UnicodeEncodeError as error:
        letter, near = text[error.start], text[max(error.start - _CONTEXT, 0) : error.start + _CONTEXT]
        if "\ud800" <= letter <= "\udfff":
            cause = f"{near!r} holds half of a character, such as an emoji that was cut in two"
            raise EncodingError(f"The text {cause}. Cut it one place earlier or later") from None
        cause = f"The encoding {encoding} has no {letter!r} (U+{ord(letter):04X}), which is in {near!r}"
        raise EncodingError(f"{cause}. Choose one that has, such as UTF-8, or replace the character") from None


def decode(content: bytes, encoding: str = "") -> str:
    """Where Java reads U+FFFD for bytes that do not fit the encoding, this raises EncodingError."""
    try:
        return content.decode(codec(encoding))
    except UnicodeDecodeError as error:
        near = content[max(error.start - _CONTEXT, 0) : error.start + _CONTEXT].decode(codec(encoding), "replace")
        cause = f"The byte 0x{content[error.start]:02X} in {near!r} is not {encoding or 'UTF-8'}"
        raise EncodingError(f"{cause}. Set the text's own encoding") from None
