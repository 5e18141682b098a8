"""The similarities of Fuzzy match. Its Jaro is that of the SecondString library, and not Calculator's."""

import os.path
import re
from collections import Counter
from functools import lru_cache

_MOST_PREFIX = 4


def jaro(first: str, second: str) -> float:
    first, second = first.lower(), second.lower()
    reach = min(len(first), len(second)) // 2 + 1
    ours, theirs = _shared(first, second, reach), _shared(second, first, reach)
    count = len(ours)
    if not count or count != len(theirs):
        return 0.0
    swaps = sum(map(str.__ne__, ours, theirs)) // 2
    return (count / len(first) + count / len(second) + (count - swaps) / count) / 3


def jaro_winkler(first: str, second: str) -> float:
    likeness = jaro(first, second)
    prefix = len(os.path.commonprefix([first.lower()[:_MOST_PREFIX], second.lower()]))
    return likeness + prefix * 0.1 * (1 - likeness)


def letter_pairs(first: str, second: str) -> float:
    """The share of neighbouring letters within words that both texts have."""
    if not first and not second:
        return 1.0
    ours, theirs = _pairs(first), _pairs(second)
    total = ours.total() + theirs.total()
    return 2 * (ours & theirs).total() / total if total else float("nan")


def _shared(text: str, other: str, reach: int) -> list[str]:
    """The letters of `text` that `other` has nearby, each of its letters counting once."""
    shared = []
    for position, letter in enumerate(text):
        found = other.find(letter, position - reach if position > reach else 0, position + reach)
        if found >= 0:
            shared.append(letter)
            other = f"{other[:found]}*{other[found + 1 :]}"
    return shared


@lru_cache(maxsize=65_536)
def _pairs(text: str) -> Counter[str]:
    words = re.split(r"\s", text.upper(), flags=re.ASCII)
    return Counter(word[start : start + 2] for word in words for start in range(len(word) - 1))
