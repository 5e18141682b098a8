"""Files and folders on this machine."""

import errno
import os
import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, cast

from engine.locations.location import Location, Mode, escaped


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
        return os.access(self._path, os.R_OK)

    def is_writable(self) -> bool:
        return os.access(self._path, os.W_OK)

    def is_link(self) -> bool:
        return self._path.is_symlink()

    def is_same(self, other: Location) -> bool:
        both_exist = other.local_path and self.exists() and other.exists()
        return self == other or bool(both_exist and self._path.samefile(str(other)))

    @property
    def parent(self) -> Location:
        return LocalLocation(self._path.parent)

    def child(self, name: str) -> Location:
        return LocalLocation(self._path / name)

    def children(self) -> list[Location]:
        return [self.child(name) for name in sorted(os.listdir(self._path))]

    def exists(self) -> bool:
        return os.path.exists(self._path)

    def is_folder(self) -> bool:
        return os.path.isdir(self._path)

    def size(self) -> int:
        return self._path.stat().st_size

    def modified_ms(self) -> int:
        return self._path.stat().st_mtime_ns // 1_000_000

    def open(self, mode: Mode) -> IO[bytes]:
        return cast(IO[bytes], self._path.open(mode))

    @contextmanager
    def replacing(self) -> Iterator[IO[bytes]]:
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
        finally:
            draft.unlink(missing_ok=True)

    def make_folders(self) -> None:
        self._path.mkdir(parents=True, exist_ok=True)

    def delete(self) -> None:
        if self._path.is_dir() and not self._path.is_symlink():
            self._path.rmdir()
        else:
            self._path.unlink()

    def move_to(self, target: Location) -> None:
        if not target.local_path or self.is_same(target):
            super().move_to(target)
            return
        try:
            self._path.replace(target.local_path)
        except OSError as error:
            if error.errno != errno.EXDEV:
                raise
            # shutil.move would leave half a file under the new name if it failed.
            self.copy_to(target)
            shutil.copystat(self._path, target.local_path)
            self.delete()

    def __str__(self) -> str:
        return str(self._path)
