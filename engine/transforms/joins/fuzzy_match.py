from collections.abc import Callable
from contextlib import suppress
from enum import Enum
from functools import lru_cache
from typing import Any, TypeVar

import polars as pl

from engine.definitions.options import FIELD, SOURCE, options, tag
from engine.errors import BadRows, HopError, RowError
from engine.runtime.description import Description, Given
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
from engine.values.field import Field, Layout
from engine.values.number_mask import java_double_text
from engine.values.types import HopType, column_of

Limit = TypeVar("Limit", int, float)

MOST_MATCHES = 100
_NO_HIT: tuple[Any, None] = (None, None)


class Mode(Enum):
    CLOSEST = "closest"
    ALL_ROWS = "all_rows"
    ALL_CONCAT = "all_concat"


@options
class ReturnedField:
    name: str = tag(default="", label="Field", offers=f"{FIELD}:source")
    rename: str = tag(default="", label="New name")


@options
class FuzzyMatchOptions:
    algorithm: Algorithm | None = None
    source: str = tag("from", default="", refers_to=SOURCE, hop="lookup", label="Lookup transform")
    lookup_field: str = tag("lookupfield", default="", offers=f"{FIELD}:source")
    main_field: str = tag("mainstreamfield", default="", label="Main stream field", offers=FIELD)
    match_field: str = tag("outputmatchfield", default="")
    measure_field: str = tag("outputvaluefield", default="", label="Value field")
    case_sensitive: bool = tag("caseSensitive", default=False)
    minimum: str = tag("minimalValue", default="", label="Minimal value")
    maximum: str = tag("maximalValue", default="", label="Maximal value")
    separator: str = tag(default="", label="Values separator")
    closest: bool = tag("closervalue", default=False, label="Get closer value")
    # Only files from Hop 2.20 on have these two.
    mode: Mode | None = tag("matchMode", default=None)
    most_matches: str = tag("maxMatches", default="")
    returned: list[ReturnedField] = tag("lookup/value", factory=list, label="Fields to retrieve")

    @property
    def chosen_mode(self) -> Mode:
        return self.mode or (Mode.CLOSEST if self.closest or self.algorithm in CODES else Mode.ALL_CONCAT)

    @property
    def measure_type(self) -> HopType:
        if self.algorithm in CODES:
            return HopType.STRING
        return HopType.NUMBER if self.algorithm in SIMILARITIES else HopType.INTEGER

    def measure_name(self, resolve: Callable[[str], str]) -> str:
        """Empty where no measure is given out."""
        return resolve(self.measure_field) if self.mode or self.closest else ""

    def require_complete(self, resolve: Callable[[str], str]) -> None:
        required = {
            "algorithm": self.algorithm,
            "lookup transform": self.source,
            "lookup field": self.lookup_field,
            "main stream field": self.main_field,
            "match field": resolve(self.match_field),
        }
        for what, value in required.items():
            if not value:
                raise HopError(f"No {what} is set")


class FuzzyMatch(BatchTransform[FuzzyMatchOptions]):
    title = "Fuzzy match"
    category = "Lookup"
    supports_error_hop = True

    @classmethod
    def describe(cls, options: FuzzyMatchOptions, given: Given) -> Description:
        options.require_complete(given.resolve)
        table = given.info(options.source)
        main, are_lists = given.input, options.chosen_mode is Mode.ALL_CONCAT
        sought, found = main[given.resolve(options.main_field)], table[given.resolve(options.lookup_field)]
        layout = main.plus(Field(given.resolve(options.match_field)).made_from(found))
        if name := options.measure_name(given.resolve):
            kind = HopType.STRING if are_lists else options.measure_type
            layout = layout.plus(Field(name, kind, 10 if kind is HopType.INTEGER else -1).made_from(sought, found))
        for each in () if are_lists else options.returned:
            name = each.rename or each.name
            if each.name in main:
                # Hop renames the main stream's field instead, and its own tests count on that.
                layout = layout.replaced(each.name, layout[each.name].but(name=name))
            else:
                layout = layout.plus(table[each.name].but(name=name))
        return Description(layout, uses=[sought])

    def open(self) -> None:
        chosen = self.options
        chosen.require_complete(self.resolve)
        self._source = self.info_stream(chosen.source)
        self._is_phonetic = chosen.algorithm in CODES
        self._mode = chosen.chosen_mode
        self._most = min(max(self._limit(chosen.most_matches, 10), 1), MOST_MATCHES) if chosen.mode else None
        self._gives_measure = bool(chosen.measure_name(self.resolve))

    def run(self) -> None:
        self._table = self._source.read_all().settled()
        lookup_field = self.resolve(self.options.lookup_field)
        if not len(self._table):
            # As in Hop, the fields of a stream without rows are Strings.
            names = [lookup_field, *(each.name for each in self.options.returned)]
            self._table = Batch.nulls(Layout(map(Field, names)), 0)
        self._texts: list[str] = self._table.text(lookup_field).fill_null("").to_list()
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
        columns = self._with_lists(batch, found) if self._mode is Mode.ALL_CONCAT else self._with_rows(batch, found)
        layout = self.description(batch.layout, {self.options.source: self._table.layout}).output
        return Batch.from_columns(layout, columns)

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
        if self.options.measure_type is HopType.NUMBER and not self.options.mode:
            return [(position, score) for position, score in hits if score or self._texts[position] == text]
        return hits

    def _with_rows(self, batch: Batch, found: list[list[Hit]]) -> list[pl.Series]:
        rows = [(row, *hit) for row, hits in enumerate(found) for hit in hits or [_NO_HIT]]
        positions = pl.Series([position for _, position, _ in rows], dtype=pl.UInt32)
        matches = (None if position is None else self._texts[position] for _, position, _ in rows)
        columns = [*batch.take([row for row, _, _ in rows]).frame.get_columns(), column_of(matches, HopType.STRING)]
        if self._gives_measure:
            columns.append(column_of((measure for _, _, measure in rows), self.options.measure_type))
        returned = (each.name for each in self.options.returned if each.name not in batch.layout)
        return [*columns, *(self._table.carried(name).gather(positions) for name in returned)]

    def _with_lists(self, batch: Batch, found: list[list[Hit]]) -> list[pl.Series]:
        separator = self.resolve(self.options.separator)
        lists = [[separator.join(self._texts[position] for position, _ in hits) if hits else None for hits in found]]
        if self._gives_measure:
            spell = java_double_text if self.options.measure_type is HopType.NUMBER else str
            lists.append([separator.join(spell(measure) for _, measure in hits) if hits else None for hits in found])
        return [*batch.frame.get_columns(), *(column_of(texts, HopType.STRING) for texts in lists)]
