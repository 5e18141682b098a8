"""How alike two texts are, by the measures that Hop offers."""

import os.path

from rapidfuzz.distance import DamerauLevenshtein, Jaro, Levenshtein


def levenshtein(first: str, second: str) -> int:
    return Levenshtein.distance(_code_units(first), _code_units(second))


def damerau_levenshtein(first: str, second: str) -> int:
    return DamerauLevenshtein.distance(_code_units(first), _code_units(second))


def needleman_wunsch(first: str, second: str) -> int:
    """With the costs that Hop uses, this is the negated edit distance, ignoring case."""
    return -levenshtein(first.lower(), second.lower())


def jaro(first: str, second: str) -> float:
    return Jaro.similarity(_code_units(first), _code_units(second)) if first else 0.0


def jaro_winkler(first: str, second: str) -> float:
    """Hop counts the whole common prefix, where Winkler stops at four letters."""
    likeness = jaro(first, second)
    if likeness < 0.7:
        return likeness
    first, second = _code_units(first), _code_units(second)
    prefix = len(os.path.commonprefix([first, second]))
    return likeness + min(0.1, 1 / max(len(first), len(second))) * prefix * (1 - likeness)


def _code_units(text: str) -> str:
    return text if text.isascii() else "".join(map(chr, memoryview(text.encode("utf-16-le")).cast("H")))
