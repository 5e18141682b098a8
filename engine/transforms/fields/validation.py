"""One validation of the Data validator: its options, and the rules that they make."""

import operator
from collections.abc import Callable, Iterator
from functools import cache
from typing import NamedTuple

import polars as pl

from engine.definitions.options import FIELD, MASK, SOURCE, options, tag
from engine.definitions.whole_numbers import whole_number
from engine.values.compare import compare, equality_key, is_null
from engine.values.convert import convert, convert_value
from engine.values.field import Field
from engine.values.java_regex import matches_column
from engine.values.text import utf16_length
from engine.values.types import HopType, column_of


@options
class Validation:
    field: str = tag("name", default="", label="Name of field to validate", offers=FIELD)
    null_allowed: bool = False
    only_null_allowed: bool = tag(default=False, label="Only null values allowed")
    only_numeric_allowed: bool = tag(default=False, label="Only numeric data expected")
    data_type: HopType = HopType.NONE
    data_type_verified: bool = tag(default=False, label="Verify data type")
    conversion_mask: str = tag(default="", refers_to=MASK)
    decimal_symbol: str = ""
    grouping_symbol: str = ""
    min_length: str = tag(default="", label="Min string length")
    max_length: str = tag(default="", label="Max string length")
    min_value: str = tag(default="", label="Minimum value")
    max_value: str = tag(default="", label="Maximum value")
    allowed_values: list[str] = tag("allowed_value/value", factory=list)
    is_sourcing_values: bool = tag(default=False, label="Read allowed values from another transform")
    sourcing_transform: str = tag(default="", refers_to=SOURCE, label="The transform to read from")
    sourcing_field: str = tag(default="", label="The field to read from")
    start_string: str = tag(default="", label="Expected start string")
    end_string: str = tag(default="", label="Expected end string")
    start_string_not_allowed: str = tag(default="", label="Not allowed start string")
    end_string_not_allowed: str = tag(default="", label="Not allowed end string")
    regular_expression: str = tag(default="", label="Regular expression expected to match")
    regular_expression_not_allowed: str = tag(default="", label="Regular expression not allowed to match")
    error_code: str = ""
    error_description: str = ""

    shown_first = (
        "field",
        "null_allowed",
        "data_type",
        "data_type_verified",
        "min_value",
        "max_value",
        "regular_expression",
        "error_description",
    )


class Breach(NamedTuple):
    """The rows that break one rule. Users' error files hold the wording, so it is Hop's."""

    rows: pl.Series
    number: int
    # With {value}, {row}, {length} and {limit} to fill in.
    finding: str
    limit: str = ""


