"""The files that one copy of a writer writes to by turns."""

from contextlib import ExitStack
from typing import IO

from engine.connectors.files.compression import Compression, writing
from engine.locations import Location

# Beyond this many, the file that has been idle longest is closed, and reopened if more rows come for it.
MAX_OPEN_FILES = 200


class OpenFiles:
    def __init__(self, compression: Compression, entry_suffix: str) -> None:
        self._compression, self._entry_suffix = compression, entry_suffix
        self._open: dict[Location, tuple[IO[bytes], ExitStack]] = {}
        self._begun: set[Location] = set()

    def __contains__(self, file: Location) -> bool:
        return file in self._begun

    def begin(self, file: Location, *, append: bool) -> None:
        if len(self._open) >= MAX_OPEN_FILES and self._compression is not Compression.ZIP:
            self.close(next(iter(self._open)))
        stack = ExitStack()
        entry = file.name.removesuffix(".zip") + self._entry_suffix
        self._open[file] = stack.enter_context(writing(file, self._compression, append=append, entry=entry)), stack
        self._begun.add(file)

    def write(self, file: Location, content: bytes) -> None:
        if file not in self._open:
            self.begin(file, append=True)
        stream, _ = self._open[file] = self._open.pop(file)
        stream.write(content)
        if self._compression is Compression.NONE and file.local_path:
            # Whole lines reach the file at once, so writers that append to the same one do not mix theirs.
            stream.flush()

    def close(self, file: Location) -> None:
        if file in self._open:
            self._open.pop(file)[1].close()

    def close_all(self) -> None:
        with ExitStack() as everything:
            for file in list(self._open):
                everything.callback(self.close, file)
