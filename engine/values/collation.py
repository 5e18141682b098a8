"""The order of Java's Collator, for the languages that add no rules of their own to it."""

import unicodedata
from functools import cache

import polars as pl

from engine.values.rowwise import map_distinct
from engine.values.types import HopType

PRIMARY, SECONDARY, TERTIARY, IDENTICAL = range(4)
# Java has further rules for these, such as Swedish å after z.
LANGUAGES_WITH_OWN_RULES = frozenset(
    {"ar", "be", "bg", "ca", "cs", "da", "el", "es", "et", "fi", "fr", "he", "hi", "hr", "hu", "is", "ja", "ko", "lt"}
    | {"lv", "mk", "nb", "nn", "no", "pl", "ro", "ru", "sk", "sl", "sq", "sr", "sv", "th", "tr", "uk", "vi", "zh"}
)

_LETTERS = (
    "_¯,;:!¡?¿/.´`^¨~·¸'\"«»()[]{}§¶©®@¤฿¢₡₢$₫€₣₤₥₦₧£₨₪₩¥*\\&#%+±÷×<=>¬|¦°µ0123456789¼½¾abcdðefghijklmnopqrstuvwxyz"
)
_SPACES = " \xa0" + "".join(map(chr, range(0x2000, 0x200B))) + "\u3000\ufeff\r\t\n\f\v"
_COMMON_ACCENTS = (
    "\u0301\u0300\u0306\u0302\u030c\u030a\u030d\u0308\u030b\u0303\u0307\u0304\u0337\u0327\u0328\u0323\u0332"
)
_RARE_ACCENTS = (*range(0x305, 0x340), 0x342, 0x344, 0x345, 0x360, 0x361, *range(0x483, 0x487), *range(0x20D0, 0x20E2))
_DASHES = "-\xad\u2010\u2011\u2012\u2013\u2014\u2015\u2212"
_IGNORED = (*range(9), *range(0xE, 0x20), *range(0x7F, 0xA0), *range(0x200B, 0x2010))
# The letters that each stands for, and its place among their cases.
_LIGATURES = {"ß": ("sS", 2), "Þ": ("tH", 2), "þ": ("tH", 3), "Æ": ("aE", 2), "æ": ("aE", 3)}
_LIGATURES |= {"Œ": ("oE", 2), "œ": ("oE", 3)}

# Its letter (0 for an accent, a space or a dash), its accent and its case.
Element = tuple[int, int, int]


def collation_keys(column: pl.Series, strength: int) -> pl.Series:
    return map_distinct(
        lambda text: None if text is None else collation_key(text, strength), column, HopType.STRING, HopType.BINARY
    )


def collation_key(text: str, strength: int) -> bytes:
    elements = [element for character in text for element in _elements(character)]
    levels = [[letter for letter, _, _ in elements if letter]]
    if strength >= SECONDARY:
        levels.append([accent + 1 for _, accent, _ in elements])
    if strength >= TERTIARY:
        levels.append([case + 1 for _, _, case in elements])
    key = b"".join(weight.to_bytes(3) for level in levels for weight in (*level, 0))
    return key + text.encode("utf-16-be") if strength == IDENTICAL else key


@cache
def _elements(character: str) -> tuple[Element, ...]:
    marks = list(dict.fromkeys([*_SPACES, *_COMMON_ACCENTS, *map(chr, _RARE_ACCENTS), *_DASHES]))
    if ord(character) in _IGNORED:
        return ()
    if character in marks:
        return ((0, marks.index(character) + 1, 0),)
    if character in _LETTERS:
        return ((_LETTERS.index(character) + 1, 0, 0),)
    if character in "ABCDÐEFGHIJKLMNOPQRSTUVWXYZ":
        return ((_LETTERS.index(character.lower()) + 1, 0, 1),)
    if character in _LIGATURES:
        letters, case = _LIGATURES[character]
        return ((_LETTERS.index(letters[0]) + 1, 0, case), *_elements(letters[1]))
    parts = unicodedata.normalize("NFD", character)
    if parts != character and parts[0].isascii():
        return tuple(element for part in parts for element in _elements(part))
    return ((len(_LETTERS) + 1 + ord(character), 0, 0),)
