import re
from collections.abc import Iterable
from contextlib import ExitStack
from enum import Enum
from functools import lru_cache
from itertools import repeat
from typing import IO

import polars as pl

from engine.connectors.files.text import Encoding
from engine.definitions.options import ENCODING, FIELD, MASK, PATH, options, tag
from engine.errors import HopError
from engine.locations import Location
from engine.runtime.description import Description, Given, Write
from engine.runtime.transform import BatchTransform
from engine.values.batch import Batch
from engine.values.convert import convert_value
from engine.values.encodings import EncodingError, decode
from engine.values.field import Field
from engine.values.moments import now_ms
from engine.values.sizes import batched
from engine.values.types import HopType

_LINE_ENDS = {"DOS": "\r\n", "UNIX": "\n", "CR": "\r"}


class Place(Enum):
    TEXT = "text"
    FIELD = "field"
    FILE = "file"


@options
class Token:
    field_name: str = tag(default="", label="Token value stream field", offers=FIELD)
    token_name: str = ""


@options
class TokenReplacementOptions:
    tokens: list[Token] = tag("fields/field", factory=list)
    token_start_string: str = tag(default="${", secret=False)
    token_end_string: str = tag(default="}", secret=False)
    input_type: Place = Place.TEXT
    input_text: str = tag(default="", label="Text to replace")
    input_field_name: str = tag(default="", label="Input field", offers=FIELD)
    input_filename: str = tag(default="", refers_to=PATH)
    input_filename_in_field: bool = False
    input_filename_field: str = ""
    add_input_filename_to_result: bool = False
    output_type: Place = Place.FIELD
    output_field_name: str = ""
    output_filename: str = tag(default="", refers_to=PATH)
    output_filename_in_field: bool = False
    output_filename_field: str = ""
    add_output_filename_to_result: bool = False
    appends: bool = tag("append_output_filename", default=False, label="Append output file")
    create_parent_folder: bool = False
    line_end: str = tag("output_file_format", default="UNIX", label="Output format")
    # Also that of the input file.
    encoding: str = tag("output_file_encoding", default="", label="Output encoding", offers=ENCODING)
    split_every: int = tag("output_split_every", default=0)
    names_copy: bool = tag(
        "include_transform_nr_in_output_filename", default=False, label="Include transform nr in filename"
    )
    names_partition: bool = tag(
        "include_part_nr_in_output_filename", default=False, label="Include partition nr in filename"
    )
    names_date: bool = tag("include_date_in_output_filename", default=False, label="Include date in filename")
    names_time: bool = tag("include_time_in_output_filename", default=False, label="Include time in filename")
    names_by_mask: bool = tag("specify_date_format_output_filename", default=False, label="Specify date format")
    name_mask: str = tag("date_format_output_filename", default="", refers_to=MASK, label="Date time format")

    shown_first = (
        "input_type",
        "input_text",
        "input_field_name",
        "input_filename",
        "output_type",
        "output_field_name",
        "output_filename",
        "tokens",
    )

    @property
    def date_mask(self) -> str:
        """Of the date in the output file's name, if it has one."""
        masks = "_yyyyMMdd" * self.names_date + "_HHmmss" * self.names_time
        return self.name_mask if self.names_by_mask and self.name_mask else masks

    @property
    def has_suffix(self) -> bool:
        return bool(self.date_mask) or self.names_copy or self.names_partition or self.split_every > 0


