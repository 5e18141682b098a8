"""The stream format of snappy-java, which Hop writes: a header, then compressed blocks, each after its length."""

import io
from collections.abc import Iterator
from typing import IO, Any

import cramjam

from engine.errors import BadArchive
from engine.locations import Location

# After the magic bytes come the format's version, and the oldest one that can read it.
_HEADER = b"\x82SNAPPY\0" + (1).to_bytes(4) * 2
_BLOCK_BYTES = 32 * 1024


class SnappyReader(io.RawIOBase):
    def __init__(self, stream: IO[bytes], file: Location) -> None:
        self._blocks, self._file = _blocks_of(stream), file
        self._block = io.BytesIO()

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        while not (count := self._block.readinto(buffer)) and (block := next(self._blocks, None)) is not None:
            try:
                self._block = io.BytesIO(cramjam.snappy.decompress_raw(block).read())
            except cramjam.DecompressionError as error:
                raise BadArchive(f"{self._file} cannot be decompressed: {error}") from None
        return count


class SnappyWriter(io.RawIOBase):
    def __init__(self, stream: IO[bytes]) -> None:
        self._stream = stream
        stream.write(_HEADER)

    def writable(self) -> bool:
        return True

    def write(self, content: Any) -> int:
        block = content[:_BLOCK_BYTES]
        compressed = cramjam.snappy.compress_raw(bytes(block)).read()
        self._stream.write(len(compressed).to_bytes(4) + compressed)
        return len(block)


def _blocks_of(stream: IO[bytes]) -> Iterator[bytes]:
    start = stream.read(4)
    if start and not _HEADER.startswith(start):
        # To Hop, a file without the header is one block.
        yield start + stream.read()
        return
    while start:
        # Appending adds another header.
        if start == _HEADER[:4]:
            stream.read(len(_HEADER) - 4)
        else:
            yield stream.read(int.from_bytes(start))
        start = stream.read(4)
