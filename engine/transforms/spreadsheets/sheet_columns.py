"""A stream's fields as the columns that the Excel writer puts in a sheet."""

import re
from datetime import datetime
from decimal import Decimal
from functools import partial

import polars as pl

from engine.formats.spreadsheets.references import Reference
from engine.formats.spreadsheets.workbook import Column, Workbook
from engine.transforms.spreadsheets.writer_options import SheetField
from engine.values import settings
from engine.values.batch import Batch
from engine.values.big_number import EXACT
from engine.values.java_text import java_text
from engine.values.moments import to_wall
from engine.values.rowwise import map_texts, only, refuse
from engine.values.text import utf16_length
from engine.values.types import HopType, repeated

_LONGEST_TEXT = 32_767
# As in a Number's default mask. So a quotient such as an average stays a number that formulas can add.
_UNFORMATTED_DECIMALS = 10
_WIDEST_COLUMN = 255
_DEFAULT_AUTHOR = "Apache Hop"


def title_column(field: SheetField) -> Column:
    style_cell = Reference.parse(field.title_style_cell) if field.title_style_cell else None
    return Column(pl.Series([field.title or field.name]), repeated(None, HopType.NUMBER, 1), style_cell=style_cell)


def data_column(rows: Batch, field: SheetField, book: type[Workbook]) -> Column:
    """Raises BadRows."""

    def texts_of(name: str) -> pl.Series | None:
        if not name:
            return None
        _check_texts(texts := rows.text(name), name, book)
        return only(texts, texts != "")

    source = rows.layout[field.name]
    texts, values = _content(rows, field, book.first_day)
    _check_texts(texts, field.name, book)
    number_format = "" if field.format.startswith("Image") else field.format
    if not number_format and source.type.is_temporal:
        masks = settings.current()
        number_format = source.mask or (masks.date_mask if source.type is HopType.DATE else masks.timestamp_mask)
    authors = texts_of(field.author_field)
    return Column(
        texts,
        values,
        are_formulas=field.formula,
        number_format=number_format,
        style_cell=Reference.parse(field.style_cell) if field.style_cell else None,
        links=texts_of(field.link_field),
        comments=texts_of(field.comment_field),
        authors=repeated(_DEFAULT_AUTHOR, HopType.STRING, len(rows)) if authors is None else authors.fill_null(""),
    )


def _check_texts(texts: pl.Series, name: str, book: type[Workbook]) -> None:
    if (texts.str.len_bytes() > _LONGEST_TEXT).any():
        cause = f"Field '{name}' has a text of more than {_LONGEST_TEXT:,} characters, which no cell holds"
        refuse(utf16_length(texts) > _LONGEST_TEXT, f"{cause}. Cut it, or split it into several fields")
    if book.lacks:
        cause = f"Field '{name}' has a control character, which no cell of this format holds"
        refuse(texts.str.contains(book.lacks), f"{cause}. Remove it, or write an xlsx file")


def fitting_width(column: Column) -> float:
    """In characters. It is an estimate, since Hop measures the text in its font."""
    lengths = [0]
    if not column.are_formulas:
        lengths += column.texts.str.len_chars().drop_nulls().top_k(1).to_list()
    if column.values.dtype == pl.Float64:
        digits = column.values.round(0 if column.number_format else 9).cast(pl.String).str.len_chars()
        lengths += (digits + len(column.number_format) // 2).drop_nulls().top_k(1).to_list()
    else:
        lengths.append(len(column.number_format or "FALSE"))
    return min(round(max(lengths) * 1.1 + 1, 2), _WIDEST_COLUMN)


def _content(rows: Batch, field: SheetField, first_day: datetime) -> tuple[pl.Series, pl.Series]:
    kind = rows.layout[field.name].type
    no_texts, no_values = repeated(None, HopType.STRING, len(rows)), repeated(None, HopType.NUMBER, len(rows))
    if field.formula:
        formulas = rows.text(field.name).str.strip_chars().str.strip_prefix("=")
        return only(formulas, formulas != ""), no_values
    if kind is HopType.DATE:
        moments = to_wall(rows.column(field.name))
        if (too_early := moments < first_day).any():
            return only(rows.text(field.name), too_early), only(moments, ~too_early)
        return no_texts, moments
    if kind is HopType.BOOLEAN:
        return no_texts, rows.column(field.name)
    if not kind.is_numeric:
        return rows.text(field.name), no_values
    stored, numbers = rows.carried(field.name), rows.column_as(field.name, HopType.NUMBER)
    # A cell holds no infinity, and would change the last digits of a long identifier.
    as_text = ~numbers.is_finite()
    if kind is HopType.INTEGER:
        as_text |= stored.cast(pl.Int128) != numbers.cast(pl.Int128)
    elif stored.dtype == pl.String:
        is_changed = partial(_is_changed_by_a_cell, number_format=field.format)
        as_text |= map_texts(is_changed, only(stored, stored.str.len_bytes() > 15), HopType.BOOLEAN)
    return java_text(only(stored, as_text), kind), only(numbers, ~as_text.fill_null(False))


def _is_changed_by_a_cell(digits: str, number_format: str) -> bool:
    """The decimals that a format does not show do not count."""
    exact, held = Decimal(digits), Decimal(repr(float(digits)))
    if exact in (held, Decimal(float(digits))):
        return False
    shown = re.search(r"[0#](?:\.([0#]*))?(?![0#,.])", number_format)
    decimals = len(shown[1] or "") if shown else _UNFORMATTED_DECIMALS
    return EXACT.abs(EXACT.subtract(exact, held)) >= Decimal("0.5").scaleb(-decimals)
