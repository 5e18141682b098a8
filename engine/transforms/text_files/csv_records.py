"""The rows of one file, as CSV file input finds them."""

import re
from collections.abc import Iterator, Sequence

import polars as pl

from engine.transforms.text_files.blocks import Blocks, LineError, in_batches
from engine.transforms.text_files.layout_check import check_layout
from engine.transforms.text_files.splitting import Splitter, UnclosedEnclosure

# A record, and the line ends that follow it.
Record = tuple[str, str]

_BLANK_LINE = re.compile(rb"\n\r?\n")


class CsvRecords:
    def __init__(self, blocks: Blocks, splitter: Splitter, *, bare_newlines: bool) -> None:
        """With `bare_newlines`, a field may hold a line break without being enclosed."""
        self._blocks, self._splitter, self._bare_newlines = blocks, splitter, bare_newlines
        self._columns = splitter.width
        # With one field, a blank line may be a null. There Hop's rule holds: any two line end characters end a row.
        self._pattern = splitter.record_pattern(r"[\r\n]+" if splitter.width > 1 else r"[\r\n]{1,2}")

    def frames(self, names: Sequence[str], *, at_start: bool, header: bool) -> Iterator[pl.DataFrame]:
        """The fields as text. `at_start` is false for a part of the file that another copy's part precedes."""
        for block in self._blocks:
            if at_start:
                check_layout(block, self._splitter, names, int(header))
                block, at_start = self._after_header(block) if header else block, False
            frame = self._split_plain(block)
            yield from in_batches(self._split_records(self._blocks.decode(block)) if frame is None else frame)

    def _after_header(self, block: bytes) -> bytes:
        # The header's text is not used, so it need not fit the encoding.
        text = block.decode(errors="surrogateescape")
        found = self._pattern.match(text, len(text) - len(text.lstrip("\r\n")))
        if not found:
            return b""
        try:
            self._columns = len(self._splitter.split_line(found[1]))
        except UnclosedEnclosure as error:
            raise LineError(1, str(error)) from None
        self._blocks.line += text.count("\n", 0, found.end())
        return block[len(text[: found.end()].encode(errors="surrogateescape")) :]

    def _split_plain(self, block: bytes) -> pl.DataFrame | None:
        if not block or not (split := self._splitter.split_block(block)):
            return None
        frame, punctuation = split
        first, last = frame.to_series(0).is_null(), frame.to_series(-1).is_null()
        # Polars fills a blank line with nulls, and also the parts of a row that a bare line break has cut.
        if (first & last).any() and (block[0] in b"\r\n" or _BLANK_LINE.search(block)):
            return None
        if self._bare_newlines and last.any() and punctuation.has_short_rows(self._columns):
            return None
        self._blocks.line += punctuation.count_lines()
        return frame

    def _split_records(self, text: str) -> pl.DataFrame:
        records: list[Record] = self._pattern.findall(text)
        unfinished = ""
        if records and not records[-1][1] and not self._blocks.at_end:
            unfinished = records.pop()[0]
        if self._bare_newlines:
            records, begun = self._rejoined(records)
            unfinished = begun + unfinished
        self._blocks.put_back(unfinished)
        skipped = int(self._splitter.width > 1 and bool(records) and not records[0][0])
        try:
            frame = self._splitter.split_lines(pl.Series([line for line, _ in records[skipped:]], dtype=pl.String))
        except UnclosedEnclosure as error:
            before = sum((line + end).count("\n") for line, end in records[: skipped + error.position])
            raise LineError(self._blocks.line + before, str(error)) from None
        self._blocks.line += text.count("\n") - unfinished.count("\n")
        return frame

    def _rejoined(self, records: list[Record]) -> tuple[list[Record], str]:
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
            if total < wanted and end == len(records) and not self._blocks.at_end:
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
