from contextlib import AbstractContextManager, suppress
from typing import TYPE_CHECKING

import polars as pl

from engine.connectors.files.details import behind_row
from engine.connectors.files.listing import ListEntry
from engine.definitions.field_options import FieldOptions
from engine.definitions.options import FIELD, MASK, PATH, options, tag
from engine.errors import BadRows, HopError
from engine.formats.samples import sample_file
from engine.locations import Location
from engine.runtime.description import Description, Given
from engine.runtime.transform import Transform
from engine.values.batch import Batch
from engine.values.convert import convert
from engine.values.field import Field, OpenLayout
from engine.values.java_text import java_text
from engine.values.rowwise import undecided
from engine.values.types import HopType

if TYPE_CHECKING:
    from engine.formats.parquet import ParquetTable


@options
class ParquetField(FieldOptions):
    source: str = tag("source_field", default="", label="Source field")
    name: str = tag("target_field", default="", label="Target field")
    type: HopType = tag("target_type", default=HopType.NONE)
    format: str = tag("target_format", default="", refers_to=MASK)
    length: int = tag("target_length", default=-1)
    precision: int = tag("target_precision", default=-1)

    shown_first = ("source", "name", "type", "format")

    def to_field(self) -> Field:
        kind = HopType.STRING if self.type is HopType.NONE else self.type
        return super().to_field().but(name=self.name or self.source, type=kind)


def _fields_of_model(options: "ParquetInputOptions", given: Given) -> list[ParquetField]:
    from engine.formats.parquet import reading_parquet

    fields = []
    with reading_parquet(sample_file(given, [ListEntry(name=options.model_file)])) as table:
        for name in table.names:
            with suppress(HopError):  # Hop has no type for it.
                fields.append(ParquetField(source=name, name=name, type=table.type_of(name)))
    return fields


@options
class ParquetInputOptions:
    filename_field: str = tag(default="", offers=FIELD)
    model_file: str = tag("metadata_filename", default="", refers_to=PATH, label="Metadata filename")
    nulls_when_empty: bool = tag(default=False, label="Output null row when empty")
    fields: list[ParquetField] = tag("fields/field", factory=list, suggest=_fields_of_model)

    def fields_by_name(self) -> dict[str, ParquetField]:
        return {each.name or each.source: each for each in self.fields}


class ParquetInput(Transform[ParquetInputOptions]):
    title = "Parquet file input"
    category = "Input"

    @classmethod
    def describe(cls, options: ParquetInputOptions, given: Given) -> Description:
        layout = given.input
        uses = [layout[given.resolve(options.filename_field)]]
        if options.fields:
            return Description(layout.plus(*(each.to_field() for each in options.fields_by_name().values())), uses=uses)
        model = [given.file(options.model_file)] if given.text(options.model_file) else []
        return Description(OpenLayout(layout), uses=uses, reads=model)

    def open(self) -> None:
        self._fields = self.options.fields_by_name()

    def run(self) -> None:
        options = self.options
        if not self._fields and self.resolve(options.model_file):
            with _reading(self.locate(options.model_file)) as table:
                self._take_all_fields(table)
        for batch in self.input:
            for position, name in enumerate(batch.text(self.resolve(options.filename_field))):
                if name:
                    self._read(self.locate(name), batch.slice(position, 1))
        layout = self.input.layout.plus(*(each.to_field() for each in self._fields.values()))
        self.emit(Batch.nulls(layout, int(options.nulls_when_empty and not self.counters.input)))

    def _take_all_fields(self, table: "ParquetTable") -> None:
        self._fields = {name: ParquetField(source=name, type=table.type_of(name)) for name in table.names}

    def _read(self, file: Location, row: Batch) -> None:
        with _reading(file) as table:
            if not self._fields:
                self._take_all_fields(table)
            sources = {name: _spelt(field.source, table.names) for name, field in self._fields.items()}
            targets = {name: field.to_field() for name, field in self._fields.items()}
            kinds = {name: _read_as(table.type_of(source), targets[name]) for name, source in sources.items()}
            rows_before = 0
            for stored in table.batches(list(dict.fromkeys(sources.values()))):
                columns = [
                    (table.values_in(source, stored[source], kinds[name]), kinds[name], targets[name])
                    for name, source in sources.items()
                ]
                self._emit_converted(columns, row, rows_before)
                rows_before += len(columns[0][0])

    def _emit_converted(self, columns: list[tuple[pl.Series, HopType, Field]], row: Batch, rows_before: int) -> None:
        try:
            batch = Batch.of((field, _converted(column, kind, field)) for column, kind, field in columns)
        except BadRows as bad:
            good = min(bad.errors)
            self._emit_converted(
                [(column.head(good), kind, field) for column, kind, field in columns], row, rows_before
            )
            raise HopError(f"Row {rows_before + good + 1}: {bad}") from None
        self.counters.input += len(batch)
        self.emit(behind_row(row, batch))


def _reading(file: Location) -> AbstractContextManager["ParquetTable"]:
    from engine.formats.parquet import reading_parquet

    return reading_parquet(file)


def _spelt(source: str, names: list[str]) -> str:
    if alike := [name for name in names if name.lower() == source.lower()]:
        return source if source in alike else alike[-1]
    raise HopError(f"It has no column '{source}'. Its columns are: {', '.join(names)}")


def _read_as(kind: HopType, field: Field) -> HopType:
    """A Binary field gets the bytes as they are stored."""
    if field.type is HopType.BINARY and kind in (HopType.UUID, HopType.JSON):
        return HopType.BINARY
    return HopType.STRING if kind is HopType.JSON else kind


def _converted(column: pl.Series, kind: HopType, field: Field) -> pl.Series:
    if column.null_count() == len(column):
        return undecided(len(column), field.type)
    if field.type is HopType.STRING and not kind.is_temporal:
        return java_text(column, kind)
    if kind is HopType.BINARY and field.type is not kind:
        column, kind = java_text(column, kind), HopType.STRING
    return convert(column, Field(field.name, kind, mask=field.mask, decimal="."), field.type)
