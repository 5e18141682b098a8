"""The rows of one file, as CSV file input finds them."""

import re
from collections.abc import Iterator, Sequence

import polars as pl

from engine.formats.delimited.blocks import Blocks, LineError, in_batches
from engine.formats.delimited.layout_check import check_layout
from engine.formats.delimited.row_width import RowWidth
from engine.formats.delimited.splitting import COUNT, Splitter, UnclosedEnclosure
from engine.values.types import HopType, repeated

# A record, and the line ends that follow it.
Record = tuple[str, str]
# The last column of a frame of fields: what is wrong with the row, or null.
FAULT = "fault"

_BLANK_LINE = re.compile(rb"\n *\r?(?:\n|(?<= )\Z)")


class CsvRecords:
    def __init__(self, splitter: Splitter, names: Sequence[str], *, header: bool, bare_newlines: bool) -> None:
        """With `bare_newlines`, a field may hold a line break without being enclosed."""
        self._splitter, self._names, self._has_header, self._bare_newlines = splitter, names, header, bare_newlines
        self._columns = splitter.width
        self._header: str | None = None
        self._width: RowWidth | None = None
        # With one field, a blank line may be a null. There Hop's rule holds: any two line end characters end a row.
        line_end = r"[\r\n]+" if splitter.width > 1 else r"[\r\n]{1,2}"
        # With more, a line of spaces is blank too, unless they separate fields.
        self._blank = " " if splitter.width > 1 and splitter.separator.strip(" ") else ""
        line_end += r"(?: ++(?:[\r\n]+|\Z))*" if self._blank else ""
        self._pattern = splitter.record_pattern(line_end)
        self._in_bytes = re.compile(splitter.for_bytes().record_pattern(line_end).pattern.encode("latin-1"), re.DOTALL)

    def frames(self, blocks: Blocks) -> Iterator[pl.DataFrame]:
        """The fields as text, and FAULT."""
        for block in self._below_header(blocks):
            yield from self._split(block, blocks)

    def learn_width(self, start: Blocks) -> None:
        """From the start of the file, for the reader of a later part."""
        next(self._below_header(start), None)

    def frames_of_part(self, part: Blocks) -> Iterator[pl.DataFrame]:
        for block in part:
            yield from self._split(block, part)

    def _below_header(self, blocks: Blocks) -> Iterator[bytes]:
        has_rows = False
        for block in blocks:
            if not has_rows:
                if self._header is None:
                    check_layout(block, self._splitter, self._names, int(self._has_header))
                    block = self._after_header(block, blocks) if self._has_header else block
                first_row = self._in_bytes.match(block.lstrip(b"\r\n"))
                if first_row:
                    has_rows = True
                    header = [] if self._header is None else [self._header]
                    self._width = RowWidth.of(self._splitter, header, first_row[1].decode(errors="replace"))
            if block:
                yield block

    def _after_header(self, block: bytes, blocks: Blocks) -> bytes:
        found = self._in_bytes.match(block, len(block) - len(block.lstrip(b"\r\n")))
        end = found.end() if found else len(block)
        blocks.line += block.count(b"\n", 0, end)
        if found:
            # The header's text is not used, so it need not fit the encoding.
            self._header = found[1].decode(errors="replace")
            try:
                self._columns = len(self._splitter.split_line(self._header))
            except UnclosedEnclosure as error:
                raise LineError(1, str(error)) from None
        return block[end:]

    def _split(self, block: bytes, blocks: Blocks) -> Iterator[pl.DataFrame]:
        if (frame := self._split_plain(block, blocks)) is not None:
            yield from in_batches(frame, self._splitter.width)
            return
        for text in blocks.decoded(block):
            yield from self._split_records(text, blocks)

    def _split_plain(self, block: bytes, blocks: Blocks) -> pl.DataFrame | None:
        if not (split := self._splitter.split_block(block)):
            return None
        frame, punctuation = split
        first, last = (frame.to_series(position) for position in (0, self._splitter.width - 1))
        # Polars takes a blank line for a row, and also each part of a row that a bare line break has cut.
        is_blank = frame[COUNT] == 1 if self._splitter.keeps_empty else (first < "!").fill_null(True) & last.is_null()
        if is_blank.any() and (block[0] in b" \r\n" or _BLANK_LINE.search(block)):
            return None
        if self._bare_newlines and last.has_nulls() and (punctuation.field_counts < self._columns).any():
            return None
        if self._width and not self._width.surely_fits(block, frame[COUNT]):
            return None
        blocks.line += punctuation.count_lines()
        return _with_faults(frame, repeated(None, HopType.STRING, len(frame)))

    def _split_records(self, text: str, blocks: Blocks) -> Iterator[pl.DataFrame]:
        records: list[Record] = self._pattern.findall(text)
        begun = ""
        if self._bare_newlines:
            records, begun = self._rejoined(records, at_end=blocks.at_end)
            blocks.put_back(begun)
        done = int(self._splitter.width > 1 and bool(records) and not records[0][0].strip(self._blank))
        lines = pl.Series([line for line, _ in records[done:]], dtype=pl.String)
        for piece in in_batches(lines.to_frame(), self._splitter.width):
            try:
                yield self._split_lines(piece.to_series())
            except UnclosedEnclosure as error:
                yield self._split_lines(piece.to_series().head(error.position))
                before = sum((line + end).count("\n") for line, end in records[: done + error.position])
                raise LineError(blocks.line + before, str(error)) from None
            done += len(piece)
        blocks.line += text.count("\n") - begun.count("\n")

    def _split_lines(self, lines: pl.Series) -> pl.DataFrame:
        frame = self._splitter.split_lines(lines)
        faults = self._width.faults(lines, frame[COUNT]) if self._width else lines.clear(len(lines))
        return _with_faults(frame, faults)

    def _rejoined(self, records: list[Record], *, at_end: bool) -> tuple[list[Record], str]:
        """Joins short lines that together make exactly one row. Also gives the lines that more may yet complete."""
        wanted = self._columns - 1
        separators = self._splitter.count_separators(
            pl.Series([line for line, _ in records], dtype=pl.String)
        ).to_list()
        if min(separators, default=wanted) >= wanted:
            return records, ""
        joined: list[Record] = []
        start = 0
        while start < len(records):
            end, total = start + 1, separators[start]
            while total < wanted and end < len(records) and separators[end] < wanted and records[start][0]:
                total, end = total + separators[end], end + 1
            text = "".join(line + line_end for line, line_end in records[start:end])
            if total < wanted and end == len(records) and not at_end:
                return joined, text
            if total == wanted:
                joined.append((text.removesuffix(records[end - 1][1]), records[end - 1][1]))
            elif total < wanted:
                joined += records[start:end]
            else:
                joined.append(records[start])
                end = start + 1
            start = end
        return joined, ""


def _with_faults(frame: pl.DataFrame, faults: pl.Series) -> pl.DataFrame:
    """In place of COUNT. Polars' own `drop` would copy every column."""
    return pl.DataFrame([*frame.get_columns()[:-1], faults.alias(FAULT)])
