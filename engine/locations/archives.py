"""Files inside other files: `zip:archive.zip!/entry`, `gz:file.gz` and `bz2:file.bz2`."""

import bz2
import errno
import gzip
import posixpath
import shutil
import time
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from typing import IO, Any

from engine.errors import BadArchive, HopError
from engine.locations.location import Location, Mode, escaped
from engine.locations.spooling import spooled

# By path, with None for a folder.
Entries = dict[str, zipfile.ZipInfo | None]

_DECOMPRESSORS: dict[str, Any] = {"gz": gzip, "bz2": bz2}


@contextmanager
def decompressing(file: Location) -> Iterator[None]:
    """Names the file in the errors of the libraries that decompress it."""
    try:
        yield
    except (gzip.BadGzipFile, zipfile.BadZipFile, zlib.error, EOFError) as error:
        raise BadArchive(f"{file} cannot be decompressed: {error}") from None


@contextmanager
def reading_zip(file: Location) -> Iterator[zipfile.ZipFile]:
    """Names are UTF-8, as they are to Java, even where an archiver such as that of macOS does not mark them so."""
    with decompressing(file), file.open("rb") as stream:
        try:
            archive = zipfile.ZipFile(stream, metadata_encoding="utf-8")
        except UnicodeDecodeError as error:
            name = error.object.decode(errors="replace")
            raise BadArchive(f"The name {name} in {file} is not in UTF-8. Zip it anew with UTF-8 names") from None
        with archive:
            yield archive


def open_entry(archive: zipfile.ZipFile, entry: zipfile.ZipInfo) -> IO[bytes]:
    try:
        return archive.open(entry)
    except RuntimeError:
        raise BadArchive(f"The zip entry {entry.filename} is encrypted, or compressed in an unknown way") from None
    except (OSError, UnicodeDecodeError) as error:
        raise BadArchive(f"The zip entry {entry.filename} cannot be read: {error}") from None


def entry_modified_ms(entry: zipfile.ZipInfo) -> int:
    return int(time.mktime((*entry.date_time, 0, 0, -1)) * 1000)


class ZipLocation(Location):
    """It can only be read, as in Hop."""

    def __init__(self, archive: Location, path: str, entries: Callable[[], Entries]) -> None:
        self._archive, self._entries = archive, entries
        self._path = _inner_path(path)

    @classmethod
    def within(cls, archive: Location, path: str) -> "ZipLocation":
        return cls(archive, path, cache(lambda: _list_entries(archive)))

    @property
    def uri(self) -> str:
        return self.root_uri + escaped(self._path).replace("!", "%21")

    @property
    def root_uri(self) -> str:
        return f"zip:{self._archive.uri}!/"

    @property
    def name(self) -> str:
        return posixpath.basename(self._path)

    def child(self, name: str) -> Location:
        return ZipLocation(self._archive, f"{self._path}/{name}", self._entries)

    def children(self) -> list[Location]:
        paths = (path for path in self._entries() if path and posixpath.dirname(path) == self._path)
        return [self.child(posixpath.basename(path)) for path in sorted(paths)]

    def exists(self) -> bool:
        return self._path in self._entries()

    def is_folder(self) -> bool:
        return self.exists() and self._entries()[self._path] is None

    def size(self) -> int:
        return self._entry().file_size

    def modified_ms(self) -> int:
        return self._archive.modified_ms() if self.is_folder() else entry_modified_ms(self._entry())

    def open(self, mode: Mode) -> IO[bytes]:
        if mode != "rb":
            raise self._read_only()
        return spooled(self._extract)

    def make_folders(self) -> None:
        raise self._read_only()

    def delete(self) -> None:
        raise self._read_only()

    def _extract(self, target: IO[bytes]) -> None:
        entry = self._entry()
        with reading_zip(self._archive) as archive, open_entry(archive, entry) as content:
            shutil.copyfileobj(content, target)

    def _entry(self) -> zipfile.ZipInfo:
        if entry := self._entries().get(self._path):
            return entry
        raise FileNotFoundError(errno.ENOENT, "No such file", str(self))

    def _read_only(self) -> HopError:
        return HopError(f"{self} is inside a zip file, where nothing can be changed")

    def __str__(self) -> str:
        return f"zip:{self._archive}!/{self._path}"


def _inner_path(path: str) -> str:
    return posixpath.normpath("/" + path.replace("\\", "/").lstrip("/"))[1:]


def _list_entries(archive: Location) -> Entries:
    if not archive.exists():
        return {}
    entries: Entries = {"": None}
    with reading_zip(archive) as opened:
        for entry in opened.infolist():
            path = _inner_path(entry.filename)
            entries[path] = None if entry.is_dir() else entry
            while path := posixpath.dirname(path):
                entries[path] = None
    return entries


class CompressedLocation(Location):
    """The one file that a compressed file holds."""

    def __init__(self, scheme: str, outer: Location) -> None:
        self._scheme, self._outer = scheme, outer

    @property
    def uri(self) -> str:
        return self.root_uri + escaped(self.name)

    @property
    def root_uri(self) -> str:
        return f"{self._scheme}:{self._outer.uri}!/"

    @property
    def name(self) -> str:
        return self._outer.name.removesuffix(f".{self._scheme}")

    @property
    def parent(self) -> Location:
        return self._outer.parent

    def afresh(self) -> Location:
        return CompressedLocation(self._scheme, self._outer.afresh())

    def child(self, name: str) -> Location:
        raise HopError(f"{self} is not a folder")

    def children(self) -> list[Location]:
        return []

    def exists(self) -> bool:
        return self._outer.exists()

    def is_folder(self) -> bool:
        return False

    def size(self) -> int:
        with self.open("rb") as content:
            return content.seek(0, 2)

    def modified_ms(self) -> int:
        return self._outer.modified_ms()

    def open(self, mode: Mode) -> IO[bytes]:
        def fetch(target: IO[bytes]) -> None:
            with decompressing(self._outer), self._outer.open("rb") as file, library.open(file) as content:
                shutil.copyfileobj(content, target)

        def store(source: IO[bytes]) -> None:
            with self._outer.open(mode) as file, library.open(file, "wb") as content:
                shutil.copyfileobj(source, content)

        library = _DECOMPRESSORS[self._scheme]
        return spooled(fetch) if mode == "rb" else spooled(None, store)

    def make_folders(self) -> None:
        raise HopError(f"{self} is not a folder")

    def delete(self) -> None:
        self._outer.delete()

    def __str__(self) -> str:
        return f"{self._scheme}:{self._outer}"
