"""Files on S3. Credentials, region and endpoint come from AWS's own environment variables and files."""

import errno
import io
import posixpath
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import IO, Any

from engine.locations.location import Mode
from engine.locations.remote import Facts, RemoteLocation
from engine.optional import require

_CHUNK_BYTES = 1 << 20


class S3Location(RemoteLocation):
    @contextmanager
    def _files(self) -> Iterator[Any]:
        with self._failures():
            yield require("s3fs", "s3").S3FileSystem(use_listings_cache=False)

    @property
    def _key(self) -> str:
        return (self._server.netloc + self._path).rstrip("/")

    def _look(self) -> Facts:
        with self._files() as files:
            return _facts_of(files.info(self._key))

    def _list(self) -> dict[str, Facts | None]:
        with self._files() as files:
            entries = files.ls(self._key, detail=True)
        # Where an object and a folder share a name, it means the object.
        entries = sorted(entries, key=lambda entry: entry["type"] != "directory")
        return {name: _facts_of(entry) for entry in entries if (name := posixpath.basename(entry["name"]))}

    def _download(self, target: IO[bytes]) -> None:
        with self._files() as files, files.open(self._key, "rb") as content:
            shutil.copyfileobj(content, target, _CHUNK_BYTES)

    def _upload(self, source: IO[bytes], mode: Mode) -> None:
        # An object cannot grow, so appending writes it anew.
        old = self.open("rb") if mode == "ab" and self.afresh().exists() else io.BytesIO()
        with old, self._files() as files, files.open(self._key, "wb") as content:
            shutil.copyfileobj(old, content, _CHUNK_BYTES)
            shutil.copyfileobj(source, content, _CHUNK_BYTES)

    def accepts_files(self) -> bool:
        return True

    def make_folders(self) -> None:
        if not self.is_folder():
            self._call_on_folder_marker("put_object")

    def _remove(self) -> None:
        if not self.is_folder():
            with self._files() as files:
                files.rm_file(self._key)
            return
        # A folder without a marker went with its last object.
        with suppress(FileNotFoundError):
            if self.children():
                raise OSError(errno.ENOTEMPTY, "Directory not empty", str(self))
        self._call_on_folder_marker("delete_object")

    def _call_on_folder_marker(self, method: str) -> None:
        # S3 has no folders. An empty object whose key ends in a slash stands for one.
        with self._files() as files:
            files.call_s3(method, Bucket=self._server.netloc, Key=f"{self._path[1:]}/")


def _facts_of(entry: dict[str, Any]) -> Facts:
    # In whole seconds, since only some answers are finer.
    seconds = int(entry["LastModified"].timestamp()) if entry.get("LastModified") else 0
    return Facts(entry["type"] == "directory", entry["size"] or 0, seconds * 1000)
