"""The similarities of Fuzzy match. Its Jaro is that of the SecondString library, and not Calculator's."""

import os.path
import re
from collections import Counter
from collections.abc import Callable, Sequence
from functools import lru_cache

import polars as pl

_MOST_PREFIX = 4
_ROUNDING = 1e-9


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


class Ceilings:
    """For many texts at once, a similarity that each cannot exceed, going by the letters that it has anywhere."""

    def __init__(self, texts: Sequence[str]) -> None:
        self._texts = pl.Series([text.lower() for text in texts], dtype=pl.String)
        self._lengths = self._texts.str.len_chars()
        self._capitals = pl.Series([text.upper() for text in texts], dtype=pl.String)
        self._pair_counts = pl.Series([_pairs(text).total() for text in texts], dtype=pl.UInt32)
        self._counts_of = lru_cache(maxsize=256)(lambda letter: self._texts.str.count_matches(letter, literal=True))

    def of(self, similarity: Callable[[str, str], float], text: str) -> pl.Series:
        ceilings = self._of_pairs(text) if similarity is letter_pairs else self._of_jaro(text.lower())
        if similarity is jaro_winkler:
            starts = (self._texts.str.starts_with(text.lower()[: size + 1]) for size in range(_MOST_PREFIX))
            ceilings += pl.sum_horizontal(starts) * 0.1 * (1 - ceilings)
        return pl.select(ceilings.fill_nan(1) + _ROUNDING).to_series()

    def _of_jaro(self, text: str) -> pl.Expr:
        counts = (pl.lit(self._counts_of(letter)).clip(upper_bound=count) for letter, count in Counter(text).items())
        shared = pl.sum_horizontal(0, *counts)
        return (shared / self._lengths + shared / len(text) + (shared > 0)) / 3

    def _of_pairs(self, text: str) -> pl.Expr:
        pairs = _pairs(text)
        counts = (pl.lit(self._capitals).str.contains(pair, literal=True) * count for pair, count in pairs.items())
        return 2 * pl.sum_horizontal(0, *counts) / pl.lit(self._pair_counts + pairs.total())


def _shared(text: str, other: str, reach: int) -> list[str]:
    """The letters of `text` that `other` has nearby, each of its letters counting once."""
    shared = []
    for position, letter in enumerate(text):
        found = other.find(letter, position - reach if position > reach else 0, position + reach + 1)
        if found >= 0:
            shared.append(letter)
            other = f"{other[:found]}*{other[found + 1 :]}"
    return shared


@lru_cache(maxsize=65_536)
def _pairs(text: str) -> Counter[str]:
    words = re.split(r"\s", text.upper(), flags=re.ASCII)
    return Counter(word[start : start + 2] for word in words for start in range(len(word) - 1))
