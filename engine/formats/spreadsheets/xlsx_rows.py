"""The XML of an xlsx sheet's rows, made a column at a time."""

import re
from collections.abc import Iterator, Sequence

import polars as pl

from engine.formats.spreadsheets.references import column_letters
from engine.formats.spreadsheets.workbook import Column

_ROWS_AT_ONCE = 16_384
_ESCAPED_CHARACTERS = {code: f"_x{code:04X}_" for code in (*range(9), *range(11, 32), 0xFFFE, 0xFFFF)}
_ESCAPES = {"&": "&amp;", "<": "&lt;", ">": "&gt;"} | {chr(code): text for code, text in _ESCAPED_CHARACTERS.items()}
_ESCAPE = re.compile(r"_x([0-9A-Fa-f]{4})_")


def escaped(text: str) -> str:
    """With Excel's own escapes, for the characters that XML lacks."""
    return _ESCAPE.sub(r"_x005F\g<0>", text).translate(_ESCAPED_CHARACTERS)


def unescaped(text: str) -> str:
    return _ESCAPE.sub(lambda code: chr(int(code[1], 16)), text)


def row_elements(
    top: int, left: int, columns: Sequence[Column], styles: Sequence[pl.Series], *, from_1904: bool
) -> Iterator[pl.Series]:
    """One text for each row, in portions."""
    values = [column.serials(from_1904=from_1904) for column in columns]
    for start in range(0, len(columns[0]), _ROWS_AT_ONCE):
        count = min(_ROWS_AT_ONCE, len(columns[0]) - start)
        numbers = (pl.int_range(count, eager=True) + top + start + 1).cast(pl.String)
        parts: list[pl.Expr | pl.Series] = [pl.lit('<row r="'), numbers, pl.lit('">')]
        for position, column in enumerate(columns):
            style = styles[position].slice(start, count).cast(pl.String)
            content = _content(
                column.texts.slice(start, count), values[position].slice(start, count), column.are_formulas
            )
            parts += [pl.lit(f'<c r="{column_letters(left + position)}'), numbers, pl.lit('" s="'), style, content]
        yield pl.select(pl.concat_str([*parts, pl.lit("</row>")])).to_series()


def _content(texts: pl.Series, values: pl.Series, are_formulas: bool) -> pl.Series:
    """What follows the number of a cell's style."""
    if values.dtype == pl.Boolean:
        content = '" t="b"><v>' + values.cast(pl.Int8).cast(pl.String) + "</v></c>"
    else:
        content = '"><v>' + values.cast(pl.String).str.strip_suffix(".0") + "</v></c>"
    if texts.null_count() < len(texts):
        spelled = texts.str.replace_all("_(x[0-9A-Fa-f]{4}_)", "_x005F_${1}").str.replace_many(_ESCAPES)
        before, after = (
            ('"><f>', "</f></c>") if are_formulas else ('" t="inlineStr"><is><t xml:space="preserve">', "</t></is></c>")
        )
        content = (before + spelled + after).fill_null(content)
    return content.fill_null('"/>')
