"""Keeps the files that an update took out of a home, for as long as a job may still have one open.

No machine sees what is open on another. A job that writes to such a file writes to the one kept here.
"""

import json
import os
import shutil
from pathlib import Path
from typing import NamedTuple
from uuid import uuid4

from jobs.homes.ledger import Stamp, write_json


class Replaced(NamedTuple):
    name: str
    # Where it was in the home, and how it was placed there.
    path: str
    stamp: Stamp
    # The jobs that may have it open. None until they have been looked up.
    jobs: list[int] | None = None


class ReplacedFiles:
    """Only for whoever holds the home's lock."""

    FOLDER = ".replaced"

    def __init__(self, home: Path) -> None:
        self._folder = home.with_name(self.FOLDER)
        self._index = self._folder / "index.json"
        stored = json.loads(self._index.read_bytes()) if self._index.exists() else []
        self.files = [Replaced(name, path, Stamp(*stamp), jobs) for name, path, stamp, jobs in stored]

    def place_of(self, file: Replaced) -> Path:
        return self._folder / file.name

    def reserve(self, stamps: dict[str, Stamp]) -> dict[str, Path]:
        """Where to keep each of these paths. They are entered first, so that a crash leaves none unknown."""
        added = [Replaced(uuid4().hex, path, stamp) for path, stamp in stamps.items()]
        if added:
            self._folder.mkdir(exist_ok=True)
            self.files += added
            write_json(self._index, self.files)
        return {file.path: self.place_of(file) for file in added}

    def written(self) -> list[Replaced]:
        """By their times alone, which is quick enough for every job's start."""
        return [file for file in self.files if self._has_another_time(file)]

    def differs(self, file: Replaced) -> bool:
        return self.place_of(file).exists() and not file.stamp.is_on(self.place_of(file))

    def closed(self, running: set[int]) -> list[Replaced]:
        """Those that no job can have open any more. `running` was read after the last of them left the home."""
        if any(file.jobs is None for file in self.files):
            self.files = [file._replace(jobs=sorted(running)) if file.jobs is None else file for file in self.files]
            write_json(self._index, self.files)
        return [file for file in self.files if running.isdisjoint(file.jobs or ())]

    def delete(self, files: list[Replaced]) -> None:
        names = {file.name for file in files}
        for name in names:
            (self._folder / name).unlink(missing_ok=True)
        self.files = [file for file in self.files if file.name not in names]
        if not self.files:
            shutil.rmtree(self._folder, ignore_errors=True)
        elif names:
            write_json(self._index, self.files)

    def _has_another_time(self, file: Replaced) -> bool:
        try:
            # Opened, as NFS would answer a plain stat from its cache.
            with self.place_of(file).open("rb") as content:
                return not file.stamp.has_time(os.fstat(content.fileno()))
        except FileNotFoundError:
            return False
