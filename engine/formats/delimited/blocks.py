"""Cuts a text file into blocks of whole records, so that memory does not grow with the file."""

from collections.abc import Iterable, Iterator

import polars as pl

from engine.errors import HopError
from engine.formats.delimited.record_ends import RecordEnds
from engine.values.sizes import VALUE_BYTES, rows_per_batch

MAX_RECORD_BYTES = 64 << 20


def in_batches(frame: pl.DataFrame, fields: int) -> Iterable[pl.DataFrame]:
    """A block of very short lines holds many more rows than a batch should."""
    rows = rows_per_batch(fields * VALUE_BYTES)
    return frame.iter_slices(rows) if len(frame) > 2 * rows else [frame]


class LineError(HopError):
    def __init__(self, line: int, cause: str) -> None:
        super().__init__(f"line {line}: {cause}")
        self.line, self.cause = line, cause


class Blocks:
    """Each block ends after a whole run of line ends, apart from the last, which ends with the file."""

    def __init__(self, chunks: Iterable[bytes], record_ends: RecordEnds) -> None:
        self._chunks, self._record_ends = chunks, record_ends
        # What has been read of the next block.
        self._held = bytearray()
        self.at_end = False
        # The number of the first line of the current block. Its reader keeps it up to date.
        self.line = 1

    def __iter__(self) -> Iterator[bytes]:
        # Whether the held lines end inside an enclosure, and how many bytes of a further line follow them.
        inside, unended = False, 0
        for chunk in self._chunks:
            if len(self._held) > MAX_RECORD_BYTES:
                cause = f"a row is longer than {MAX_RECORD_BYTES >> 20} MB. Is a quote not closed?"
                raise LineError(self.line, cause)
            if cut := _last_line_start(chunk):
                start = len(self._held) - unended
                lines = b"".join((self._held[start:], memoryview(chunk)[:cut]))
                del self._held[start:]
                if end := self._record_ends.last_in(lines, inside=inside):
                    yield self._release(lines[:end])
                self._held += lines[end:]
                inside, unended = end < len(lines), 0
            self._held += chunk[cut:]
            unended += len(chunk) - cut
        self.at_end = True
        if self._held:
            yield self._release(b"")

    def _release(self, end: bytes) -> bytes:
        held, self._held = self._held, bytearray()
        return b"".join((held, end)) if held else end

    def put_back(self, text: str) -> None:
        """The last records of the current block, to start the next one."""
        self._held += text.encode()

    def decoded(self, block: bytes) -> Iterator[str]:
        """The block's text. If that does not fit the encoding, the records before the fault come before the error."""
        try:
            text = block.decode()
        except UnicodeDecodeError as error:
            fault = error.start
        else:
            yield text
            return
        line = self.line + block.count(b"\n", 0, fault)
        if end := self._record_ends.last_in(block[: _last_line_start(block[: fault + 1])]):
            yield block[:end].decode()
        near = block[max(fault - 15, 0) : fault + 15].decode(errors="replace")
        cause = f"the text {near!r} is not in the declared encoding. Set the file's own, such as windows-1252"
        raise LineError(line, cause)


def _last_line_start(chunk: bytes) -> int:
    """Of the last line that is not blank. It is 0 if that line starts before the chunk does."""
    end = len(chunk)
    while end and chunk[end - 1] in b"\r\n":
        end -= 1
    newline = chunk.rfind(b"\n", 0, end)
    return (newline if newline >= 0 else chunk.rfind(b"\r", 0, end)) + 1
