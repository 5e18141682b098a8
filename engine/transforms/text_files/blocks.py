"""Cuts a text file into blocks of whole lines, so that memory does not grow with the file."""

from collections.abc import Iterable, Iterator

import polars as pl

from engine.errors import HopError
from engine.values.sizes import BATCH_ROWS

MAX_RECORD_BYTES = 64 << 20


def in_batches(frame: pl.DataFrame) -> Iterable[pl.DataFrame]:
    """A block of very short lines holds many more rows than a batch should."""
    return frame.iter_slices(BATCH_ROWS) if len(frame) > 2 * BATCH_ROWS else [frame]


class LineError(HopError):
    def __init__(self, line: int, cause: str) -> None:
        super().__init__(f"line {line}: {cause}")
        self.line, self.cause = line, cause


class Blocks:
    """Each block ends after a whole run of line ends, apart from the last, which ends with the file."""

    def __init__(self, chunks: Iterable[bytes]) -> None:
        self._chunks = chunks
        self._pending = b""
        self.at_end = False
        # The number of the first line of the current block. Its reader keeps it up to date.
        self.line = 1

    def __iter__(self) -> Iterator[bytes]:
        for chunk in self._chunks:
            end = len(chunk)
            while end and chunk[end - 1] in b"\r\n":
                end -= 1
            newline = chunk.rfind(b"\n", 0, end)
            cut = (newline if newline >= 0 else chunk.rfind(b"\r", 0, end)) + 1
            if len(self._pending) > MAX_RECORD_BYTES:
                cause = f"a row is longer than {MAX_RECORD_BYTES >> 20} MB. Is a quote not closed?"
                raise LineError(self.line, cause)
            if cut:
                block, self._pending = b"".join((self._pending, memoryview(chunk)[:cut])), chunk[cut:]
                yield block
            else:
                self._pending += chunk
        self.at_end = True
        if self._pending:
            yield self._pending

    def put_back(self, text: str) -> None:
        """The unfinished end of the current block, to start the next one."""
        self._pending = text.encode() + self._pending

    def decode(self, block: bytes) -> str:
        try:
            return block.decode()
        except UnicodeDecodeError as error:
            line = self.line + block.count(b"\n", 0, error.start)
            near = block[max(error.start - 15, 0) : error.start + 15].decode(errors="replace")
            cause = f"the text {near!r} is not in the declared encoding. Set the file's own, such as windows-1252"
            raise LineError(line, cause) from None
