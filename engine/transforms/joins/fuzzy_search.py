"""The algorithms of Fuzzy match, each as a search through a list of texts."""

from bisect import insort
from collections.abc import Callable, Sequence
from enum import Enum
from typing import Protocol

import polars as pl
from rapidfuzz import process
from rapidfuzz.distance import DamerauLevenshtein, Levenshtein

from engine.transforms.joins import likeness
from engine.values import phonetics
from engine.values.types import HopType, Value

# A position in the list, with its distance, similarity or phonetic code.
Hit = tuple[int, Value]


class Algorithm(Enum):
    LEVENSHTEIN = "levenshtein"
    DAMERAU_LEVENSHTEIN = "dameraulevenshtein"
    NEEDLEMAN_WUNSCH = "needlemanwunsch"
    JARO = "jaro"
    JARO_WINKLER = "jarowinkler"
    PAIR_SIMILARITY = "pairsimilarity"
    METAPHONE = "metaphone"
    DOUBLE_METAPHONE = "doublemataphone"
    SOUNDEX = "soundex"
    REFINED_SOUNDEX = "refinedsoundex"


SIMILARITIES = {
    Algorithm.JARO: likeness.jaro,
    Algorithm.JARO_WINKLER: likeness.jaro_winkler,
    Algorithm.PAIR_SIMILARITY: likeness.letter_pairs,
}
CODES: dict[Algorithm, Callable[[str], str | None]] = {
    Algorithm.METAPHONE: phonetics.metaphone,
    Algorithm.DOUBLE_METAPHONE: phonetics.double_metaphone,
    Algorithm.SOUNDEX: phonetics.soundex,
    Algorithm.REFINED_SOUNDEX: phonetics.refined_soundex,
}


class Search(Protocol):
    measure_type: HopType

    def hits(self, text: str, limit: int | None) -> list[Hit]:
        """The best first, and equally good ones in the list's order."""


class DistanceSearch:
    measure_type = HopType.INTEGER

    def __init__(self, texts: Sequence[str], algorithm: Algorithm, least: int, most: int, *, ignore_case: bool) -> None:
        # With the costs that Hop gives it, Needleman-Wunsch is Levenshtein that always ignores case.
        self._prepare: Callable[[str], str] = (
            str.lower if ignore_case or algorithm is Algorithm.NEEDLEMAN_WUNSCH else str
        )
        self._distance = (DamerauLevenshtein if algorithm is Algorithm.DAMERAU_LEVENSHTEIN else Levenshtein).distance
        self._texts, self._least, self._most = [*map(self._prepare, texts)], least, most

    def hits(self, text: str, limit: int | None) -> list[Hit]:
        near = process.extract(
            self._prepare(text), self._texts, scorer=self._distance, score_cutoff=max(self._most, 0), limit=None
        )
        return [(position, distance) for _, distance, position in near if self._least <= distance <= self._most][:limit]


class SimilaritySearch:
    measure_type = HopType.NUMBER

    def __init__(self, texts: Sequence[str], algorithm: Algorithm, least: float, most: float) -> None:
        self._texts, self._algorithm, self._least, self._most = texts, algorithm, least, most
        self._ceilings = likeness.Ceilings(texts)

    def hits(self, text: str, limit: int | None) -> list[Hit]:
        """Scores the most promising texts first, until no other can be good enough."""
        similarity = SIMILARITIES[self._algorithm]
        ceilings = self._ceilings.of(similarity, text).to_frame("ceiling").with_row_index()
        hits: list[Hit] = []
        for position, ceiling in (
            ceilings.filter(pl.col("ceiling") >= self._least).sort("ceiling", descending=True).iter_rows()
        ):
            if limit and len(hits) >= limit and ceiling < hits[limit - 1][1]:
                break
            score = similarity(self._texts[position], text)
            if self._least <= score <= self._most:
                insort(hits, (position, score), key=lambda hit: (-hit[1], hit[0]))
        return hits[:limit]


class PhoneticSearch:
    measure_type = HopType.STRING

    def __init__(self, texts: Sequence[str], algorithm: Algorithm) -> None:
        self._encode = CODES[algorithm]
        self._by_code: dict[str | None, list[Hit]] = {}
        for position, code in enumerate(map(self._encode, texts)):
            self._by_code.setdefault(code, []).append((position, code))

    def hits(self, text: str, limit: int | None) -> list[Hit]:
        return self._by_code.get(self._encode(text), [])[:limit]
