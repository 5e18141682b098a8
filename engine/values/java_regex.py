"""Java's regular expressions, on single texts and on columns.

`flags` are the letters of Java's inline flags, such as "i" or "ms". A column goes through Polars where its engine
gives the same result, and through the `regex` library otherwise. Null stays null.
"""

import re
from collections.abc import Iterator
from functools import lru_cache

import polars as pl
import regex

from engine.errors import HopError
from engine.values.java_regex_syntax import Spelling, respell
from engine.values.sizes import FEW_ROWS

_REPLACEMENT_PART = re.compile(r"\\(.)|\$(\d+)|\$\{([a-zA-Z][a-zA-Z0-9]*)\}|([^\\$]+)|(.)", re.DOTALL)
_LINE_ENDS = ["\n", "\r", "\x85", "\u2028", "\u2029"]


def compile_pattern(java_pattern: str, flags: str = "") -> regex.Pattern[str]:
    """Java's `matches` is its `fullmatch`, and `find` is its `search`. Raises HopError."""
    return _compiled(java_pattern, flags)[0]


def quote(text: str) -> str:
    """A pattern that matches just this text."""
    return "\\Q" + text.replace("\\E", "\\E\\\\E\\Q") + "\\E"


def quote_replacement(text: str) -> str:
    return text.replace("\\", "\\\\").replace("$", "\\$")


def find_all(pattern: regex.Pattern[str], text: str) -> Iterator[regex.Match[str]]:
    """Unlike `finditer`, never tries the place of an empty match again."""
    position = 0
    while position <= len(text) and (found := pattern.search(text, position)):
        yield found
        position = found.end() + (found.end() == found.start())


def replace(pattern: regex.Pattern[str], text: str, replacement: str, *, first_only: bool = False) -> str:
    """Java's `replaceAll` or `replaceFirst`: `$1` and `${name}` are groups, and a backslash escapes."""
    pieces, done = [], 0
    for found in find_all(pattern, text):
        pieces.append(text[done : found.start()])
        pieces += [part if isinstance(part, str) else found[part] or "" for part in _parts(pattern, replacement)]
        done = found.end()
        if first_only:
            break
    return "".join(pieces) + text[done:]


def split(pattern: regex.Pattern[str], text: str, limit: int = 0) -> list[str]:
    """Java's `split`: at most `limit` pieces if that is positive, and no empty ones at the end if it is 0."""
    pieces: list[str] = []
    done = 0
    for found in find_all(pattern, text):
        if len(pieces) == limit - 1:
            break
        if found.end():
            pieces.append(text[done : found.start()])
            done = found.end()
    if not pieces:
        return [text]
    pieces.append(text[done:])
    while limit == 0 and pieces and not pieces[-1]:
        pieces.pop()
    return pieces


def matches_column(column: pl.Series, java_pattern: str, flags: str = "") -> pl.Series:
    """Whether each text matches as a whole."""
    pattern, spelling = _compiled(java_pattern, flags)
    if _suits_polars(spelling, column):
        return column.str.contains(rf"\A(?:{spelling.polars})\z")
    return pl.Series([None if text is None else bool(pattern.fullmatch(text)) for text in column], dtype=pl.Boolean)


def groups_column(column: pl.Series, java_pattern: str, flags: str = "") -> list[pl.Series]:
    """A column for each group, of the texts that match as a whole."""
    pattern, spelling = _compiled(java_pattern, flags)
    if pattern.groups and not pattern.groupindex and _suits_polars(spelling, column):
        return column.str.extract_groups(rf"\A(?:{spelling.polars})\z").struct.unnest().get_columns()
    found = [None if text is None else pattern.fullmatch(text) for text in column]
    return [pl.Series([each and each[n + 1] for each in found], dtype=pl.String) for n in range(pattern.groups)]


def replace_column(column: pl.Series, java_pattern: str, replacement: str, flags: str = "") -> pl.Series:
    """Java's `replaceAll` on each text."""
    pattern, spelling = _compiled(java_pattern, flags)
    # Polars skips an empty match that follows another match.
    if spelling.polars and not spelling.may_be_empty and _suits_polars(spelling, column):
        if not column.str.contains(spelling.polars).any():
            return column
        parts = _parts(pattern, replacement)
        template = "".join(part.replace("$", "$$") if isinstance(part, str) else f"${{{part}}}" for part in parts)
        # In a group, since Polars takes a pattern of plain letters for literal text, and its replacement too.
        return column.str.replace_all(f"(?:{spelling.polars})", template)
    replaced = [None if text is None else replace(pattern, text, replacement) for text in column]
    return pl.Series(replaced, dtype=pl.String)


@lru_cache(maxsize=512)
def _compiled(java_pattern: str, flags: str) -> tuple[regex.Pattern[str], Spelling]:
    try:
        spelling = respell(java_pattern, flags)
        return regex.compile(spelling.exact, regex.VERSION1), spelling
    except (ValueError, OverflowError, RecursionError, regex.error) as error:
        raise HopError(f"'{java_pattern}' is not a valid regular expression: {getattr(error, 'msg', error)}") from None


def _suits_polars(spelling: Spelling, column: pl.Series) -> bool:
    if len(column) < FEW_ROWS or spelling.polars is None or not _polars_compiles(spelling.polars):
        return False
    return not (spelling.minds_line_ends and column.str.contains_any(_LINE_ENDS).any())


@lru_cache(maxsize=512)
def _polars_compiles(pattern: str) -> bool:
    """It lacks Unicode's blocks, and has a size limit."""
    return pl.Series([""]).str.contains(rf"\A(?:{pattern})\z", strict=False).item() is not None


@lru_cache(maxsize=512)
def _parts(pattern: regex.Pattern[str], replacement: str) -> list[str | int]:
    """Literal texts and the numbers of groups."""
    parts: list[str | int] = []
    for escaped, digits, name, literal, stray in _REPLACEMENT_PART.findall(replacement):
        if stray:
            raise HopError(f"The replacement '{replacement}' has a stray {stray}. For the sign itself, write \\{stray}")
        if (name and name not in pattern.groupindex) or (digits and int(digits[0]) > pattern.groups):
            raise HopError(f"The replacement '{replacement}' names group {name or digits[0]}, which does not exist")
        if digits:
            # Java takes as many digits as still name a group.
            length = max(n for n in range(1, min(len(digits), 9) + 1) if int(digits[:n]) <= pattern.groups)
            parts += [int(digits[:length]), digits[length:]]
        else:
            parts.append(pattern.groupindex[name] if name else escaped or literal)
    return parts
