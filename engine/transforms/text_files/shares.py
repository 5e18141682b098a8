"""Parallel reading: each copy of a transform takes the lines that start within its share of the bytes."""

import io
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import IO, Any

from engine.files.text import marked_codec
from engine.locations import Location


@dataclass(frozen=True)
class Share:
    file: Location
    start: int = 0
    # None for a file that one copy reads whole.
    end: int | None = None


def shares_of(files: Sequence[Location], copy: int, copies: int, encoding: str) -> Iterator[Share]:
    sizes = [file.size() for file in files]
    each = int(sum(sizes) / copies + 0.5)
    start, end = each * copy, each * (copy + 1) if copy < copies - 1 else sum(sizes)
    for file, size in zip(files, sizes, strict=True):
        if start < size and end > 0:
            with file.open("rb") as stream:
                divisible = "\n".encode(marked_codec(stream.read(4), encoding)[1]) == b"\n"
                first, last = (_line_start(stream, at, size) if divisible else size * (at > 0) for at in (start, end))
            if first < last:
                yield Share(file, first, last)
        start, end = start - size, end - size


def _line_start(stream: IO[bytes], position: int, size: int) -> int:
    if not 0 < position < size:
        return 0 if position <= 0 else size
    stream.seek(position - 1)
    stream.readline()
    return stream.tell()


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
