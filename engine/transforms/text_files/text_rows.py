"""Turns the data lines of Text file input into typed rows."""

from collections.abc import Sequence
from functools import partial

import polars as pl

from engine.transforms.text_files.blocks import LineError
from engine.transforms.text_files.field_errors import FieldErrors
from engine.transforms.text_files.input_options import InputField, TextFileInputOptions
from engine.transforms.text_files.splitting import Splitter, UnclosedEnclosure
from engine.values.batch import Batch
from engine.values.convert import parse_column
from engine.values.field import Field, Layout
from engine.values.rowwise import only
from engine.values.types import HopType


class TextRows:
    def __init__(
        self, options: TextFileInputOptions, fields: Sequence[InputField], splitter: Splitter, byte_codec: str
    ) -> None:
        """With a `byte_codec`, fixed positions count bytes instead of characters."""
        self._options, self._declared, self._splitter, self._byte_codec = options, fields, splitter, byte_codec
        self.layout = Layout(map(self._field, fields))
        self._last_values: dict[int, pl.Series] = {}

    def _field(self, declared: InputField) -> Field:
        locale = self._options.date_format_locale
        return declared.to_field().but(
            type=HopType.STRING if declared.type is HopType.NONE else declared.type,
            lenient_dates=self._options.date_format_lenient,
            # Hop takes a locale with a country, such as pt_BR, for an unknown language, whose names are English.
            date_locale="en_US" if "_" in locale else locale,
        )

    def convert(self, lines: pl.DataFrame) -> tuple[Batch, FieldErrors]:
        errors = FieldErrors()
        columns = [
            errors.convert(text, partial(self._parse, declared=declared, field=field))
            for text, declared, field in zip(self._texts(lines), self._declared, self.layout, strict=True)
        ]
        return Batch.from_columns(self.layout, columns, len(lines)), errors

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

    def _texts(self, lines: pl.DataFrame) -> list[pl.Series]:
        if not self._options.is_delimited or not self._declared:
            return [self._cut(lines["text"], field.position, field.length) for field in self._declared]
        try:
            return self._splitter.split_lines(lines["text"]).get_columns()
        except UnclosedEnclosure as error:
            hint = "" if self._options.enclosure_breaks else ". If fields hold line breaks, allow breaks in enclosures"
            raise LineError(lines["line"][error.position], f"{error}{hint}") from None

    def _cut(self, lines: pl.Series, start: int, length: int) -> pl.Series:
        if start < 0 or length < 0:
            return lines.str.slice(0, 0)
        if codec := self._byte_codec:
            pieces = [line.encode(codec)[start : start + length].decode(codec, "replace") for line in lines]
            return pl.Series(pieces, dtype=pl.String)
        return lines.str.slice(start, length)

    def _parse(self, text: pl.Series, declared: InputField, field: Field) -> pl.Series:
        keeps_empty = self._options.null_if_not_enclosed
        absent = text.is_null()
        for marker in {declared.null_if} - {""} if keeps_empty else {declared.null_if, ""}:
            if (is_marker := (text == marker).fill_null(False)).any():
                text = only(text, ~is_marker)
        values = parse_column(text, field, null_if=declared.null_if, if_null=declared.if_null)
        return only(values, ~absent) if keeps_empty else values
