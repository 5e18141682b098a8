"""Java's names for character encodings."""

import codecs

from engine.errors import DefinitionError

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
