"""Reads and writes Java's properties files, and reads INI files."""

import re
from collections.abc import Iterable

from engine.errors import HopError
from engine.values.compare import java_hash_value
from engine.values.field import Field

_ASSIGNMENT = re.compile(r"([^=:]+)[=:](.*)")
_REFERENCE = re.compile(r"\$\{(?:([^/}]+)/)?([^/}]+)\}")
_MAX_DEPTH = 20
_MAX_LENGTH = 100_000


def parse_properties(content: bytes) -> dict[str, str]:
    """In the order that Java's `Properties` gives. As in Java, the bytes are ISO-8859-1."""
    import javaproperties

    try:
        properties = dict(javaproperties.loads(content.removeprefix(b"\xef\xbb\xbf")))
    except ValueError as error:
        raise HopError(str(error)) from None
    return {key: properties[key] for key in _in_hash_order(properties)}


def properties_bytes(properties: dict[str, str], comment: str) -> bytes:
    import javaproperties

    text = javaproperties.dumps(properties, comments=comment, sort_keys=True)
    # Java writes its escapes in capitals.
    text = re.sub(r"\\\\|\\u(\w{4})", lambda found: rf"\u{found[1].upper()}" if found[1] else found[0], text)
    return text.encode("iso-8859-1")


def _in_hash_order(keys: Iterable[str]) -> list[str]:
    """The order of a ConcurrentHashMap that got the keys one by one."""
    bins: list[list[tuple[int, str]]] = [[] for _ in range(16)]
    for count, key in enumerate(keys, 1):
        code = java_hash_value(key, Field("key")) & 0xFFFF_FFFF if key else 0
        code ^= code >> 16
        bins[code % len(bins)].append((code, key))
        if count >= len(bins) * 3 // 4:
            bins = [_half(chain, len(bins), bit) for bit in (0, len(bins)) for chain in bins]
    return [key for chain in bins for _, key in chain]


def _half(chain: list[tuple[int, str]], size: int, bit: int) -> list[tuple[int, str]]:
    # When the table doubles, the last run that goes to one side keeps its order, and what precedes it is reversed.
    run = len(chain)
    while run and chain[run - 1][0] & size == chain[-1][0] & size:
        run -= 1
    return [entry for entry in chain[:run][::-1] + chain[run:] if entry[0] & size == bit]


def parse_ini(text: str) -> dict[str, dict[str, str]]:
    """By section. Unlike `configparser`, and like Hop, it has no continued lines and allows keys before any section."""
    sections: dict[str, dict[str, str]] = {}
    section = "?"
    for number, line in enumerate(map(str.strip, re.split(r"\r\n?|\n", text)), 1):
        if not line or line[0] in "#;":
            continue
        if line[0] == "[" and line[-1] == "]":
            section = line[1:-1].strip()
            sections.setdefault(section, {})
        elif line[0] == "[":
            raise HopError(f"line {number}: the section name {line!r} is not closed")
        else:
            found = _ASSIGNMENT.fullmatch(line)
            key, value = found.groups() if found else (line, "")
            sections.setdefault(section, {})[key.strip()] = value.strip()
    return {name: {key: _expanded(sections, name, key) for key in values} for name, values in sections.items()}


def _expanded(sections: dict[str, dict[str, str]], section: str, key: str, depth: int = 0) -> str:
    """A value with its references to others, `${key}` and `${section/key}`, filled in."""

    def referred(reference: re.Match[str]) -> str:
        other = reference[1] or section
        is_known = reference[2] in sections.get(other, ())
        return _expanded(sections, other, reference[2], depth + 1) if is_known else reference[0]

    if depth > _MAX_DEPTH:
        raise HopError(f"The value of '{key}' in section [{section}] refers to itself")
    value = _REFERENCE.sub(referred, sections[section][key])
    if len(value) > max(len(sections[section][key]), _MAX_LENGTH):
        raise HopError(f"The references in '{key}' in section [{section}] make it too long")
    return value
