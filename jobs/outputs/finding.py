"""Tells whether a file is still as its job left it, and opens it only then."""

import os
import socket
import stat
from pathlib import Path
from typing import BinaryIO

from django.conf import settings
from django.db import models

from jobs.errors import WrongState
from jobs.models import Job, WrittenFile
from jobs.projects.specifying import without_project
from jobs.projects.whereabouts import is_here


class State(models.TextChoices):
    AVAILABLE = "available", ""
    UNFINISHED = "unfinished", "Its job has not ended yet"
    CHANGED = "changed", "It has changed since the job wrote it"
    GONE = "gone", "It has been moved or deleted since"
    ELSEWHERE = "elsewhere", "It lies on another machine"
    ON_A_SERVER = "on_a_server", "It lies on a server"
    LINK = "link", "It is a link to another file"
    WITHHELD = "withheld", "It is among the service's own files"
    UNREADABLE = "unreadable", "The web server may not read it"


class Files:
    """Those of one job. A path comes only from what the job's process noted."""

    def __init__(self, job: Job) -> None:
        self.job = job
        source = job.source
        # A branch's home goes with the branch.
        home = source.home if source else None if job.project_id else without_project().home
        self._home = home and Path(os.path.realpath(home))
        self._home_is_here = bool(source and is_here(source))

    def state_of(self, file: WrittenFile) -> State:
        if file.path is None:
            return State.ON_A_SERVER
        if self.job.is_active:
            return State.UNFINISHED
        if file.is_link:
            return State.LINK
        state = self._state_on_disk(file)
        is_local = file.host == socket.gethostname() or (self._home_is_here and not os.path.isabs(file.path))
        return state if is_local or state in (State.AVAILABLE, State.WITHHELD) else State.ELSEWHERE

    def note_on(self, file: WrittenFile, state: State) -> str:
        return f"{state.label}, {file.host}" if state == State.ELSEWHERE else state.label

    def open(self, file: WrittenFile) -> BinaryIO:
        if (state := self.state_of(file)) == State.AVAILABLE:
            try:
                content = open(self._path_of(file), "rb", opener=_without_following)  # noqa: SIM115
            except OSError:
                state = State.UNREADABLE
            else:
                # Another may have taken its place just now.
                if is_unchanged(file, os.fstat(content.fileno())):
                    return content
                content.close()
                state = State.CHANGED
        raise WrongState(f"{file.name} cannot be opened. {self.note_on(file, state)}")

    def _path_of(self, file: WrittenFile) -> Path:
        return (self._home or Path()) / str(file.path)

    def _state_on_disk(self, file: WrittenFile) -> State:
        path = self._path_of(file)
        if not path.is_absolute():
            return State.GONE
        if self._is_the_services(path):
            return State.WITHHELD
        try:
            found = path.lstat()
        except PermissionError:
            return State.UNREADABLE
        except OSError:
            return State.GONE
        return State.AVAILABLE if is_unchanged(file, found) and os.path.realpath(path) == str(path) else State.CHANGED

    def _is_the_services(self, path: Path) -> bool:
        """The data folder may hold the home, or lie within it."""
        data = settings.DATA_DIR.resolve()
        in_home = bool(self._home and data in self._home.parents and path.is_relative_to(self._home))
        return (path.is_relative_to(data) and not in_home) or ".git" in path.parts


def is_unchanged(file: WrittenFile, found: os.stat_result) -> bool:
    return stat.S_ISREG(found.st_mode) and (found.st_size, found.st_mtime_ns) == (file.size, file.modified_ns)


def _without_following(path: str, flags: int) -> int:
    """Nor does it wait, as it would for a pipe."""
    return os.open(path, flags | os.O_NOFOLLOW | os.O_NONBLOCK)
