"""What files on servers have in common. Each protocol's own class lies with its client."""

import errno
import posixpath
from abc import abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from copy import copy
from dataclasses import dataclass
from typing import IO, Self
from urllib.parse import SplitResult, unquote, urlsplit

from engine.errors import HopError
from engine.locations.access import note_access
from engine.locations.location import Location, Mode, escaped
from engine.locations.spooling import spooled

TIMEOUT_SECONDS = 60


@dataclass(frozen=True)
class Facts:
    is_folder: bool
    # None where only a download can tell.
    size: int | None = 0
    modified_ms: int = 0
    # None where the server was not asked.
    is_link: bool | None = None


class RemoteLocation(Location):
    """Each question is a round trip, so it keeps what a listing or a first look found, until it changes the file."""

    def __init__(self, server: SplitResult, path: str, facts: Facts | None = None) -> None:
        self._server = server
        self._path = posixpath.normpath("/" + path.lstrip("/"))
        self._known, self._remembers = facts, True

    @classmethod
    def parse(cls, scheme: str, rest: str) -> Self:
        authority, _, path = rest.lstrip("/").partition("/")
        try:
            server = urlsplit(f"{scheme}://{authority}")
            is_valid = server.hostname and server.port != 0 and server.netloc == authority
        except ValueError:
            is_valid = False
        if not is_valid:
            raise HopError(f"A {scheme}: address has no valid host. In a password, write / as %2F and # as %23")
        return cls(server, cls._decoded(path))

    @staticmethod
    def _decoded(path: str) -> str:
        try:
            return unquote(path, errors="strict")
        except UnicodeDecodeError:
            raise HopError(f"The escapes in the path {path} are not UTF-8. Write a percent sign as %25") from None

    @abstractmethod
    def _look(self) -> Facts:
        """Raises FileNotFoundError if nothing is there."""

    @abstractmethod
    def _list(self) -> dict[str, Facts | None]:
        """A folder's contents by name."""

    @abstractmethod
    def _download(self, target: IO[bytes]) -> None: ...

    @abstractmethod
    def _upload(self, source: IO[bytes], mode: Mode) -> None: ...

    @abstractmethod
    def _remove(self) -> None: ...

    @contextmanager
    def _failures(self) -> Iterator[None]:
        try:
            yield
        except HopError:
            raise
        except FileNotFoundError:
            raise FileNotFoundError(errno.ENOENT, "No such file or directory", str(self)) from None
        except Exception as error:
            # Each client library has exceptions of its own.
            raise OSError(errno.EIO, str(error) or type(error).__name__, str(self)) from None

    def _facts(self) -> Facts:
        facts = self._known or self._look()
        self._known = facts if self._remembers else None
        return facts

    @property
    def uri(self) -> str:
        return self._server.geturl() + escaped(self._path)

    @property
    def root_uri(self) -> str:
        return self._server.geturl() + "/"

    @property
    def name(self) -> str:
        return posixpath.basename(self._path)

    def afresh(self) -> Location:
        fresh = copy(self)
        fresh._known, fresh._remembers = None, False
        return fresh

    def child(self, name: str) -> Location:
        return type(self)(self._server, f"{self._path}/{name}")

    def children(self) -> list[Location]:
        listed = self._list()
        return [type(self)(self._server, f"{self._path}/{name}", listed[name]) for name in sorted(listed)]

    def exists(self) -> bool:
        with suppress(FileNotFoundError):
            return bool(self._facts())
        return False

    def is_folder(self) -> bool:
        with suppress(FileNotFoundError):
            return self._facts().is_folder
        return False

    def is_writable(self) -> bool:
        return True

    def size(self) -> int:
        if (size := self._facts().size) is not None:
            return size
        with self.open("rb") as content:
            return content.seek(0, 2)

    def modified_ms(self) -> int:
        return self._facts().modified_ms

    def open(self, mode: Mode) -> IO[bytes]:
        def fetch(target: IO[bytes]) -> None:
            self._download(target)
            note_access(str(self), writes=False)

        def store(source: IO[bytes]) -> None:
            self._known = None
            self._upload(source, mode)
            note_access(str(self), writes=True)

        return spooled(fetch) if mode == "rb" else spooled(None, store)

    def delete(self) -> None:
        self._remove()
        self._known = None

    def __str__(self) -> str:
        user = f"{self._server.username}@" if self._server.username else ""
        return f"{self._server.scheme}://{user}{self._server.netloc.rpartition('@')[2]}{self._path}"
