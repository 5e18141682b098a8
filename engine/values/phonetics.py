"""Codes that are the same for English words that sound alike, as Hop computes them."""

import re
from itertools import groupby
from string import ascii_uppercase

from engine.errors import RowError
from engine.values.double_metaphone import double_metaphone as double_metaphone

_CODE_LENGTH = 4
_SOUNDEX = str.maketrans(ascii_uppercase, "01230120022455012623010202", "HW")
_REFINED_SOUNDEX = str.maketrans(ascii_uppercase, "01360240043788015936020505")
_SILENT_START = re.compile(r"^(?:[KGP](?=N)|A(?=E)|W(?=R))|(?<=^W)H")
# At each letter, the first rule that matches gives its sound.
_METAPHONE_RULES = (
    *((f"(?<={letter}){letter}", "") for letter in ascii_uppercase.replace("C", "")),
    *((f"^{vowel}", vowel) for vowel in "AEIOU"),
    ("(?<=M)B$|(?<=S)C(?=[EIY])", ""),
    ("(?<=S)C(?=H)", "K"),
    ("C(?=IA|H)|S(?=H|I[OA])|T(?=I[OA])", "X"),
    ("C(?=[EIY])|[SZ]", "S"),
    ("DG[EIY]|G(?=[EIY])", "J"),
    ("G(?=H(?![AEIOU]))|(?<=.)G(?=N)|(?<=C)K|T(?=CH)", ""),
    ("[CGKQ]", "K"),
    ("(?<![CSPTG])H(?=[AEIOU])", "H"),
    ("T(?=H)", "0"),
    ("[DT]", "T"),
    ("P(?=H)|V", "F"),
    ("X", "KS"),
    *((f"{letter}(?=[AEIOU])", letter) for letter in "WY"),
    *((letter, letter) for letter in "BFJLMNPR"),
)
_METAPHONE = re.compile("|".join(f"({pattern})" for pattern, _ in _METAPHONE_RULES), re.DOTALL)


def soundex(text: str) -> str:
    """Raises RowError for a letter outside A to Z."""
    letters = _letters(text)
    if not letters:
        return ""
    if not letters.isascii():
        raise RowError(f"Soundex knows only the letters A to Z, and cannot code '{text}'")
    sounds = (letters[0].translate(_SOUNDEX) or "0") + letters[1:].translate(_SOUNDEX)
    digits = "".join(digit for digit, _ in groupby(sounds))[1:].replace("0", "")
    return (letters[0] + digits).ljust(_CODE_LENGTH, "0")[:_CODE_LENGTH]


def refined_soundex(text: str) -> str:
    letters = _letters(text)
    return letters[:1] + "".join(digit for digit, _ in groupby(letters.translate(_REFINED_SOUNDEX)) if digit.isdigit())


def metaphone(text: str) -> str:
    if len(text) == 1:
        return text.upper()
    word = re.sub("^X", "S", _SILENT_START.sub("", text.upper()))
    return "".join(_METAPHONE_RULES[(found.lastindex or 1) - 1][1] for found in _METAPHONE.finditer(word))[
        :_CODE_LENGTH
    ]


def _letters(text: str) -> str:
    return "".join(filter(str.isalpha, text)).upper()
