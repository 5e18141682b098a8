"""Files on S3, SFTP and HTTP servers, reached through fsspec."""

import base64
import errno
import posixpath
import shutil
import stat
from abc import abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import datetime
from functools import partial
from typing import IO, Any, Self
from urllib.parse import SplitResult, unquote, urlsplit

from engine.errors import HopError
from engine.locations.location import Location, Mode, escaped
from engine.locations.spooling import spooled
from engine.optional import require

TIMEOUT_SECONDS = 60


class RemoteLocation(Location):
    def __init__(self, server: SplitResult, path: str) -> None:
        self._server = server
        self._path = posixpath.normpath("/" + path.lstrip("/"))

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
        return unquote(path)

    @abstractmethod
    def _connect(self) -> Any:
        """The file system, which fsspec keeps for the next call."""

    @property
    @abstractmethod
    def _key(self) -> str:
        """The name by which the file system knows this file."""

    @contextmanager
    def _files(self) -> Iterator[Any]:
        try:
            yield self._connect()
        except HopError:
            raise
        except FileNotFoundError:
            raise FileNotFoundError(errno.ENOENT, "No such file or directory", str(self)) from None
        except Exception as error:
            # Each client library has exceptions of its own.
            raise OSError(errno.EIO, str(error) or type(error).__name__, str(self)) from None

    def _info(self) -> dict[str, Any]:
        with self._files() as files:
            return dict(files.info(self._key))

    @property
    def uri(self) -> str:
        return self._server.geturl() + escaped(self._path)

    @property
    def root_uri(self) -> str:
        return self._server.geturl() + "/"

    @property
    def name(self) -> str:
        return posixpath.basename(self._path)

    def child(self, name: str) -> Location:
        return type(self)(self._server, f"{self._path}/{name}")

    def children(self) -> list[Location]:
        with self._files() as files:
            paths = files.ls(self._key, detail=False)
        return [self.child(name) for name in sorted({posixpath.basename(path) for path in paths} - {""})]

    def exists(self) -> bool:
        with suppress(FileNotFoundError):
            return bool(self._info())
        return False

    def is_folder(self) -> bool:
        with suppress(FileNotFoundError):
            return bool(self._info()["type"] == "directory")
        return False

    def is_writable(self) -> bool:
        return True

    def size(self) -> int:
        return int(self._info()["size"] or 0)

    def modified_ms(self) -> int:
        info = self._info()
        moment: datetime | None = info.get("mtime") or info.get("LastModified")
        return int(moment.timestamp() * 1000) if moment else 0

    def open(self, mode: Mode) -> IO[bytes]:
        fetches = mode == "rb" or (mode == "ab" and self.exists())
        return spooled(self._download if fetches else None, None if mode == "rb" else self._upload)

    def _download(self, target: IO[bytes]) -> None:
        with self._files() as files, files.open(self._key, "rb") as content:
            shutil.copyfileobj(content, target, 1 << 20)

    def _upload(self, source: IO[bytes], mode: Mode = "wb") -> None:
        with self._files() as files, files.open(self._key, mode) as content:
            shutil.copyfileobj(source, content, 1 << 20)

    def __str__(self) -> str:
        user = f"{self._server.username}@" if self._server.username else ""
        return f"{self._server.scheme}://{user}{self._server.netloc.rpartition('@')[2]}{self._path}"


class S3Location(RemoteLocation):
    """Credentials, region and endpoint come from AWS's own environment variables and files."""

    def _connect(self) -> Any:
        return require("s3fs", "s3").S3FileSystem(use_listings_cache=False)

    @property
    def _key(self) -> str:
        return (self._server.netloc + self._path).rstrip("/")

    def accepts_files(self) -> bool:
        return True

    def make_folders(self) -> None:
        if not self.is_folder():
            self._call_on_folder_marker("put_object")

    def delete(self) -> None:
        if not self.is_folder():
            with self._files() as files:
                files.rm_file(self._key)
        elif self.children():
            raise OSError(errno.ENOTEMPTY, "Directory not empty", str(self))
        else:
            self._call_on_folder_marker("delete_object")

    def _call_on_folder_marker(self, method: str) -> None:
        # S3 has no folders. An empty object whose key ends in a slash stands for one.
        with self._files() as files:
            files.call_s3(method, Bucket=self._server.netloc, Key=f"{self._path[1:]}/")


