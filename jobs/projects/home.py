"""Brings a git project's lasting home up to date with the commit in service, around what jobs have written."""

import os
import shutil
import time
from contextlib import suppress
from functools import cached_property
from pathlib import Path

import psutil

from jobs.models import Commit, Project
from jobs.projects.commits import check_out, entries_of, find_commit
from jobs.projects.ledger import Ledger, Stamp, locked
from jobs.queue.endings import release_connection


def update_home(project: Project) -> list[str]:
    """Returns the paths where a job's file stands in the way of the repository's."""
    home = project.home
    home.parent.mkdir(parents=True, exist_ok=True)
    release_connection()
    with locked(home) as marker:
        # Read under the lock, or a slow worker could take the home back to an older commit.
        commit = find_commit(project, Project.objects.values_list("commit", flat=True).get(pk=project.pk))
        if marker.read() == commit.digest and home.exists():
            return []
        marker.truncate(0)
        kept = _Update(home, commit).run()
        marker.write("" if kept else commit.digest)
        return kept


class _Update:
    def __init__(self, home: Path, commit: Commit) -> None:
        self._home, self._checkout, self._entries = home, check_out(commit), entries_of(commit)
        self._ledger = Ledger(home)
        self._ledger.recover()

    def run(self) -> list[str]:
        placed, entries = self._ledger.placed, self._entries
        # In the past, so that any write gives another time, even where times are coarse.
        moment = int(time.time()) - 2
        # A file that a job has moved or deleted comes back only with a new version.
        planned = {
            path: Stamp(entry.version, entry.mode, moment)
            for path, entry in entries.items()
            if path not in placed or (placed[path].version, placed[path].mode) != (entry.version, entry.mode)
        }
        self._ledger.save(planned)
        self._home.mkdir(exist_ok=True)
        for path in placed.keys() - entries.keys():
            self._remove(path)
        kept = [path for path, stamp in planned.items() if not self._place(path, stamp)]
        self._ledger.save({})
        return sorted(kept)

    def _remove(self, path: str) -> None:
        if self._is_reachable(path) and self._is_ours(path):
            (self._home / path).unlink()
            with suppress(OSError):
                for folder in Path(path).parents[:-1]:
                    (self._home / folder).rmdir()
        del self._ledger.placed[path]

    def _place(self, path: str, stamp: Stamp) -> bool:
        place, draft = self._home / path, self._home.with_name(".placing")
        if not self._is_reachable(path) or (os.path.lexists(place) and not self._is_ours(path)):
            return False
        draft.unlink(missing_ok=True)
        shutil.copy(self._checkout / path, draft, follow_symlinks=False)
        os.utime(draft, (stamp.modified_seconds, stamp.modified_seconds), follow_symlinks=False)
        # Again, as copying takes time in which a running job can write.
        if os.path.lexists(place) and not self._is_ours(path):
            return False
        place.parent.mkdir(parents=True, exist_ok=True)
        draft.replace(place)
        self._ledger.placed[path] = stamp
        return True

    def _is_reachable(self, path: str) -> bool:
        """False where a job has put a file or a link in place of one of its folders."""
        folders = (self._home / folder for folder in Path(path).parents[:-1])
        return not any(folder.is_symlink() or folder.is_file() for folder in folders)

    def _is_ours(self, path: str) -> bool:
        return self._ledger.is_untouched(path) and os.path.realpath(self._home / path) not in self._being_written

    @cached_property
    def _being_written(self) -> set[str]:
        """A job that appends to a file opens it long before the first bytes arrive."""
        processes = psutil.process_iter(["open_files"])
        files = (file for process in processes for file in process.info["open_files"] or ())
        return {file.path for file in files if getattr(file, "mode", "w") != "r"}
