"""Turns rows into the lines that Text file output writes."""

import io
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager

import polars as pl

from engine.connectors.files.text import Encoding
from engine.errors import BadRows, RowError
from engine.transforms.text_files.output_options import OutputField, TextFileOutputOptions
from engine.values import settings
from engine.values.batch import Batch
from engine.values.convert import convert, printable
from engine.values.encodings import EncodingError
from engine.values.field import Field, Layout, Trim
from engine.values.java_text import java_text
from engine.values.rowwise import patch
from engine.values.text import fit, is_ascii, joined_bytes, trim, utf16_length
from engine.values.types import HopType

_LINE_ENDS = {"dos": "\r\n", "cr": "\r", "none": ""}

_Cell = str | bytes | None


class LineFormat:
    def __init__(
        self, options: TextFileOutputOptions, fields: Sequence[OutputField], resolve: Callable[[str], str]
    ) -> None:
        self._options, self._listed = options, fields
        self._separator, self._enclosure = resolve(options.separator), resolve(options.enclosure)
        self._line_end = _LINE_ENDS.get(options.line_format.lower(), "\n")
        self._forced = options.enclosure_forced and not options.file.padded
        self._may_enclose_numbers = any(char in "0123456789.-" for char in self._separator + self._enclosure)
        self._needs_enclosing = [self._enclosure, self._separator or self._enclosure, "\r", "\n"]
        self._headers: dict[Layout, bytes] = {}
        self.encoding = Encoding(resolve(options.encoding))

    def padding(self, layout: Layout) -> int:
        """The most that a line's texts are padded by."""
        fields = [layout[field.name] for field in self._listed] or layout
        return sum(max(field.length, 0) for field in fields if field.type is HopType.STRING)

    def header(self, layout: Layout) -> bytes:
        if layout not in self._headers:
            names = [field.name for field in self._listed] or layout.names
            always = self._options.enclosure_forced
            forced = [always and name in layout and layout[name].type is HopType.STRING for name in names]
            titles, is_forced = pl.Series(names, dtype=pl.String), pl.Series(forced, dtype=pl.Boolean)
            self._headers[layout] = self._line(
                self._enclosed(titles, True).zip_with(is_forced, self._enclosed(titles, False))
            )
        return self._headers[layout]

    def lines(self, batch: Batch) -> bytes:
        """`batch` has the layout from `formatted`. Raises BadRows."""
        has_binary = any(field.type.dtype == pl.Binary for field in batch.layout)
        if has_binary or not batch.layout:
            return b"".join(self.each_line(batch))
        frame, separator = self._table(batch, enclose=True), self._separator
        if len(separator.encode()) != 1:
            frame, separator = self._joined(frame).to_frame(), ","
        content = io.BytesIO()
        frame.write_csv(
            content, include_header=False, separator=separator, line_terminator=self._line_end, quote_style="never"
        )
        with self._naming_the_row(batch):
            return self.encoding.from_utf8(content.getvalue())

    def each_line(self, batch: Batch) -> list[bytes]:
        """Raises BadRows."""
        with self._naming_the_row(batch):
            return self._each_line(batch)

    @contextmanager
    def _naming_the_row(self, batch: Batch) -> Iterator[None]:
        """Finds the first cell that has a character which the encoding lacks."""
        try:
            yield
        except EncodingError:
            names = [field.name for field in self._listed] or batch.layout.names
            for position, row in enumerate(self._table(batch, enclose=False).iter_rows()):
                for name, cell in zip(names, row, strict=True):
                    try:
                        self.encoding.encode(cell if isinstance(cell, str) else "")
                    except EncodingError as error:
                        raise BadRows({position: RowError(f"Field '{name}': {error}", field=name)}) from None
            raise

    def _each_line(self, batch: Batch) -> list[bytes]:
        if not batch.layout:
            return [self._line(())] * len(batch)
        frame = self._table(batch, enclose=True)
        if pl.Binary in frame.dtypes:
            return list(map(self._line, frame.with_columns(pl.selectors.numeric().cast(pl.String)).iter_rows()))
        lines = self._joined(frame) + self._line_end
        is_utf8 = self.encoding.codec == "utf-8"
        return lines.cast(pl.Binary).to_list() if is_utf8 else list(map(self.encoding.encode, lines.to_list()))

    def _line(self, cells: Iterable[_Cell]) -> bytes:
        encode = self.encoding.encode
        encoded = [cell if isinstance(cell, bytes) else encode(cell or "") for cell in cells]
        return encode(self._separator).join(encoded) + encode(self._line_end)

    def _joined(self, frame: pl.DataFrame) -> pl.Series:
        return frame.select(
            pl.concat_str(pl.all().cast(pl.String).fill_null(""), separator=self._separator)
        ).to_series()

    def _table(self, batch: Batch, *, enclose: bool) -> pl.DataFrame:
        return pl.DataFrame(
            {
                str(number): self._enclosed(cells, forced) if enclose and cells.dtype == pl.String else cells
                for number, (cells, forced) in enumerate(self._columns(batch))
            }
        )

    def _columns(self, batch: Batch) -> Iterator[tuple[pl.Series, bool]]:
        """Each column's cells, and whether all of them are to be enclosed."""
        listed = [(batch.layout.position(field.name), field.null_text) for field in self._listed]
        for position, null_text in listed or [(position, "") for position in range(len(batch.layout))]:
            is_text = batch.layout[position].type is HopType.STRING
            yield self._cells(batch, position, null_text), self._forced and is_text

    def _cells(self, batch: Batch, position: int, null_text: str) -> pl.Series:
        """Text, bytes, or numbers that are written as they are. Null where nothing is written."""
        field, stored = batch.layout[position], batch.stored(position)
        if field.type in (HopType.BINARY, HopType.SERIALIZABLE):
            return stored.fill_null(self.encoding.encode(null_text))
        if field.read_as and (self._options.file.fast_dump or _is_written_as_read(field, field.read_as)):
            text = stored
        elif self._options.file.fast_dump:
            text = java_text(stored, field.type)
        elif field.type is HopType.STRING:
            text = trim(stored.fill_null("") if field.padded and field.length > 0 else stored, field.trim)
            text = _sized(text, field.length, cut=bool(self._listed))
        elif null_text or self._may_enclose_numbers:
            text = convert(batch.carried(position), field.but(padded=False), HopType.STRING)
        else:
            return printable(batch.carried(position), field.but(padded=False))
        is_text = field.type is HopType.STRING
        if null_text:
            is_null = stored.is_null() if is_text else text.is_null() | (text == "")
            if is_text and not settings.current().empty_differs_from_null:
                is_null |= stored == ""
            text = text.set(is_null, null_text)
        return text.set(empty, None) if (is_text or field.read_as) and (empty := text == "").any() else text

    def _enclosed(self, text: pl.Series, forced: bool) -> pl.Series:
        quote = self._enclosure
        if not quote or (self._options.enclosure_fix_disabled and not forced):
            return text
        if forced:
            return quote + text.str.replace_all(quote, quote * 2, literal=True) + quote
        # Most columns need none, which one search through all of their text tells far sooner.
        whole = joined_bytes(text)
        if not (marks := [mark for mark in self._needs_enclosing if mark.encode() in whole]):
            return text
        needed = text.str.contains_any(marks).arg_true()
        return patch(text, needed, lambda: self._enclosed(text.gather(needed), True))


def _is_written_as_read(field: Field, read_as: Field) -> bool:
    """Whether Hop copies the text of a lazily read field, which it does while the field's format is unchanged."""
    if field.trim is not Trim.NONE:
        return False
    if field.type is HopType.INTEGER or (field.type is HopType.BIG_NUMBER and field.padded):
        return False
    if field.type.is_numeric:
        same = (field.mask, field.decimal, field.group) == (read_as.mask, read_as.decimal, read_as.group)
        return same and bool(field.mask) and field.length == field.precision == -1
    return not field.type.is_temporal or field.mask == read_as.mask


def _sized(text: pl.Series, length: int, *, cut: bool) -> pl.Series:
    if length < 0 or not (length or cut):
        return text
    if is_ascii(text):
        return (text.str.slice(0, length) if cut else text).str.pad_end(length)
    return fit(text, length).zip_with(
        text.is_not_null() if cut else (utf16_length(text) < length).fill_null(False), text
    )