class TokenReplacement(BatchTransform[TokenReplacementOptions]):
    title = "Token replacement"
    category = "Transform"
    side_effect = "writes to a file"

    @classmethod
    def has_side_effect(cls, options: TokenReplacementOptions) -> bool:
        return options.output_type is Place.FILE

    @classmethod
    def describe(cls, options: TokenReplacementOptions, given: Given) -> Description:
        layout, reads = given.input, []
        used = [layout[token.field_name] for token in options.tokens]
        if options.input_type is Place.FIELD:
            used.append(layout[options.input_field_name])
        elif options.input_type is Place.FILE and options.input_filename_in_field:
            used.append(layout[given.resolve(options.input_filename_field)])
        elif options.input_type is Place.FILE:
            reads.append(given.file(options.input_filename))
        if options.output_type is not Place.FILE:
            result = Field(given.resolve(options.output_field_name)).made_from(*used)
            return Description(layout.plus(result), reads=reads)
        if options.output_filename_in_field:
            return Description(layout, uses=[*used, layout[given.resolve(options.output_filename_field)]], reads=reads)
        written = given.file(_with_suffix(given.text(options.output_filename), "*" if options.has_suffix else ""))
        return Description(layout, uses=used, reads=reads, writes=[Write(written)])

    def open(self) -> None:
        self._closing = ExitStack()
        self._files: dict[Location, IO[bytes]] = {}
        self._templates_read: set[Location] = set()
        self._rows = 0
        self._started = now_ms()
        self._encoding = Encoding(self.resolve(self.options.encoding))
        start, end = self.resolve(self.options.token_start_string), self.resolve(self.options.token_end_string)
        if not start or not end:
            raise HopError("A token needs both a start string and an end string")
        self._token = re.compile(f"({re.escape(start)}(.*?){re.escape(end)})", re.DOTALL)

    def process(self, batch: Batch) -> None:
        values = {token.token_name: batch.text(token.field_name).fill_null("") for token in self.options.tokens}
        start = 0
        for templates in batched(self._templates(batch), len) if len(batch) else [[]]:
            count = len(templates)
            texts = self._filled(templates, {name: column.slice(start, count) for name, column in values.items()})
            self.emit(self._delivered(batch.slice(start, count), texts))
            start += count

    def close(self) -> None:
        self._closing.close()

    def _delivered(self, batch: Batch, texts: pl.Series) -> Batch:
        if self.options.output_type is not Place.FILE:
            return batch.extended(self.outgoing, texts)
        if self.options.output_filename_in_field:
            names = batch.text(self.resolve(self.options.output_filename_field)).fill_null("").to_list()
        else:
            names = [self._output_name(self._rows + row) for row in range(len(batch))]
        for name, text in zip(names, texts, strict=True):
            self._rows += 1
            try:
                content = self._encoding.encode(text + self._line_end)
            except EncodingError as error:
                raise HopError(f"Row {self._rows}: {error}") from None
            self._file(self.locate(name)).write(content)
        # Hop counts a row twice here: once for the file, and once for the hop.
        self.counters.written += len(batch)
        return batch

    @property
    def _line_end(self) -> str:
        return _LINE_ENDS.get(self.options.line_end, "")

    def _templates(self, batch: Batch) -> Iterable[str]:
        if self.options.input_type is Place.FIELD:
            return batch.text(self.options.input_field_name).fill_null("")
        if self.options.input_type is Place.TEXT:
            return repeat(self.options.input_text, len(batch))
        names: Iterable[str] = repeat(self.options.input_filename, len(batch))
        if self.options.input_filename_in_field:
            names = batch.text(self.resolve(self.options.input_filename_field)).fill_null("")
        return map(lru_cache(self._read), names)

    def _read(self, name: str) -> str:
        location = self.locate(name)
        self._templates_read.add(location)
        if self.options.add_input_filename_to_result:
            self.add_result_file(location)
        try:
            return decode(location.read_bytes(), self.resolve(self.options.encoding))
        except EncodingError as error:
            raise HopError(f"{location}: {error}") from None

    def _filled(self, templates: list[str], values: dict[str, pl.Series]) -> pl.Series:
        """A token that is not listed stays as it is written."""
        if len(set(templates)) != 1:
            filled = [self._fill_one(template, values, row) for row, template in enumerate(templates)]
            return pl.Series(filled, dtype=pl.String)
        first, *rest = self._token.split(templates[0])
        pieces = [pl.repeat(first, len(templates))]
        for written, name, following in zip(rest[::3], rest[1::3], rest[2::3], strict=True):
            pieces += [pl.lit(values.get(name, written)), pl.lit(following)]
        return pl.select(pl.concat_str(pieces)).to_series()

    def _fill_one(self, template: str, values: dict[str, pl.Series], row: int) -> str:
        return self._token.sub(lambda found: values[found[2]][row] if found[2] in values else found[1], template)

    def _output_name(self, row: int) -> str:
        chosen = self.options
        mask = chosen.date_mask
        suffix = convert_value(self._started, Field("", HopType.DATE, mask=mask), HopType.STRING) if mask else ""
        suffix += (
            f"_{self.copy.number}" * chosen.names_copy + f"_{self.copy.partition or 'null'}" * chosen.names_partition
        )
        if chosen.split_every > 0:
            suffix += f"_{row // chosen.split_every}"
        return _with_suffix(self.resolve(chosen.output_filename), suffix)

    def _file(self, location: Location) -> IO[bytes]:
        if location in self._files:
            return self._files[location]
        if location in self._templates_read:
            raise HopError(f"{location} cannot be both the input and the output")
        if not self.options.output_filename_in_field:
            self._closing.close()
        if self.options.create_parent_folder:
            location.parent.make_folders()
        continues = self.options.appends and location.exists()
        file = self._files[location] = self._closing.enter_context(location.open("ab" if continues else "wb"))
        file.write(self._encoding.encode(self._line_end) if continues else self._encoding.mark)
        if self.options.add_output_filename_to_result:
            self.add_result_file(location)
        return file


def _with_suffix(name: str, suffix: str) -> str:
    extension = found[0] if (found := re.search(r"\.[^./\\]*$", name)) else ""
    return name.removesuffix(extension) + suffix + extension
