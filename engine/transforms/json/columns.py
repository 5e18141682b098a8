"""Values of a JSON document as a column of a field's type, and the other way round."""

from collections.abc import Sequence
from decimal import Decimal
from types import NoneType
from typing import Any

import polars as pl

from engine.values.batch import Batch
from engine.values.convert import parse_column, parse_value
from engine.values.field import Field
from engine.values.java_text import java_text
from engine.values.json_text import Style, scalar_text
from engine.values.rowwise import map_rows, map_texts, only, patch
from engine.values.types import HopType, Value

_NUMBERS = {int, float, Decimal}


def typed_column(found: Sequence[Any], field: Field, style: Style) -> pl.Series:
    """Objects and arrays become text in the style. Raises BadRows."""

    def text(value: Any) -> str | None:
        if value is None or isinstance(value, str):
            return value
        return style.text(value) if isinstance(value, dict | list) else scalar_text(value)

    kinds = set(map(type, found)) - {NoneType}
    if not (field.type.is_numeric and kinds & _NUMBERS):
        return parse_column(_text_column(found if kinds <= {str} else [text(each) for each in found]), field)
    if field.type is HopType.NUMBER and kinds <= _NUMBERS:
        return pl.Series([None if each is None else float(each) for each in found], dtype=pl.Float64)
    # The field's mask and symbols describe numbers in quotes, not JSON's own.
    plain = Field(field.name, field.type, decimal=".")
    if kinds == {int}:
        return parse_column(_text_column([None if each is None else str(each) for each in found]), plain)

    def parsed(value: Any) -> Value:
        return parse_value(text(value), plain if type(value) in _NUMBERS else field)

    return map_rows(parsed, [found], field.type)


def json_column(batch: Batch, name: str, style: Style) -> pl.Series:
    """A field's values as JSON. Types that JSON lacks are text, in the field's mask."""
    kind = batch.layout[name].type
    if kind.is_numeric or kind is HopType.BOOLEAN:
        values = batch.column(name)
        return java_text(only(values, values.is_finite()) if kind is HopType.NUMBER else values, kind).fill_null("null")
    texts = batch.text(name)
    special = texts.str.contains(style.escaped.pattern).arg_true()
    quoted = patch('"' + texts + '"', special, lambda: map_texts(style.quoted, texts.gather(special)))
    return quoted.fill_null("null")


def _text_column(texts: Sequence[str | None]) -> pl.Series:
    try:
        return pl.Series(texts, dtype=pl.String)
    except (UnicodeEncodeError, TypeError):
        # Half of a surrogate pair, which Java too writes as a question mark.
        return pl.Series([text and text.encode(errors="replace").decode() for text in texts], dtype=pl.String)
