from contextlib import suppress
from enum import Enum
from functools import lru_cache
from typing import Any, TypeVar

import polars as pl

from engine.definitions.options import options, tag
from engine.errors import BadRows, HopError, RowError
from engine.runtime.transform import BatchTransform
from engine.transforms.joins.fuzzy_search import (
    CODES,
    SIMILARITIES,
    Algorithm,
    DistanceSearch,
    Hit,
    PhoneticSearch,
    Search,
    SimilaritySearch,
)
from engine.values.batch import Batch
from engine.values.field import Field
from engine.values.number_mask import java_double_text
from engine.values.types import HopType, column_of, repeated

Limit = TypeVar("Limit", int, float)

MOST_MATCHES = 100
_NO_HIT: tuple[Any, None] = (None, None)


class Mode(Enum):
    CLOSEST = "closest"
    ALL_ROWS = "all_rows"
    ALL_CONCAT = "all_concat"


@options
class ReturnedField:
    name: str = ""
    rename: str = ""


@options
class FuzzyMatchOptions:
    algorithm: Algorithm | None = None
    source: str = tag("from", default="")
    lookup_field: str = tag("lookupfield", default="")
    main_field: str = tag("mainstreamfield", default="")
    match_field: str = tag("outputmatchfield", default="")
    measure_field: str = tag("outputvaluefield", default="")
    case_sensitive: bool = tag("caseSensitive", default=False)
    minimum: str = tag("minimalValue", default="")
    maximum: str = tag("maximalValue", default="")
    separator: str = ""
    closest: bool = tag("closervalue", default=False)
    # Only files from Hop 2.20 on have these two.
    mode: Mode | None = tag("matchMode", default=None)
    most_matches: str = tag("maxMatches", default="")
    returned: list[ReturnedField] = tag("lookup/value", factory=list)


class FuzzyMatch(BatchTransform[FuzzyMatchOptions]):
    title = "Fuzzy match"
    supports_error_hop = True

    def open(self) -> None:
        chosen = self.options
        required = {
            "algorithm": chosen.algorithm,
            "lookup transform": chosen.source,
            "lookup field": chosen.lookup_field,
            "main stream field": chosen.main_field,
            "match field": self.resolve(chosen.match_field),
        }
        for what, value in required.items():
            if not value:
                raise HopError(f"No {what} is set")
        self._source = self.info_stream(chosen.source)
        self._is_phonetic = chosen.algorithm in CODES
        self._mode = chosen.mode or (Mode.CLOSEST if chosen.closest or self._is_phonetic else Mode.ALL_CONCAT)
        self._most = min(max(self._limit(chosen.most_matches, 10), 1), MOST_MATCHES) if chosen.mode else None
        self._measure_field = self.resolve(chosen.measure_field) if chosen.mode or chosen.closest else ""

    def run(self) -> None:
        self._table = self._source.read_all().settled()
        self._texts: list[str] = []
        if len(self._table):
            self._texts = self._table.text(self.resolve(self.options.lookup_field)).fill_null("").to_list()
        self._search = self._new_search()
        self._hits = lru_cache(maxsize=65_536)(self._find)
        super().run()

    def process(self, batch: Batch) -> Batch:
        found: list[list[Hit]] = []
        errors = {}
        for position, text in enumerate(batch.text(self.resolve(self.options.main_field))):
            self.raise_if_stopped()
            try:
                found.append([] if text is None else self._hits(text))
            except RowError as error:
                errors[position] = RowError(str(error), field=self.options.main_field, code="FuzzyMatch001")
        if errors:
            raise BadRows(errors)
        return self._with_lists(batch, found) if self._mode is Mode.ALL_CONCAT else self._with_rows(batch, found)

    def _new_search(self) -> Search:
        chosen = self.options
        assert chosen.algorithm
        if self._is_phonetic:
            return PhoneticSearch(self._texts, chosen.algorithm)
        if chosen.algorithm in SIMILARITIES:
            return SimilaritySearch(
                self._texts, chosen.algorithm, self._limit(chosen.minimum, 0.0), self._limit(chosen.maximum, 1.0)
            )
        least, most = self._limit(chosen.minimum, 0), self._limit(chosen.maximum, 5)
        return DistanceSearch(self._texts, chosen.algorithm, least, most, ignore_case=not chosen.case_sensitive)

    def _limit(self, text: str, default: Limit) -> Limit:
        with suppress(ValueError):
            return type(default)(self.resolve(text))
        return default

    def _find(self, text: str) -> list[Hit]:
        if self._mode is not Mode.CLOSEST:
            return self._search.hits(text, self._most)
        if self._is_phonetic:
            return self._search.hits(text, None)[-1:]
        hits = self._search.hits(text, 1)
        if self._search.measure_type is HopType.NUMBER and not self.options.mode:
            return [(position, score) for position, score in hits if score or self._texts[position] == text]
        return hits

    def _with_rows(self, batch: Batch, found: list[list[Hit]]) -> Batch:
        main_layout = batch.layout
        rows = [(row, *hit) for row, hits in enumerate(found) for hit in hits or [_NO_HIT]]
        positions = pl.Series([position for _, position, _ in rows], dtype=pl.UInt32)
        matches = column_of(
            (None if position is None else self._texts[position] for _, position, _ in rows), HopType.STRING
        )
        batch = batch.take([row for row, _, _ in rows]).append((Field(self.resolve(self.options.match_field)), matches))
        if self._measure_field:
            kind = self._search.measure_type
            field = Field(self._measure_field, kind, 10 if kind is HopType.INTEGER else -1)
            batch = batch.append((field, column_of((measure for _, _, measure in rows), kind)))
        for each in self.options.returned:
            if each.name in main_layout:
                # Hop renames the main stream's field instead, and its own tests count on that.
                renamed = batch.layout[each.name].but(name=each.rename or each.name)
                batch = batch.replace(each.name, batch.column(each.name), renamed)
                continue
            if len(self._table):
                field, column = self._table.layout[each.name], self._table.column(each.name).gather(positions)
            else:
                field, column = Field(each.name), repeated(None, HopType.STRING, len(batch))
            batch = batch.append((field.but(name=each.rename or each.name), column))
        return batch

    def _with_lists(self, batch: Batch, found: list[list[Hit]]) -> Batch:
        separator = self.resolve(self.options.separator)
        matches = [separator.join(self._texts[position] for position, _ in hits) if hits else None for hits in found]
        batch = batch.append((Field(self.resolve(self.options.match_field)), column_of(matches, HopType.STRING)))
        if not self._measure_field:
            return batch
        spell = java_double_text if self._search.measure_type is HopType.NUMBER else str
        measures = [separator.join(spell(measure) for _, measure in hits) if hits else None for hits in found]
        return batch.append((Field(self._measure_field), column_of(measures, HopType.STRING)))
