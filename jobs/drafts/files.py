"""The project's files as the editor reaches them. The web process is not confined, so no link is ever followed."""

import errno
import os
import stat
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path, PurePosixPath

from jobs import limits
from jobs.confinement.rules import Access
from jobs.errors import Refused
from jobs.models import Project, ProjectSettings
from jobs.projects.commits import check_out, find_commit
from jobs.projects.confining import intended_confinement

_LONGEST_PATH = 1000
_LONGEST_NAME_BYTES = 255


def checked_path(path: str) -> str:
    """From the project's home. Hidden folders are git's and other tools', and no part of the project."""
    if not path.isprintable() or "\\" in path:
        raise Refused("A file's name cannot hold a backslash or a control character", field="path")
    names = path.split("/")
    if not all(names) or ".." in names:
        raise Refused(f"'{path}' is not a path inside the project, such as sales/load.hpl", field="path")
    if any(name.startswith(".") for name in names):
        raise Refused("The name of a file or folder cannot start with a dot", field="path")
    if len(path) > _LONGEST_PATH or any(len(name.encode()) > _LONGEST_NAME_BYTES for name in names):
        raise Refused("This name is too long for a file", field="path")
    return path


def read_file(project: Project, path: str) -> bytes:
    """The version in service. Empty if there is none."""
    if not (project.folder or project.commit):
        return b""
    with suppress(FileNotFoundError), folder_of(project, path) as folder:
        return read_in(folder, PurePosixPath(path).name)
    return b""


@contextmanager
def folder_of(project: Project, path: str, *, create: bool = False) -> Iterator[int]:
    """The open folder that holds the file. So a job cannot swap it for a link between the check and the use."""
    folder = os.open(_root_of(project, checked_path(path)), os.O_RDONLY | os.O_DIRECTORY)
    try:
        for name in path.split("/")[:-1]:
            if create:
                with suppress(FileExistsError):
                    os.mkdir(name, dir_fd=folder)
            outer, folder = folder, os.open(name, os.O_RDONLY | os.O_DIRECTORY | os.O_NOFOLLOW, dir_fd=folder)
            os.close(outer)
        yield folder
    except FileNotFoundError:
        raise
    except OSError as error:
        if error.errno in (errno.ELOOP, errno.ENOTDIR):
            raise Refused(f"'{path}' is a link, or lies in what is not a plain folder", field="path") from None
        raise Refused(f"'{path}' cannot be {'written' if create else 'read'}: {error.strerror}") from None
    finally:
        os.close(folder)


def read_in(folder: int, name: str) -> bytes:
    """Empty if there is no such file."""
    try:
        # Without O_NONBLOCK, a named pipe would hold the thread for ever.
        opened = os.open(name, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK, dir_fd=folder)
    except FileNotFoundError:
        return b""
    try:
        facts = os.fstat(opened)
        if not stat.S_ISREG(facts.st_mode):
            raise Refused(f"'{name}' is not a plain file", field="path")
        if facts.st_size > limits.DRAFT_BYTES:
            raise Refused(f"The editor takes files of up to {limits.DRAFT_BYTES // 2**20} MB")
        with open(opened, "rb", closefd=False) as file:
            return file.read()
    finally:
        os.close(opened)


def _root_of(project: Project, path: str) -> Path:
    if not project.folder:
        return check_out(find_commit(project, project.commit))
    if not project.home.is_dir():
        raise Refused(f"The folder {project.home} is not on the machine that serves these pages")
    # The service's data folder or another project may lie inside this one.
    confinement = intended_confinement(ProjectSettings.of(project), project.home)
    if confinement.access_to(str(project.home.resolve() / path)) < Access.WRITE:
        raise Refused(f"'{path}' lies in a folder that is closed to this project", field="path")
    return project.home
