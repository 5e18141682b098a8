"""Files and folders on this machine."""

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
        draft = real.with_name(f".{uuid.uuid4().hex}.tmp")
        try:
            with draft.open("xb") as content:
                yield content
            if real.exists():
                shutil.copymode(real, draft)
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
        if target.local_path:
            shutil.move(self._path, target.local_path)
        else:
            super().move_to(target)

    def __str__(self) -> str:
        return str(self._path)
