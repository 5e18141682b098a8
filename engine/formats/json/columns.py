"""Values of a JSON document as a column of a field's type, and the other way round."""

import re
from collections.abc import Sequence
from contextlib import suppress
from decimal import Decimal
from types import NoneType
from typing import Any

import polars as pl

from engine.errors import RowError
from engine.values.batch import Batch
from engine.values.convert import parse_column, parse_value
from engine.values.field import Field
from engine.values.java_text import java_text
from engine.values.json_text import Style, scalar_text
from engine.values.rowwise import map_rows, map_texts, patch, refuse
from engine.values.text import trim
from engine.values.types import HopType, Value

_NUMBERS = {int, float, Decimal}
_HALF_CHARACTER = re.compile("[\ud800-\udfff]")


def typed_column(found: Sequence[Any], field: Field, style: Style) -> pl.Series:
    """Objects and arrays become text in the style. Raises BadRows."""

    def text(value: Any) -> str | None:
        if value is None or isinstance(value, str):
            return value
        return style.text(value) if isinstance(value, dict | list) else scalar_text(value)

    kinds = set(map(type, found)) - {NoneType}
    if not (field.type.is_numeric and kinds & _NUMBERS):
        texts = _text_column(found if kinds <= {str} else [text(each) for each in found], field)
        # Unlike a text file, a document tells null, empty text and spaces apart.
        return trim(texts, field.trim) if field.type is HopType.STRING else parse_column(texts, field)
    if field.type is HopType.NUMBER and kinds <= _NUMBERS:
        with suppress(OverflowError):
            numbers = pl.Series([None if each is None else float(each) for each in found], dtype=pl.Float64)
            if Decimal in kinds:
                refuse(numbers.is_infinite(), f"Field '{field.name}' is too large for a Number. Make it a BigNumber")
            return numbers
    # The field's mask and symbols describe numbers in quotes, not JSON's own.
    plain = Field(field.name, field.type, decimal=".")
    if kinds == {int}:
        return parse_column(_text_column([None if each is None else str(each) for each in found], field), plain)

    def parsed(value: Any) -> Value:
        return parse_value(text(value), plain if type(value) in _NUMBERS else field)

    return map_rows(parsed, [found], field.type)


def json_column(batch: Batch, name: str, style: Style) -> pl.Series:
    """A field's values as JSON. Types that JSON lacks are text, in the field's mask."""
    kind = batch.layout[name].type
    if kind.is_numeric or kind is HopType.BOOLEAN:
        values = batch.column(name)
        texts = java_text(batch.carried(name), kind)
        if kind is HopType.NUMBER and not values.is_finite().all():
            # JSON has no number for NaN and infinity.
            texts = texts.zip_with(values.is_finite().fill_null(True), '"' + texts + '"')
        return texts.fill_null("null")
    texts = batch.text(name)
    special = texts.str.contains(style.escaped.pattern).arg_true()
    quoted = patch('"' + texts + '"', special, lambda: map_texts(style.quoted, texts.gather(special)))
    return quoted.fill_null("null")


def _text_column(texts: Sequence[str | None], field: Field) -> pl.Series:
    def whole(text: str | None) -> str | None:
        if text and (half := _HALF_CHARACTER.search(text)):
            cause = f"holds \\u{ord(half[0]):04X}, which is half of a character, such as an emoji that was cut in two"
            raise RowError(f"Field '{field.name}' {cause}. Mend the document, or add an error hop", field=field.name)
        return text

    try:
        return pl.Series(texts, dtype=pl.String)
    except (UnicodeEncodeError, TypeError):
        return map_rows(whole, [texts], HopType.STRING)
