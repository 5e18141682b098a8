"""The data lines of one file, as Text file input finds them among headers, footers, pages and filters.

Lines travel as frames of `text`, their `line` in the file, and their `index` among the lines that the filters keep.
"""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from itertools import chain

import polars as pl

from engine.formats.delimited.blocks import Blocks, in_batches
from engine.formats.delimited.record_ends import RecordEnds
from engine.formats.delimited.splitting import Splitter
from engine.transforms.text_files.input_options import TextFileInputOptions
from engine.values.text import fold_case, fold_case_value

Frames = Iterator[pl.DataFrame]


class TextLines:
    def __init__(self, options: TextFileInputOptions, splitter: Splitter, resolve: Callable[[str], str]) -> None:
        self._options = options
        self._filters = [(each, resolve(each.text)) for each in options.filters]
        self._format = options.line_format.lower()
        keeps_breaks = options.enclosure_breaks and splitter.enclosure
        self._records = splitter.record_pattern(r"\r\n|[\r\n]") if keeps_breaks else None
        self._record_ends = RecordEnds(splitter if keeps_breaks else replace(splitter, enclosure=""))
        self._fields = splitter.width
        # Of the current file. It is complete before the first data line comes.
        self.header: list[str] = []
        self._preamble = max(options.nr_lines_doc_header, 0) if options.layout_paged else 0

    def of(self, chunks: Iterable[bytes]) -> Frames:
        self.header = []
        lines = self._numbered(self._filtered(self._all_lines(Blocks(chunks, self._record_ends))))
        lines = self._on_pages(lines) if self._options.layout_paged else self._between_header_and_footer(lines)
        return self._unwrapped(lines) if self._options.lines_per_row > 1 else lines

    def _all_lines(self, blocks: Blocks) -> Frames:
        has_line_feeds = False
        for text in chain.from_iterable(map(blocks.decoded, blocks)):
            has_line_feeds = has_line_feeds or "\n" in text
            if "\r" in text and self._format not in ("dos", "unix"):
                text = text.replace("\r", "" if has_line_feeds else "\n")
            lines = self._split(text)
            heights = lines.str.count_matches("\n", literal=True).cast(pl.Int64) + 1
            frame = pl.DataFrame({"text": lines, "line": heights.cum_sum() - heights + blocks.line})
            yield from in_batches(frame, self._fields)
            blocks.line += int(heights.sum())

    def _split(self, text: str) -> pl.Series:
        if self._records:
            return pl.Series([line for line, _ in self._records.findall(text)], dtype=pl.String)
        if "\r" in text:
            text = text.replace("\r\n", "\n").replace("\r", "\n")
        return pl.Series([text.removesuffix("\n")]).str.split("\n").explode()

    def _filtered(self, frames: Frames) -> Frames:
        preamble, header = self._preamble, self._options.header_lines
        for frame in frames:
            frame, preamble = frame.slice(min(preamble, len(frame))), max(preamble - len(frame), 0)
            if self._options.no_empty_lines:
                frame = frame.filter(frame["text"] != "")
            if not self._filters:
                yield frame
                continue
            yield frame.head(header)
            frame, header = frame.slice(min(header, len(frame))), max(header - len(frame), 0)
            keep, stop = self._verdicts(frame["text"])
            if stop.any():
                yield frame.filter(keep & (stop.cum_sum() == 0))
                return
            yield frame.filter(keep)

    def _verdicts(self, lines: pl.Series) -> tuple[pl.Series, pl.Series]:
        """Whether each line is kept, and whether reading stops at it."""
        dropped = wanted = stop = lines.is_null()
        for line_filter, text in self._filters:
            if not text:
                continue
            if line_filter.position < 0:
                matches = lines.str.contains(text, literal=True)
            else:
                matches = fold_case(lines.str.slice(line_filter.position, len(text))) == fold_case_value(text)
            if line_filter.keeps:
                wanted = wanted | matches
            else:
                dropped = dropped | matches
                stop = stop | matches if line_filter.stops else stop
        return ~dropped & wanted if any(each.keeps for each, _ in self._filters) else ~dropped, stop

    def _numbered(self, frames: Frames) -> Frames:
        count = 0
        for frame in frames:
            self.header.extend(frame["text"].head(max(self._options.header_lines - count, 0)))
            yield frame.with_columns(index=pl.int_range(count, count + len(frame), eager=True))
            count += len(frame)

    def _between_header_and_footer(self, frames: Frames) -> Frames:
        header = self._options.header_lines
        body = (frame.filter(frame["index"] >= header) for frame in frames)
        return (ready for ready, _ in _holding_back(body, lambda count: self._options.footer_lines))

    def _on_pages(self, frames: Frames) -> Frames:
        options = self._options
        header, body = options.header_lines, max(options.nr_lines_per_page, 1) * options.lines_per_row
        place = pl.col("index") % (header + body + options.footer_lines)
        return (frame.filter(place.is_between(header, header + body - 1)) for frame in frames)

    def _unwrapped(self, frames: Frames) -> Frames:
        size = self._options.lines_per_row

        def joined(frame: pl.DataFrame) -> pl.DataFrame:
            rows = frame.group_by(row=pl.int_range(pl.len()) // size, maintain_order=True)
            return rows.agg(pl.col("text").str.join(""), pl.col("line", "index").first()).drop("row")

        rest = None
        for ready, held in _holding_back(frames, lambda count: count % size):
            yield joined(ready)
            rest = held
        if rest is not None:
            yield joined(rest)


def _holding_back(frames: Frames, how_many: Callable[[int], int]) -> Iterator[tuple[pl.DataFrame, pl.DataFrame]]:
    """Each frame without its last few lines, and those lines, which start the next frame."""
    held = None
    for frame in frames:
        if held is not None and len(held):
            frame = pl.concat([held, frame])
        ready = max(len(frame) - how_many(len(frame)), 0)
        held = frame.slice(ready)
        yield frame.head(ready), held
