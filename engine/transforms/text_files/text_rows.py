"""Turns the data lines of Text file input into typed rows."""

from collections.abc import Iterator, Sequence
from functools import partial

import polars as pl

from engine.errors import RowError
from engine.formats.delimited.blocks import LineError
from engine.formats.delimited.field_errors import FieldErrors, in_pieces
from engine.formats.delimited.row_width import RowWidth
from engine.formats.delimited.splitting import COUNT, Splitter, UnclosedEnclosure
from engine.transforms.text_files.input_options import InputField, TextFileInputOptions
from engine.values import settings
from engine.values.batch import Batch
from engine.values.convert import parse_column
from engine.values.encodings import encode
from engine.values.field import Field
from engine.values.rowwise import map_texts, only
from engine.values.text import fold_case, fold_case_value
from engine.values.types import HopType


class TextRows:
    def __init__(
        self, options: TextFileInputOptions, fields: Sequence[InputField], splitter: Splitter, byte_codec: str
    ) -> None:
        """With a `byte_codec`, fixed positions count bytes instead of characters."""
        self._options, self._declared, self._splitter, self._byte_codec = options, fields, splitter, byte_codec
        self.layout = options.layout_of(fields)
        self._last_values: dict[int, pl.Series] = {}
        self._empty_differs_from_null = settings.current().empty_differs_from_null

    def width_of(self, header: Sequence[str], first_row: str) -> RowWidth | None:
        if not self._options.is_delimited or not self._declared:
            return None
        # The header of wrapped rows may be wrapped too.
        return RowWidth.of(self._splitter, header if self._options.lines_per_row == 1 else [], first_row)

    def convert(
        self, lines: pl.DataFrame, width: RowWidth | None
    ) -> Iterator[tuple[pl.DataFrame, tuple[Batch, FieldErrors]]]:
        """Some of the lines at a time, with their rows. Those before an unclosed quote come before its error."""
        if not self._options.is_delimited or not self._declared:
            yield from in_pieces(lines, len(self.layout), self._fixed_rows)
            return
        try:
            cells = self._splitter.split_lines(lines["text"])
        except UnclosedEnclosure as error:
            yield from self.convert(lines.head(error.position), width)
            hint = "" if self._options.enclosure_breaks else ". If fields hold line breaks, allow breaks in enclosures"
            raise LineError(lines["line"][error.position], f"{error}{hint}") from None
        yield from in_pieces(cells.hstack(lines), len(self.layout), partial(self._delimited_rows, width=width))

    def with_repeats(self, batch: Batch) -> Batch:
        """Nulls in the fields that repeat take the last value, also from an earlier batch or file."""
        for position, declared in enumerate(self._declared):
            if declared.repeat and len(batch):
                column = batch.column(position)
                before = self._last_values.get(position, column.clear())
                column = pl.concat([before, column]).forward_fill().slice(len(before))
                self._last_values[position] = column.tail(1)
                batch = batch.replace(position, column)
        return batch

    def _delimited_rows(self, cells: pl.DataFrame, width: RowWidth | None) -> tuple[Batch, FieldErrors]:
        errors = FieldErrors(width.faults(cells["text"], cells[COUNT]) if width else None)
        return self._typed(cells.get_columns(), errors, len(cells)), errors

    def _fixed_rows(self, lines: pl.DataFrame) -> tuple[Batch, FieldErrors]:
        errors = FieldErrors()
        texts = [errors.convert(lines["text"], partial(self._cut, field=field)) for field in self._declared]
        return self._typed(texts, errors, len(lines)), errors

    def _typed(self, texts: Sequence[pl.Series], errors: FieldErrors, height: int) -> Batch:
        columns = [
            errors.convert(text, partial(self._parse, declared=declared, field=field))
            for text, declared, field in zip(texts, self._declared, self.layout, strict=False)
        ]
        return Batch.from_columns(self.layout, columns, height)

    def _cut(self, lines: pl.Series, field: InputField) -> pl.Series:
        if field.position < 0 or field.length < 0:
            return lines.str.slice(0, 0)
        if self._byte_codec:
            texts = map_texts(partial(self._cut_bytes, field=field), lines)
        else:
            texts = lines.str.slice(field.position, field.length)
        # Only a field that lies beyond the line's end is empty.
        return only(texts, texts != "") if self._empty_differs_from_null else texts

    def _cut_bytes(self, line: str, field: InputField) -> str:
        try:
            return encode(line, self._byte_codec)[field.position :][: field.length].decode(self._byte_codec)
        except UnicodeDecodeError:
            cause = "starts or ends in the middle of a character. Count in characters, or set the file's encoding"
            raise RowError(f"Field '{field.name}' {cause}", field=field.name) from None

    def _parse(self, text: pl.Series, declared: InputField, field: Field) -> pl.Series:
        null_if, keeps_empty = declared.null_if, self._options.null_if_not_enclosed
        usual = text
        for marker in {null_if} - {""} if keeps_empty else {null_if, ""}:
            if (is_marker := (usual == marker).fill_null(False)).any():
                usual = only(usual, ~is_marker)
        reading = field.but(date_locale=f"{field.date_locale},{self._options.date_format_locale},en_US")
        values = parse_column(usual, reading, null_if=null_if, if_null=declared.if_null)
        if self._empty_differs_from_null and field.type is HopType.STRING and not declared.if_null:
            is_marker = fold_case(text).str.strip_chars_end(" ") == fold_case_value(null_if).rstrip(" ")
            return only(values.fill_null(""), ~is_marker | (text == "") if null_if else text.is_not_null())
        return only(values, text.is_not_null()) if keeps_empty else values
