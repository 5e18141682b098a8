"""Files and folders, which Hop's options name by path or by URI."""

import os
import re
import shutil
from abc import ABC, abstractmethod
from pathlib import Path
from typing import IO, Literal, cast
from urllib.parse import unquote

from engine.errors import HopError

Mode = Literal["rb", "wb", "ab"]

_SCHEME = re.compile(r"([a-z][a-z0-9+.-]+):", re.IGNORECASE)
_DRIVE = re.compile(r"/?[a-z]:/", re.IGNORECASE)


class Location(ABC):
    """`str()` gives the form that people read: a path for a local file, else a URI without its password."""

    @property
    @abstractmethod
    def uri(self) -> str: ...

    @property
    def local_path(self) -> Path | None:
        return None

    @property
    def name(self) -> str:
        return re.split("[/!]", self.uri.rstrip("/"))[-1]

    @property
    def extension(self) -> str:
        """What follows the last dot of the name, unless the name starts with that dot."""
        stem, _, extension = self.name.rpartition(".")
        return extension if stem else ""

    @property
    def is_hidden(self) -> bool:
        return self.name.startswith(".")

    @property
    def root_uri(self) -> str:
        return "file:///"

    def is_link(self) -> bool:
        return self.local_path is not None and self.local_path.is_symlink()

    def accepts_files(self) -> bool:
        """Whether a file can be written here without creating a folder first."""
        return self.is_folder()

    @property
    @abstractmethod
    def parent(self) -> "Location": ...

    @abstractmethod
    def child(self, name: str) -> "Location": ...

    @abstractmethod
    def children(self) -> list["Location"]:
        """Sorted by name."""

    @abstractmethod
    def exists(self) -> bool: ...

    @abstractmethod
    def is_folder(self) -> bool: ...

    @abstractmethod
    def size(self) -> int: ...

    @abstractmethod
    def modified_ms(self) -> int: ...

    @abstractmethod
    def open(self, mode: Mode) -> IO[bytes]: ...

    @abstractmethod
    def make_folders(self) -> None:
        """Creates this folder and those above it, where they are missing."""

    @abstractmethod
    def delete(self) -> None:
        """Deletes a file or an empty folder."""

    def read_bytes(self) -> bytes:
        with self.open("rb") as file:
            return file.read()

    def copy_to(self, target: "Location") -> None:
        if target == self:
            raise HopError(f"{self} cannot be copied onto itself")
        with self.open("rb") as source, target.open("wb") as copy:
            shutil.copyfileobj(source, copy)

    def move_to(self, target: "Location") -> None:
        self.copy_to(target)
        self.delete()

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Location) and self.uri == other.uri

    def __hash__(self) -> int:
        return hash(self.uri)


class LocalLocation(Location):
    def __init__(self, path: str | Path) -> None:
        self._path = Path(os.path.abspath(path))

    @property
    def uri(self) -> str:
        # Hop escapes nothing but the escape sign, so spaces and accents stay readable in its variables.
        return "file://" + str(self._path).replace("%", "%25")

    @property
    def local_path(self) -> Path:
        return self._path

    @property
    def name(self) -> str:
        return self._path.name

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


def locate(name: str) -> Location:
    """A relative path starts at the working folder. Backslashes separate folders, as they do in Hop."""
    name = name.replace("\\", "/")
    scheme = _SCHEME.match(name)
    if scheme and scheme[1].lower() != "file":
        raise HopError(f"Files under '{scheme[1]}:' cannot be reached")
    if scheme:
        name = "/" + unquote(name[scheme.end() :]).lstrip("/")
    if _DRIVE.match(name):
        raise HopError(f"{name} is a Windows path. Remap its prefix in the project's settings, or use a variable")
    return LocalLocation(name)
