"""What every file and folder can do, wherever it is."""

import shutil
import tempfile
from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Literal

from engine.errors import HopError

Mode = Literal["rb", "wb", "ab"]

_ESCAPES = str.maketrans({"%": "%25", " ": "%20", "#": "%23"})


def escaped(path: str) -> str:
    """A path as Hop writes it in a URI, where accents stay readable."""
    return path.translate(_ESCAPES)


def as_text(path: str) -> str:
    """Raises HopError for a name of other bytes than UTF-8, which neither a field nor a zip file can hold."""
    shown = path.encode(errors="replace").decode()
    if shown != path:
        raise HopError(f"The name {shown} is not in UTF-8. Rename the file")
    return path


class Location(ABC):
    """`str()` gives the form that people read: a path for a local file, else a URI without its password."""

    @property
    @abstractmethod
    def uri(self) -> str: ...

    @property
    def local_path(self) -> Path | None:
        return None

    @property
    def full_name(self) -> str:
        """What Hop puts in a file name field: a path for a local file, else the whole URI."""
        return as_text(str(self.local_path or self.uri))

    @property
    @abstractmethod
    def name(self) -> str: ...

    @property
    def extension(self) -> str:
        """What follows the last dot of the name, unless the name starts with that dot."""
        stem, _, extension = self.name.rpartition(".")
        return extension if stem else ""

    @property
    def is_hidden(self) -> bool:
        return self.name.startswith(".")

    @property
    @abstractmethod
    def root_uri(self) -> str: ...

    @property
    def kind(self) -> str:
        return "folder" if self.is_folder() else "file"

    def is_readable(self) -> bool:
        return self.exists()

    def is_writable(self) -> bool:
        return False

    def is_link(self) -> bool:
        return False

    def resolved(self) -> "Location":
        """Itself. Raises HopError if a variable in its name is not set, as any change to it would."""
        return self

    def afresh(self) -> "Location":
        """The same, for keeping while others may change it: it remembers no answer of its server."""
        return self

    def accepts_files(self) -> bool:
        """Whether a file can be written here without creating a folder first."""
        return self.is_folder()

    @property
    def parent(self) -> "Location":
        return self.child("..")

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

    @contextmanager
    def replacing(self) -> Iterator[IO[bytes]]:
        """A stream for new content, which takes the place of the old only once it is complete."""
        with tempfile.TemporaryFile() as content:
            yield content
            content.seek(0)
            with self.open("wb") as file:
                shutil.copyfileobj(content, file)

    def relative_to(self, folder: "Location") -> str:
        """The path of something that is inside the folder."""
        return str(self).removeprefix(str(folder)).lstrip("/")

    def is_same(self, other: "Location") -> bool:
        return self == other

    def copy_to(self, target: "Location") -> None:
        if self.is_same(target):
            raise HopError(f"{self} cannot be copied onto itself")
        with self.open("rb") as source, target.replacing() as copy:
            shutil.copyfileobj(source, copy)

    def move_to(self, target: "Location") -> None:
        if not self.is_same(target):
            self.copy_to(target)
            self.delete()

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Location) and self.uri == other.uri

    def __hash__(self) -> int:
        return hash(self.uri)
