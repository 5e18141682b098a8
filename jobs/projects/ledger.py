"""Remembers which files of a home were put there by a sync. All the others are jobs' own."""

import fcntl
import hashlib
import json
import os
import stat
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple, TextIO


class Stamp(NamedTuple):
    """A file as it was placed. Its time counts too, as a job may write the very same bytes."""

    version: str
    mode: str
    modified_seconds: int

    def has_time(self, facts: os.stat_result) -> bool:
        return facts.st_mtime_ns == self.modified_seconds * 10**9

    def is_on(self, place: Path) -> bool:
        try:
            facts = place.lstat()
            if not self.has_time(facts):
                return False
            if stat.S_ISLNK(facts.st_mode):
                return os.readlink(place) == self.version
            with place.open("rb") as content:
                return hashlib.file_digest(content, "sha256").hexdigest() == self.version
        except OSError:
            return False


@contextmanager
def locked(home: Path, *, shared: bool = False) -> Iterator[TextIO]:
    """Keeps the home and its ledger in step. The file holds the digest of the commit that the home has all of."""
    with home.with_name(".up-to-date").open("a+") as marker:
        fcntl.flock(marker, fcntl.LOCK_SH if shared else fcntl.LOCK_EX)
        marker.seek(0)
        yield marker


class Ledger:
    """It lies beside the home, where no job's wildcard finds it."""

    def __init__(self, home: Path) -> None:
        self._home, self._file = home, home.with_name(".ledger.json")
        stored = json.loads(self._file.read_bytes()) if home.exists() and self._file.exists() else {}
        self.placed = {path: Stamp(*fields) for path, fields in stored.get("placed", {}).items()}
        self._planned = {path: Stamp(*fields) for path, fields in stored.get("planned", {}).items()}

    def is_untouched(self, path: str) -> bool:
        return any(stamps[path].is_on(self._home / path) for stamps in (self.placed, self._planned) if path in stamps)

    def recover(self) -> None:
        """Takes note of what an update that was cut off had already placed."""
        self.placed |= {path: stamp for path, stamp in self._planned.items() if stamp.is_on(self._home / path)}

    def save(self, planned: dict[str, Stamp]) -> None:
        """A file is entered as planned before it is placed, so that it never passes for a job's."""
        self._planned = planned
        write_json(self._file, {"placed": self.placed, "planned": planned})


def write_json(place: Path, content: object) -> None:
    """Whole or not at all, even if the machine goes down."""
    draft = place.with_suffix(".draft")
    with draft.open("w") as file:
        json.dump(content, file)
        file.flush()
        os.fsync(file.fileno())
    draft.replace(place)
