from collections.abc import Iterable
from contextlib import suppress

import polars as pl

from engine.connectors.files.compression import Compression
from engine.connectors.files.naming import ensure_folder
from engine.connectors.files.open_files import OpenFiles
from engine.errors import BadRows, HopError, MissingField, RowError
from engine.locations import Location
from engine.runtime.description import Description, Given
from engine.runtime.transform import Transform
from engine.transforms.text_files.line_format import LineFormat
from engine.transforms.text_files.output_options import TextFileOutputOptions, formatted
from engine.values.batch import Batch
from engine.values.field import Layout
from engine.values.moments import now_ms
from engine.values.sizes import rows_per_batch


class TextFileOutput(Transform[TextFileOutputOptions]):
    title = "Text file output"
    category = "Output"
    side_effect = "writes to a file"

    _files: OpenFiles | None = None

    @classmethod
    def refusals(cls, options: TextFileOutputOptions) -> Iterable[str]:
        return options.compression.refusals()

    @classmethod
    def describe(cls, options: TextFileOutputOptions, given: Given) -> Description:
        layout, listed = given.input, options.listed_fields(given)
        columns = {name: layout[name] for name in [each.name for each in listed] or layout.names}
        if options.name_in_field:
            uses = [layout[options.name_field], *columns.values()]
            return Description(formatted(layout, listed), uses=uses)
        writes = options.file.writes(
            given,
            columns,
            numbered=given.text(options.file.split_every).strip() not in ("", "0"),
            extension="zip" if options.compression is Compression.ZIP else "",
            ending=".gz" if options.compression is Compression.GZIP else "",
        )
        return Description(formatted(layout, listed), writes=writes)

    def open(self) -> None:
        options = self.options
        self._listed = options.listed_fields(self)
        self._format = LineFormat(options, self._listed, self.resolve)
        self._split_every = max(self.number(options.file.split_every, "Split every ... rows", blank=0), 0)
        self._split, self._moment = 0, now_ms()
        self._files = OpenFiles(options.compression, options.file.suffix(self))
        self._layout, self._rows_written = Layout(), 0
        self._current: Location | None = None
        self._awaiting_header: set[Location] = set()
        if not options.file.wait_for_rows and not options.name_in_field:
            self._turn_to(self._file())

    def run(self) -> None:
        incoming = None
        for batch in self.input:
            if batch.layout is not incoming:
                incoming, self._layout = batch.layout, formatted(batch.layout, self._listed)
            # Padding can make the lines far larger than the rows.
            for piece in batch.pieces(rows_per_batch(self._format.padding(self._layout))):
                self._write_batch(piece)
        if incoming is None:
            self._layout = self.input.layout
            with suppress(MissingField):
                self._layout = formatted(self._layout, self._listed)
            self.emit(Batch.nulls(self._layout, 0))
            if self._layout or self._listed:
                self._write_header()
        elif self.options.footer:
            self._write(self._format.header(self._layout), 1)
        self._write_ending_line()
        self.close()

    def close(self) -> None:
        if self._files:
            self._files.close_all()

    def _write_batch(self, batch: Batch) -> None:
        described = Batch(self._layout, batch.frame)
        try:
            if self.options.name_in_field:
                self._write_by_name(described, batch.text(self.options.name_field))
            else:
                self._write_in_splits(described)
        except BadRows as bad:
            if before := min(bad.errors):
                self._write_batch(batch.slice(0, before))
            raise HopError(f"Row {self._rows_written + 1}: {bad}") from None
        self._rows_written += len(batch)
        self.emit(described)

    def _write_by_name(self, batch: Batch, names: pl.Series) -> None:
        if (nameless := names.fill_null("") == "").any():
            raise BadRows({nameless.arg_true()[0]: RowError(f"Field '{self.options.name_field}' has no file name")})
        groups = names.to_frame("name").with_row_index().group_by("name", maintain_order=True).agg("index")
        lines = self._format.each_line(batch)
        for name, positions in groups.iter_rows():
            self.raise_if_stopped()
            self._turn_to(self._file(name))
            self._write_rows(b"".join([lines[position] for position in positions]), len(positions))
        self._turn_to(self._file(names[-1]))

    def _write_in_splits(self, batch: Batch) -> None:
        if not self._current:
            self._turn_to(self._file())
        if not self._split_every:
            self._write_rows(self._format.lines(batch), len(batch))
            return
        self._write_header()
        lines, done = self._format.each_line(batch), 0
        while done < len(lines):
            if self.counters.output and not self._lines_in_split():
                self._start_next_split()
            part = lines[done : done + self._split_every - self._lines_in_split()]
            self._write_rows(b"".join(part), len(part))
            done += len(part)

    def _lines_in_split(self) -> int:
        # Hop counts headers and footers too.
        return (self.counters.output + self.options.footer) % self._split_every

    def _start_next_split(self) -> None:
        assert self._files and self._current
        if self.options.footer:
            self._write(self._format.header(self._layout), 1)
        self._files.close(self._current)
        self._split, self._moment = self._split + 1, now_ms()
        self._turn_to(self._file())
        self._write_header()

    def _write_rows(self, lines: bytes, count: int) -> None:
        if not self._is_sole_writer() and not self.options.file.append:
            raise HopError(
                f"Several copies would overwrite each other in {self._current}. Put the copy number in its name"
            )
        self._write_header()
        self._write(lines, count)

    def _is_sole_writer(self) -> bool:
        """Whether this is the first copy of the transform to write the current file."""
        return self.execution.shared.setdefault((TextFileOutput, self.name, self._current), self) is self

    def _write_header(self) -> None:
        if self._current in self._awaiting_header:
            self._awaiting_header.remove(self._current)
            if self._is_sole_writer():
                self._write(self._format.header(self._layout), 1)

    def _write_ending_line(self) -> None:
        line = self.resolve(self.options.ending_line)
        if line and not self._current and not self.options.name_in_field:
            self._turn_to(self._file())
        if line.strip() and self._current:
            self._write(self._format.encoding.encode(line), 1)

    def _write(self, content: bytes, lines: int) -> None:
        assert self._files and self._current
        self._files.write(self._current, content)
        self.counters.output += lines
        if content:
            self.copy.bytes_written = (self.copy.bytes_written or 0) + len(content)

    def _file(self, name: str = "") -> Location:
        file, compression = self.options.file, self.options.compression
        stem = file.stem(self, name=name, split=self._split if self._split_every else None, moment=self._moment)
        if compression is Compression.ZIP:
            return self.locate(f"{stem}.zip")
        return self.locate(stem + file.suffix(self) + (".gz" if compression is Compression.GZIP else ""))

    def _turn_to(self, file: Location) -> None:
        assert self._files
        self._current = file
        if file in self._files:
            return
        ensure_folder(file.parent, create=self.options.create_parent_folder)
        is_continued = self.options.file.append and file.exists() and file.size() > 0
        self._files.begin(file, append=self.options.file.append)
        if not is_continued:
            self._write(self._format.encoding.mark, 0)
            if self.options.header:
                self._awaiting_header.add(file)
        if self.options.file.add_to_result:
            self.add_result_file(file, "This file was created by a Text file output transform")
