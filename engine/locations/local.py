"""Files and folders on this machine."""

import errno
import os
import shutil
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, TypeVar, cast

from engine.locations.access import note_access
from engine.locations.location import Location, Mode, escaped
from engine.locations.view import file_view

T = TypeVar("T")


class LocalLocation(Location):
    def __init__(self, path: str | Path) -> None:
        self._path = Path(os.path.abspath(path))

    @property
    def uri(self) -> str:
        return "file://" + escaped(str(self._path))

    @property
    def local_path(self) -> Path:
        return self._path

    @property
    def name(self) -> str:
        return self._path.name

    @property
    def root_uri(self) -> str:
        return "file:///"

    def is_readable(self) -> bool:
        return self._look(lambda source: os.access(source, os.R_OK))

    def is_writable(self) -> bool:
        return self._look(lambda source: os.access(source, os.W_OK))

    def is_link(self) -> bool:
        return file_view().source_of(self._path, follow_link=False).is_symlink()

    def is_same(self, other: Location) -> bool:
        if not (other.local_path and self.exists() and other.exists()):
            return self == other
        return self._look(file_view().source_of(other.local_path).samefile)

    @property
    def parent(self) -> Location:
        return LocalLocation(self._path.parent)

    def child(self, name: str) -> Location:
        return LocalLocation(self._path / name)

    def children(self) -> list[Location]:
        return [self.child(name) for name in sorted(file_view().names_in(self._path))]

    def exists(self) -> bool:
        return self._look(os.path.exists)

    def is_folder(self) -> bool:
        return self._look(os.path.isdir)

    def size(self) -> int:
        return self._look(os.stat).st_size

    def modified_ms(self) -> int:
        return self._look(os.stat).st_mtime_ns // 1_000_000

    def open(self, mode: Mode) -> IO[bytes]:
        if mode == "rb":
            file: IO[bytes] = self._look(lambda source: source.open("rb"))
        else:
            file_view().put_on_disk(self._path)
            file = cast(IO[bytes], self._path.open(mode))
        note_access(str(self), writes=mode != "rb")
        return file

    @contextmanager
    def replacing(self) -> Iterator[IO[bytes]]:
        file_view().put_on_disk(self._path)
        real = self._path.resolve()
        if self.exists() and not (real.is_file() and self.is_writable()):
            # A device is written to, and a folder or a read-only file gives its own error.
            with self.open("wb") as content:
                yield content
            return
        draft = real.with_name(f".{real.name[:50]}.{uuid.uuid4().hex[:8]}.tmp")
        try:
            with draft.open("xb") as content:
                if real.exists():
                    shutil.copymode(real, draft)
                yield content
            draft.replace(real)
            note_access(str(self), writes=True)
        finally:
            draft.unlink(missing_ok=True)

    def make_folders(self) -> None:
        if not self.is_folder():
            file_view().put_on_disk(self._path)
            self._path.mkdir(parents=True, exist_ok=True)

    def delete(self) -> None:
        file_view().put_on_disk(self._path)
        if self._path.is_dir() and not self._path.is_symlink():
            self._path.rmdir()
        else:
            self._path.unlink()

    def move_to(self, target: Location) -> None:
        if not target.local_path or self.is_same(target):
            super().move_to(target)
            return
        for path in (self._path, target.local_path):
            file_view().put_on_disk(path)
        try:
            self._path.replace(target.local_path)
        except OSError as error:
            if error.errno != errno.EXDEV:
                raise
            # shutil.move would leave half a file under the new name if it failed.
            self.copy_to(target)
            shutil.copystat(self._path, target.local_path)
            self.delete()
        note_access(str(self), writes=False)
        note_access(str(target), writes=True)

    def _look(self, look: Callable[[Path], T]) -> T:
        source = file_view().source_of(self._path)
        try:
            answer = look(source)
        except OSError as error:
            error.filename = str(self._path)
            raise
        # The disk may have moved on to another version in between.
        return answer if file_view().source_of(self._path) == source else self._look(look)

    def __str__(self) -> str:
        return str(self._path)
