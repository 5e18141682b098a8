"""Brings a git project's lasting home up to date with the commit in service, around what jobs have written."""

import os
import shutil
import time
from collections import defaultdict
from contextlib import suppress
from functools import cached_property
from pathlib import Path

import psutil
from django.conf import settings

from jobs.models import Commit, Job, Project, Status
from jobs.pooling import release_connection
from jobs.projects.commits import LINK, check_out, entries_of, find_commit
from jobs.projects.ledger import Ledger, Stamp, locked
from jobs.projects.replaced import Replaced, ReplacedFiles


def update_home(project: Project) -> list[str]:
    """Returns the paths where a job's file stands in the way of the repository's."""
    home = project.home
    home.parent.mkdir(parents=True, exist_ok=True)
    release_connection()
    with locked(home) as marker:
        # Read under the lock, or a slow worker could take the home back to an older commit.
        commit = find_commit(project, Project.objects.values_list("commit", flat=True).get(pk=project.pk))
        replaced = ReplacedFiles(home)
        written = replaced.written()
        if marker.read() == commit.digest and home.exists() and not written:
            return []
        marker.truncate(0)
        update = _Update(home, replaced)
        update.put_back(written)
        kept = update.follow(commit)
        marker.write("" if kept else commit.digest)
        return kept


def settle_homes() -> None:
    """Puts back the replaced files that jobs wrote to, and deletes those that no job can write to any more."""
    for folder in settings.DATA_DIR.glob(f"projects/*/{ReplacedFiles.FOLDER}"):
        home = folder.with_name("home")
        with locked(home) as marker:
            replaced = ReplacedFiles(home)
            # Of every project, as a job can open any path.
            closed = replaced.closed(set(Job.objects.filter(status=Status.RUNNING).values_list("pk", flat=True)))
            # A copy can bring its time along, so what is about to be deleted is compared by content too.
            if written := [*replaced.written(), *filter(replaced.differs, closed)]:
                marker.truncate(0)
                _Update(home, replaced).put_back(written)
            replaced.delete(closed)


def rescue_folder(home: Path) -> Path:
    """For a job's file whose place in the home another job's file has taken."""
    return home.with_name("rescued")


class _Update:
    def __init__(self, home: Path, replaced: ReplacedFiles) -> None:
        self._home, self._replaced = home, replaced
        self._ledger = Ledger(home)
        self._ledger.recover()

    def follow(self, commit: Commit) -> list[str]:
        checkout, entries, placed = check_out(commit), entries_of(commit), self._ledger.placed
        # In the past, so that any write gives another time, even where times are coarse.
        moment = int(time.time()) - 2
        # A file that a job has moved or deleted comes back only with a new version.
        planned = {
            path: Stamp(entry.version, entry.mode, moment)
            for path, entry in entries.items()
            if path not in placed or (placed[path].version, placed[path].mode) != (entry.version, entry.mode)
        }
        gone = placed.keys() - entries.keys()
        self._ledger.save(planned)
        self._home.mkdir(exist_ok=True)
        shelves = self._reserve({*gone, *planned})
        for path in gone:
            self._remove(path, shelves.get(path))
        kept = [path for path, stamp in planned.items() if not self._place(checkout, path, stamp, shelves.get(path))]
        self._ledger.save({})
        return sorted(kept)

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

    def _reserve(self, paths: set[str]) -> dict[str, Path]:
        """Where to keep those that can be replaced. A link is not kept, as no job can have it open."""
        placed = self._ledger.placed
        ours = [path for path in paths & placed.keys() if placed[path].mode != LINK and self._is_ours(path)]
        return self._replaced.reserve({path: placed[path] for path in ours})

    def _remove(self, path: str, shelf: Path | None) -> None:
        if self._is_reachable(path) and self._is_ours(path):
            if shelf:
                (self._home / path).rename(shelf)
            else:
                (self._home / path).unlink()
            with suppress(OSError):
                for folder in Path(path).parents[:-1]:
                    (self._home / folder).rmdir()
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
        place = self._home / path
        if not self._is_reachable(path):
            return False
        place.parent.mkdir(parents=True, exist_ok=True)
        # Unlike a rename, it fails on a file that a job has just made.
        with suppress(FileExistsError):
            os.link(source, place, follow_symlinks=False)
            source.unlink()
            return True
        if not self._is_ours(path):
            return False
        if shelf:
            # Not moved, or a reader would find no file for a moment.
            os.link(place, shelf)
        source.replace(place)
        return True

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
