"""Places a commit's files in a home, around what jobs have written. Only for whoever holds the home's lock."""

import os
import shutil
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import cached_property
from pathlib import Path

import psutil

from jobs.homes.entries import LINK, Entry
from jobs.homes.ledger import Ledger, Stamp
from jobs.homes.replaced import Replaced, ReplacedFiles


def rescue_folder(home: Path) -> Path:
    """For a job's file whose place in the home another job's file has taken."""
    return home.with_name("rescued")


class Update:
    def __init__(self, home: Path, replaced: ReplacedFiles) -> None:
        self._home, self._replaced = home, replaced
        self._ledger = Ledger(home)
        self._ledger.recover()

    def follow(self, checkout: Path, entries: dict[str, Entry]) -> list[str]:
        """For the commit in service. Returns the paths where it could not place the commit's file."""
        versions = {path: entry.version for path, entry in entries.items()}
        differing = self._differing(entries)
        self._note_taken(differing)
        self._ledger.review_taken(versions)
        return self._change(checkout, entries, {*differing, *self._differing(entries)})

    def lend(self, checkout: Path, entries: dict[str, Entry], concerns: Callable[[str], bool]) -> list[str]:
        """The same for a job on any commit, until the next `follow`."""
        # Of a job's own file, the ledger must go on saying which version it began as.
        differing = {path for path in self._differing(entries) if concerns(path) and not self._is_jobs_file(path)}
        self._note_taken(differing)
        return self._change(checkout, entries, differing) if differing else []

    def in_use(self, kept: list[str]) -> list[str]:
        """Those that are still another commit's, as a job has them open to write."""
        return [path for path in kept if self._ledger.is_untouched(path)]

    def put_back(self, files: list[Replaced]) -> None:
        """The home is then as if the job had written before the update."""
        for file in files:
            source, place = self._replaced.place_of(file), self._home / file.path
            # The second is what a crash just before the replacement leaves.
            if not source.exists() or (place.exists() and place.samefile(source)):
                continue
            if self._install(source, file.path, self._reserve({file.path}).get(file.path)):
                self._ledger.placed[file.path] = file.stamp
                self._ledger.save({})
            else:
                rescued = rescue_folder(self._home) / file.name / file.path
                rescued.parent.mkdir(parents=True, exist_ok=True)
                source.rename(rescued)
        self._replaced.delete(files)

    def _wanted(self, entries: dict[str, Entry]) -> dict[str, Entry]:
        """A file that a job has moved or deleted comes back only with a new version."""
        taken = self._ledger.taken
        return {path: entry for path, entry in entries.items() if entry.version not in taken.get(path, ())}

    def _differing(self, entries: dict[str, Entry]) -> set[str]:
        placed = {(path, stamp.version, stamp.mode) for path, stamp in self._ledger.placed.items()}
        wanted = {(path, entry.version, entry.mode) for path, entry in self._wanted(entries).items()}
        return {path for path, _, _ in placed ^ wanted}

    def _note_taken(self, paths: set[str]) -> None:
        for path in paths & self._ledger.placed.keys():
            if not os.path.lexists(self._home / path):
                self._ledger.taken.setdefault(path, {})[self._ledger.placed[path].version] = False

    def _change(self, checkout: Path, entries: dict[str, Entry], paths: set[str]) -> list[str]:
        wanted = self._wanted(entries)
        # In the past, so that any write gives another time, even where times are coarse.
        moment = int(time.time()) - 2
        planned = {path: Stamp(wanted[path].version, wanted[path].mode, moment) for path in paths & wanted.keys()}
        self._ledger.save(planned)
        self._home.mkdir(exist_ok=True)
        shelves = self._reserve(paths)
        for path in (paths - planned.keys()) & self._ledger.placed.keys():
            self._remove(path, shelves.get(path))
        kept = [path for path in sorted(planned) if not self._place(checkout, path, planned[path], shelves.get(path))]
        self._ledger.save({})
        return kept

    def _reserve(self, paths: set[str]) -> dict[str, Path]:
        """Where to keep those that can be replaced. A link is not kept, as no job can have it open."""
        placed = self._ledger.placed
        ours = [path for path in paths & placed.keys() if placed[path].mode != LINK and self._is_ours(path)]
        return self._replaced.reserve({path: placed[path] for path in ours})

    def _remove(self, path: str, shelf: Path | None) -> None:
        if self._is_reachable(path) and self._is_ours(path):
            with self._folder_of(path) as (folder, name):
                if shelf:
                    os.rename(name, shelf, src_dir_fd=folder)
                else:
                    os.unlink(name, dir_fd=folder)
            with suppress(OSError):
                for above in Path(path).parents[:-1]:
                    (self._home / above).rmdir()
        del self._ledger.placed[path]

    def _place(self, checkout: Path, path: str, stamp: Stamp, shelf: Path | None) -> bool:
        draft = self._home.with_name(".placing")
        if not self._is_free(path):
            return False
        draft.unlink(missing_ok=True)
        shutil.copy(checkout / path, draft, follow_symlinks=False)
        os.utime(draft, (stamp.modified_seconds, stamp.modified_seconds), follow_symlinks=False)
        if not self._install(draft, path, shelf):
            return False
        self._ledger.placed[path] = stamp
        return True

    def _install(self, source: Path, path: str, shelf: Path | None) -> bool:
        """Moves it into the home, unless a job's file is in the way."""
        if not self._is_reachable(path):
            return False
        with self._folder_of(path) as (folder, name):
            # Unlike a rename, it fails on a file that a job has just made.
            with suppress(FileExistsError):
                os.link(source, name, dst_dir_fd=folder, follow_symlinks=False)
                source.unlink()
                return True
            if not self._is_ours(path):
                return False
            if shelf:
                # Not moved, or a reader would find no file for a moment.
                os.link(name, shelf, src_dir_fd=folder, follow_symlinks=False)
            os.replace(source, name, dst_dir_fd=folder)
        return True

    @contextmanager
    def _folder_of(self, path: str) -> Iterator[tuple[int, str]]:
        """Made if it is missing, with the path's last name. A link that a job has just put on the way is an error."""
        *steps, name = path.split("/")
        self._home.mkdir(exist_ok=True)
        with ExitStack() as opened:
            folder = os.open(self._home, os.O_DIRECTORY)
            opened.callback(os.close, folder)
            for step in steps:
                with suppress(FileExistsError):
                    os.mkdir(step, dir_fd=folder)
                folder = os.open(step, os.O_DIRECTORY | os.O_NOFOLLOW, dir_fd=folder)
                opened.callback(os.close, folder)
            yield folder, name

    def _is_jobs_file(self, path: str) -> bool:
        return (self._home / path).is_file() and path in self._ledger.placed and not self._ledger.is_untouched(path)

    def _is_free(self, path: str) -> bool:
        return self._is_reachable(path) and (not os.path.lexists(self._home / path) or self._is_ours(path))

    def _is_reachable(self, path: str) -> bool:
        """False where a job has put a file or a link in place of one of its folders."""
        folders = (self._home / folder for folder in Path(path).parents[:-1])
        return not any(folder.is_symlink() or folder.is_file() for folder in folders)

    def _is_ours(self, path: str) -> bool:
        return self._ledger.is_untouched(path) and not self._is_being_written(self._home / path)

    def _is_being_written(self, place: Path) -> bool:
        """On this machine. Left alone, such a file needs no putting back, and its job can read it again at once."""
        for descriptor in self._writers.get(os.path.realpath(place), ()):
            # One that was opened before it was replaced goes by the same path.
            with suppress(OSError):
                if place.samefile(descriptor):
                    return True
        return False

    @cached_property
    def _writers(self) -> dict[str, list[str]]:
        descriptors = defaultdict(list)
        for process in psutil.process_iter(["open_files"]):
            for file in process.info["open_files"] or ():
                if getattr(file, "mode", "w") != "r":
                    descriptors[file.path].append(f"/proc/{process.pid}/fd/{file.fd}")
        return descriptors