class Rules:
    """A validation with its variables resolved and its constants read."""

    def __init__(self, validation: Validation, resolve: Callable[[str], str]) -> None:
        self.validation, self._resolve = validation, resolve
        kind = HopType.STRING if validation.data_type is HopType.NONE else validation.data_type
        symbols = {"decimal": validation.decimal_symbol, "group": validation.grouping_symbol}
        self._constant = Field(validation.field, kind, mask=validation.conversion_mask).but(**symbols)
        self._min_length = whole_number(resolve(validation.min_length), "The minimum length", blank=-1)
        self._max_length = whole_number(resolve(validation.max_length), "The maximum length", blank=-1)
        self._minimum, self._maximum = self._read([validation.min_value]), self._read([validation.max_value])
        # Replaced by the rows of another transform, where the validation names one.
        self.allowed = (self._read(validation.allowed_values), self._constant) if validation.allowed_values else None

    def breaches(self, column: pl.Series, field: Field) -> Iterator[Breach]:
        """In the order in which Hop reports them."""
        validation, null = self.validation, is_null(column, field)
        if not validation.null_allowed:
            yield Breach(null, 1, "its value is null in row <{row}> when this is not allowed.")
        if validation.only_null_allowed:
            yield Breach(~null, 15, "value [{row}] is not null while only null values are allowed")
        if validation.data_type_verified and validation.data_type not in (HopType.NONE, field.type):
            finding = f"its data type [{_described(field)}] is different from the expected [{{limit}}]."
            yield Breach(null | True, 4, finding, validation.data_type.value)
        for breach in self._breaches_by_value(column, field):
            yield breach._replace(rows=breach.rows.fill_null(False) & ~null)

    def _breaches_by_value(self, column: pl.Series, field: Field) -> Iterator[Breach]:
        validation, text = self.validation, cache(lambda: convert(column, field, HopType.STRING))
        if self._min_length >= 0:
            finding = "value [{value}] has a shorter ({length}) string length than allowed ({limit})."
            yield Breach(utf16_length(text()) < self._min_length, 3, finding, validation.min_length)
        if self._max_length >= 0:
            finding = "value [{value}] has a longer ({length}) string length than allowed ({limit})."
            yield Breach(utf16_length(text()) > self._max_length, 2, finding, validation.max_length)
        for bound, beyond, number, words in (
            (self._minimum, operator.lt, 5, "lower than the specified minimum"),
            (self._maximum, operator.gt, 6, "higher than the specified maximum"),
        ):
            if len(bound):
                rows = beyond(compare(column, field, bound, self._constant), 0)
                limit = convert(bound, self._constant, HopType.STRING)[0]
                yield Breach(rows, number, f"value [{{value}}] is {words} [{{limit}}]", limit)
        if self.allowed:
            listed = _is_among(column, field, *self.allowed)
            yield Breach(~listed, 7, "value [{value}] is not in the list of allowed values.")
        if validation.only_numeric_allowed and not field.type.is_numeric:
            finding = f"value [{_described(field)}] contains non-numeric information : [{{value}}]"
            yield Breach(text().str.contains("[^0-9]"), 8, finding)
        yield from self._breaches_by_pattern(text)

    def _breaches_by_pattern(self, text: Callable[[], pl.Series]) -> Iterator[Breach]:
        validation = self.validation
        for option, test, wanted, number, words in (
            (validation.start_string, "starts_with", True, 9, "is not starting with"),
            (validation.end_string, "ends_with", True, 10, "is not ending with"),
            (validation.start_string_not_allowed, "starts_with", False, 11, "is starts with"),
            (validation.end_string_not_allowed, "ends_with", False, 12, "is ending with"),
        ):
            if affix := self._resolve(option):
                yield Breach(
                    getattr(text().str, test)(affix) != wanted,
                    number,
                    f"string value [{{value}}] {words} string [{{limit}}]",
                    option,
                )
        for option, wanted, number in (
            (validation.regular_expression, True, 13),
            (validation.regular_expression_not_allowed, False, 14),
        ):
            if pattern := self._resolve(option):
                finding = "value [{value}] is not matching regular expression [{limit}]"
                yield Breach(matches_column(text(), pattern) != wanted, number, finding, pattern)

    def _read(self, texts: list[str]) -> pl.Series:
        source, kind = self._constant.but(type=HopType.STRING), self._constant.type
        return column_of([convert_value(text, source, kind) for text in map(self._resolve, texts) if text], kind)


def _is_among(column: pl.Series, field: Field, allowed: pl.Series, allowed_field: Field) -> pl.Series:
    if (field.type, allowed_field.type) == (HopType.INTEGER, HopType.NUMBER):
        column, field = convert(column, field, HopType.NUMBER), allowed_field
    keys = equality_key(convert(allowed, allowed_field, field.type), field)
    return equality_key(column, field).is_in(keys.drop_nulls().implode())


def _described(field: Field) -> str:
    has_decimals = field.type in (HopType.NUMBER, HopType.BIG_NUMBER) and field.precision > 0
    if field.length <= 0 or not (field.type.is_numeric or field.type is HopType.STRING):
        return field.type.value
    return f"{field.type.value}({field.length}{f', {field.precision}' if has_decimals else ''})"
