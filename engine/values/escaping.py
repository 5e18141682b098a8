"""Escaping of text columns for XML, HTML and SQL, as Hop does it."""

import re
from collections.abc import Mapping
from html.entities import name2codepoint

import polars as pl

from engine.values.rowwise import map_texts, only

_XML_ENTITIES = {"quot": 0x22, "amp": 0x26, "lt": 0x3C, "gt": 0x3E, "apos": 0x27}
_ILLEGAL_IN_XML = (*range(9), 0x0B, 0x0C, *range(0x0E, 0x20), 0xFFFE, 0xFFFF)
_DISCOURAGED_IN_XML = (*range(0x7F, 0x85), *range(0x86, 0xA0))
_REFERENCE = re.compile(r"&(?:(?P<name>[A-Za-z0-9]+)|#(?P<decimal>[0-9]{1,9})|#[xX](?P<hex>[0-9A-Fa-f]{1,8}));")


def escape_xml(column: pl.Series) -> pl.Series:
    """Characters that XML 1.0 cannot hold are dropped."""
    numbered = {chr(point): f"&#{point};" for point in _DISCOURAGED_IN_XML}
    return column.str.replace_many(_named(_XML_ENTITIES) | numbered | dict.fromkeys(map(chr, _ILLEGAL_IN_XML), ""))


def escape_html(column: pl.Series) -> pl.Series:
    return column.str.replace_many(_named(name2codepoint))


def escape_sql(column: pl.Series) -> pl.Series:
    return column.str.replace_all("'", "''", literal=True)


def in_cdata(column: pl.Series) -> pl.Series:
    # Hop leaves "]]>" as it is, which lets the text end its own section.
    return "<![CDATA[" + column.str.replace_all("]]>", "]]]]><![CDATA[>", literal=True) + "]]>"


def unescape_xml(column: pl.Series) -> pl.Series:
    return _unescape(column, _XML_ENTITIES)


def unescape_html(column: pl.Series) -> pl.Series:
    """HTML 4's entities only, so not `&apos;`."""
    return _unescape(column, name2codepoint)


def _named(entities: Mapping[str, int]) -> dict[str, str]:
    return {chr(point): f"&{name};" for name, point in entities.items()}


def _unescape(column: pl.Series, entities: Mapping[str, int]) -> pl.Series:
    def character(found: re.Match[str]) -> str:
        name, decimal, hexadecimal = found.groups()
        point = entities.get(name, -1) if name else int(decimal) if decimal else int(hexadecimal, 16)
        return chr(point) if 0 <= point <= 0x10FFFF else found[0]

    def unescaped(text: str) -> str:
        # Two references may be the halves of one surrogate pair. A half alone stays a reference.
        units = _REFERENCE.sub(character, text).encode("utf-16", "surrogatepass")
        return units.decode("utf-16", "surrogatepass").encode(errors="xmlcharrefreplace").decode()

    return map_texts(unescaped, only(column, column.str.contains("&", literal=True))).fill_null(column)
