"""Remembers which files of a home were put there by a sync. All the others are jobs' own."""

import fcntl
import hashlib
import json
import os
import stat
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cached_property
from pathlib import Path
from typing import NamedTuple, TextIO


class Stamp(NamedTuple):
    """A file as it was placed. Its time counts too, as a job may write the very same bytes."""

    version: str
    mode: str
    modified_seconds: int

    def has_time(self, facts: os.stat_result) -> bool:
        return facts.st_mtime_ns == self.modified_seconds * 10**9

    def is_in_place(self, place: str) -> bool:
        with suppress(FileNotFoundError):
            return self.has_time(os.lstat(place))
        return False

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


def marker_of(home: Path) -> Path:
    """It starts with the digest of the commit that all placed files are of. It is emptied before any is changed."""
    return home.with_name(".up-to-date")


def mark(marker: TextIO, digest: str, *, settled: bool) -> None:
    """Unless the home is settled, the next job's start looks at it again."""
    marker.write(digest if settled else f"{digest} for now")


def is_held_otherwise(home: Path, data_digest: str) -> bool:
    """Whether a running program needs other data files in the home than these. Ask under the lock."""
    with home.with_name(".held").open("a+") as file:
        try:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            file.seek(0)
            return file.read() != data_digest
    return False


def hold(home: Path, data_digest: str) -> TextIO:
    """Until the file is closed, or the process dies. Take it under the lock."""
    file = home.with_name(".held").open("w+")
    fcntl.flock(file, fcntl.LOCK_SH)
    print(data_digest, end="", file=file, flush=True)
    return file


@contextmanager
def locked(home: Path, *, shared: bool = False) -> Iterator[TextIO]:
    """Keeps the home and its ledger in step. The file is the one that `mark` writes to."""
    # A job may only read it.
    with marker_of(home).open("r" if shared and marker_of(home).exists() else "a+") as marker:
        fcntl.flock(marker, fcntl.LOCK_SH if shared else fcntl.LOCK_EX)
        marker.seek(0)
        yield marker


class Ledger:
    """It lies beside the home, where no job's wildcard finds it."""

    FILE = ".ledger.json"

    def __init__(self, home: Path) -> None:
        self._home, self._file = home, home.with_name(self.FILE)
        stored = json.loads(self._file.read_bytes()) if home.exists() and self._file.exists() else {}
        self.placed = {path: Stamp(*fields) for path, fields in stored.get("placed", {}).items()}
        self._planned = {path: Stamp(*fields) for path, fields in stored.get("planned", {}).items()}
        # By path, the versions that jobs moved or deleted, and whether each has left the commit in service since.
        self.taken: dict[str, dict[str, bool]] = stored.get("taken", {})

    @cached_property
    def folders(self) -> set[str]:
        """Those that hold placed files."""
        return {str(folder) for path in set(map(os.path.dirname, self.placed)) for folder in Path(path, "_").parents}

    def was_taken(self, path: str, version: str) -> bool:
        is_placed = path in self.placed and self.placed[path].version == version
        return version in self.taken.get(path, ()) or (is_placed and not os.path.lexists(self._home / path))

    def review_taken(self, in_service: dict[str, str]) -> None:
        """A version that left the repository and is committed again counts as new."""
        for path, versions in self.taken.items():
            current = in_service.get(path)
            self.taken[path] = {each: each != current for each, left in versions.items() if each != current or not left}

    def is_untouched(self, path: str) -> bool:
        return any(stamps[path].is_on(self._home / path) for stamps in (self.placed, self._planned) if path in stamps)

    def shows_writes(self) -> bool:
        """Whether a job has made, changed or deleted anything in the home. By times alone, which is quick."""
        self.recover()
        found = 0
        for folder, subfolders, names in os.walk(self._home):
            prefix = f"{folder}/".removeprefix(f"{self._home}/")
            for name in (*subfolders, *names):
                if stamp := self.placed.get(prefix + name):
                    found += stamp.is_in_place(os.path.join(folder, name))
                elif prefix + name not in self.folders:
                    return True
        return found < len(self.placed) or any(not left for each in self.taken.values() for left in each.values())

    def recover(self) -> None:
        """Takes note of what an update that was cut off had already placed."""
        self.placed |= {path: stamp for path, stamp in self._planned.items() if stamp.is_on(self._home / path)}

    def save(self, planned: dict[str, Stamp]) -> None:
        """A file is entered as planned before it is placed, so that it never passes for a job's."""
        self._planned = planned
        write_json(self._file, {"placed": self.placed, "planned": planned, "taken": self.taken})


def write_json(place: Path, content: object) -> None:
    """Whole or not at all, even if the machine goes down."""
    draft = place.with_suffix(".draft")
    with draft.open("w") as file:
        json.dump(content, file)
        file.flush()
        os.fsync(file.fileno())
    draft.replace(place)
