"""Files under `shelf://name/path`. The folder that HOP_SHELVES names stands in for a server."""

import os
import shutil
from pathlib import Path
from typing import IO

from engine.api.plugins import Facts, RemoteLocation


class Shelf(RemoteLocation):
    @property
    def _file(self) -> Path:
        return Path(os.environ.get("HOP_SHELVES", "shelves"), self._server.netloc + self._path)

    def _look(self) -> Facts:
        status = self._file.stat()
        return Facts(self._file.is_dir(), status.st_size, int(status.st_mtime * 1000))

    def _list(self) -> dict[str, Facts | None]:
        return dict.fromkeys(os.listdir(self._file))

    def _download(self, target: IO[bytes]) -> None:
        with self._file.open("rb") as content:
            shutil.copyfileobj(content, target)

    def _upload(self, source: IO[bytes], mode: str) -> None:
        with self._file.open(mode) as content:
            shutil.copyfileobj(source, content)

    def _remove(self) -> None:
        if self._file.is_dir():
            self._file.rmdir()
        else:
            self._file.unlink()

    def make_folders(self) -> None:
        self._file.mkdir(parents=True, exist_ok=True)