class SftpLocation(RemoteLocation):
    """As in Hop, paths start at the user's home folder."""

    def _connect(self) -> Any:
        require("paramiko", "sftp")
        from fsspec.implementations.sftp import SFTPFileSystem

        server = self._server
        user, password = (text and unquote(text) for text in (server.username, server.password))
        files = SFTPFileSystem(
            server.hostname,
            port=server.port or 22,
            username=user,
            password=password,
            look_for_keys=not password,
            allow_agent=False,
            timeout=TIMEOUT_SECONDS,
        )
        if not files.client.get_transport().is_active():
            SFTPFileSystem.clear_instance_cache()
            return self._connect()
        return files

    @property
    def _key(self) -> str:
        return self._path[1:] or "."

    def open(self, mode: Mode) -> IO[bytes]:
        # Writing the old content again would lose it if the connection broke.
        return spooled(None, partial(self._upload, mode=mode)) if mode == "ab" else super().open(mode)

    def make_folders(self) -> None:
        if not self.is_folder():
            self.parent.make_folders()
            with self._files() as files:
                files.ftp.mkdir(self._key)

    def delete(self) -> None:
        is_folder = self.is_folder()
        with self._files() as files:
            (files.ftp.rmdir if is_folder else files.ftp.remove)(self._key)

    def is_link(self) -> bool:
        with self._files() as files:
            return stat.S_ISLNK(files.ftp.lstat(self._key).st_mode)


class HttpLocation(RemoteLocation):
    """It can only be read. Its path stays as it was written, with any query."""

    def __init__(self, server: SplitResult, path: str) -> None:
        super().__init__(server, path.partition("?")[0])
        self._request = "/" + path.lstrip("/")

    @staticmethod
    def _decoded(path: str) -> str:
        return path

    def _connect(self) -> Any:
        aiohttp = require("aiohttp", "http")
        from fsspec.implementations.http import HTTPFileSystem

        timeout = aiohttp.ClientTimeout(connect=TIMEOUT_SECONDS, sock_read=TIMEOUT_SECONDS)
        headers = {}
        if self._server.username:
            login = unquote(f"{self._server.username}:{self._server.password or ''}")
            headers["Authorization"] = f"Basic {base64.b64encode(login.encode()).decode()}"
        return HTTPFileSystem(headers=headers, client_kwargs={"timeout": timeout, "trust_env": True})

    @property
    def _key(self) -> str:
        return f"{self._server.scheme}://{self._server.netloc.rpartition('@')[2]}{self._request}"

    @property
    def uri(self) -> str:
        return self._server.geturl() + self._request

    def _info(self) -> dict[str, Any]:
        with self._files() as files:
            try:
                return dict(files.info(self._key))
            except FileNotFoundError as error:
                # fsspec reports every failure as a missing file.
                if error.__cause__ and getattr(error.__cause__, "status", None) not in (404, 410):
                    raise error.__cause__ from None
                raise

    def is_writable(self) -> bool:
        return False

    def _download(self, target: IO[bytes]) -> None:
        with self._files() as files:
            files.get_file(self._key, target)

    def open(self, mode: Mode) -> IO[bytes]:
        if mode != "rb":
            raise self._read_only()
        return super().open(mode)

    def make_folders(self) -> None:
        raise self._read_only()

    def delete(self) -> None:
        raise self._read_only()

    def _read_only(self) -> HopError:
        return HopError(f"{self} is on a web server, where it can only be read")
