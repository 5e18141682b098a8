"""Tells whether a file is still as its job left it, and opens it only then."""

import os
import socket
import stat
import sys
from functools import cached_property
from pathlib import Path
from typing import BinaryIO

from django.db import models

from jobs.confinement.rules import Access, Confinement
from jobs.errors import WrongState
from jobs.models import Job, ProjectSettings, WrittenFile
from jobs.projects.confining import intended_confinement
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
    WITHHELD = "withheld", "It is among the service's own files, or closed to the project"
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
        self._source = source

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
                if is_unchanged(file, os.fstat(content.fileno())) and _is_at(content, self._path_of(file)):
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
        """The web server is not confined, so it reads on a job's behalf only what that job may write."""
        may_write = self._confinement.access_to(os.path.normpath(path)) == Access.WRITE
        return not may_write or path.is_relative_to("/proc") or ".git" in path.parts

    @cached_property
    def _confinement(self) -> Confinement:
        supplied = ProjectSettings.of(self._source) if self._source else ProjectSettings()
        home = self._home or without_project().home
        confinement = intended_confinement(supplied, home)
        # It may be on another machine.
        return confinement if home.exists() else confinement.opening(home)


def is_unchanged(file: WrittenFile, found: os.stat_result) -> bool:
    return stat.S_ISREG(found.st_mode) and (found.st_size, found.st_mtime_ns) == (file.size, file.modified_ns)


def _is_at(content: BinaryIO, path: Path) -> bool:
    """False if one of its folders was a link at the moment when it was opened."""
    return sys.platform != "linux" or os.readlink(f"/proc/self/fd/{content.fileno()}") == str(path)


def _without_following(path: str, flags: int) -> int:
    """Nor does it wait, as it would for a pipe."""
    return os.open(path, flags | os.O_NOFOLLOW | os.O_NONBLOCK)
