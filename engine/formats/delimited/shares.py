"""Parallel reading: each copy of a transform takes the records that start within its share of the bytes."""

import io
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import IO, Any

from engine.connectors.files.text import CHUNK_BYTES, marked_codec
from engine.formats.delimited.record_ends import RecordEnds
from engine.formats.delimited.splitting import Splitter
from engine.locations import Location

_LAST_LINE_END = re.compile(rb"[\r\n][^\r\n]")


@dataclass(frozen=True)
class Share:
    file: Location
    start: int = 0
    # None for a file that one copy reads whole.
    end: int | None = None


@dataclass(frozen=True)
class Divider:
    splitter: Splitter
    encoding: str
    # Whether a field may hold a line break without being enclosed. Then only a reader from the start finds the rows.
    bare_newlines: bool

    def shares_of(self, files: Sequence[Location], copy: int, copies: int) -> Iterator[Share]:
        sizes = [file.size() for file in files]
        each = int(sum(sizes) / copies + 0.5)
        start, end = each * copy, each * (copy + 1) if copy < copies - 1 else sum(sizes)
        for file, size in zip(files, sizes, strict=True):
            if start < size and end > 0:
                with file.open("rb") as stream:
                    first, last = self._bounds(stream, start, end, size)
                if first < last:
                    yield Share(file, first, last)
            start, end = start - size, end - size

    def _bounds(self, stream: IO[bytes], start: int, end: int, size: int) -> tuple[int, int]:
        mark, codec = marked_codec(stream.read(4), self.encoding)
        punctuation = f"\n{self.splitter.separator}{self.splitter.enclosure}"
        is_as_in_utf8 = punctuation.encode(codec, "ignore") == punctuation.encode() and not codec.startswith("iso2022")
        if self.bare_newlines or not is_as_in_utf8:
            return size * (start > 0), size
        first = self._record_start(stream, len(mark), min(start, size))
        last = self._record_start(stream, first, end) if end < size else size
        # The byte order mark goes with the first record.
        return first * (first > len(mark)), last * (last > len(mark))

    def _record_start(self, stream: IO[bytes], known: int, position: int) -> int:
        """Of the record that has the first line to start at the position or later. `known` is an earlier such start."""
        record_ends = RecordEnds(self.splitter)
        # With no enclosure, what comes before does not matter.
        start = at = known if self.splitter.enclosure else max(known, position - 1)
        stream.seek(at)
        while at < position and (lines := _whole_lines(stream, min(CHUNK_BYTES, position - at))):
            if end := record_ends.last_in(lines, inside=start < at):
                start = at + end
            at += len(lines)
        return start


def _whole_lines(stream: IO[bytes], size: int) -> bytes:
    """At least so many bytes, and on to the end of a run of line ends."""
    parts = [stream.read(size)]
    while more := stream.read(io.DEFAULT_BUFFER_SIZE):
        if found := _LAST_LINE_END.search(parts[-1][-1:] + more):
            stream.seek(found.start() - len(more), io.SEEK_CUR)
            return b"".join((*parts, more[: found.start()]))
        parts.append(more)
    return b"".join(parts)


class ShareReader(io.RawIOBase):
    def __init__(self, stream: IO[bytes], start: int, end: int) -> None:
        self._stream, self._left = stream, end - start
        stream.seek(start)

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        content = self._stream.read(min(len(buffer), self._left))
        self._left -= len(content)
        buffer[: len(content)] = content
        return len(content)
