"""The algorithms of Fuzzy match, each as a search through a list of texts."""

from collections.abc import Callable, Sequence
from enum import Enum
from typing import Protocol

import polars as pl
from rapidfuzz import process
from rapidfuzz.distance import DamerauLevenshtein, Levenshtein

from engine.transforms.joins import likeness
from engine.transforms.joins.shortlist import Shortlist
from engine.values import phonetics
from engine.values.types import Value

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
    def hits(self, text: str, limit: int | None) -> list[Hit]:
        """The best first. With a limit of one, the earliest of equally good ones."""


class DistanceSearch:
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
        best = Shortlist[Hit](limit or len(self._texts))
        for position, distance in sorted((position, distance) for _, distance, position in near):
            if self._least <= distance <= self._most:
                best.offer(distance, (position, distance))
        return best.ranked()


class SimilaritySearch:
    def __init__(self, texts: Sequence[str], algorithm: Algorithm, least: float, most: float) -> None:
        self._texts, self._algorithm, self._least, self._most = texts, algorithm, least, most
        self._ceilings = likeness.Ceilings(texts)

    def hits(self, text: str, limit: int | None) -> list[Hit]:
        """Scores only the texts that might be good enough."""
        similarity = SIMILARITIES[self._algorithm]
        ceilings = self._ceilings.of(similarity, text).to_frame("ceiling").with_row_index()
        least = self._least
        if limit == 1 and ceilings.height:
            # The most promising text sets a mark that most others plainly cannot reach.
            mark = similarity(self._texts[ceilings["ceiling"].arg_max() or 0], text)
            least = mark if least <= mark <= self._most else least
        best = Shortlist[Hit](limit or len(self._texts))
        for position, ceiling in ceilings.filter(pl.col("ceiling") >= least).iter_rows():
            if best.admits(-ceiling) and least <= (score := similarity(self._texts[position], text)) <= self._most:
                best.offer(-score, (position, score))
        return best.ranked()


class PhoneticSearch:
    def __init__(self, texts: Sequence[str], algorithm: Algorithm) -> None:
        self._encode = CODES[algorithm]
        self._by_code: dict[str | None, list[Hit]] = {}
        for position, code in enumerate(map(self._encode, texts)):
            self._by_code.setdefault(code, []).append((position, code))

    def hits(self, text: str, limit: int | None) -> list[Hit]:
        return self._by_code.get(self._encode(text), [])[:limit]
