"""The project's files as the editor reaches them. The web process is not confined, so no link is ever followed."""

import errno
import os
import stat
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from uuid import uuid4

from jobs import limits
from jobs.confinement.rules import Access
from jobs.errors import Refused
from jobs.models import Project, ProjectSettings
from jobs.projects.commits import check_out, find_commit
from jobs.projects.confining import intended_confinement
from jobs.projects.git import Overtaken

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
    if project.folder:
        return read_under(served_home(project, path), path)
    if not project.commit:
        return b""
    return read_under(check_out(find_commit(project, project.commit)), checked_path(path))


def served_home(project: Project, *paths: str) -> Path:
    """Raises Refused unless the paths are the project's own. The service's data or another project may lie in it."""
    if not project.home.is_dir():
        raise Refused(f"The folder {project.home} is not on the machine that serves these pages")
    confinement = intended_confinement(ProjectSettings.of(project), project.home)
    for path in paths:
        if confinement.access_to(str(project.home.resolve() / checked_path(path))) < Access.WRITE:
            raise Refused(f"'{path}' lies in a folder that is closed to this project", field="path")
    return project.home


def read_under(root: Path, path: str) -> bytes:
    """Empty if there is no such file."""
    with _explaining(path, "read"), suppress(FileNotFoundError), _folder_of(root, path) as (folder, name):
        # Without O_NONBLOCK, a named pipe would hold the thread for ever.
        flags = os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK
        with open(name, "rb", opener=lambda *_: os.open(name, flags, dir_fd=folder)) as file:
            facts = os.fstat(file.fileno())
            if not stat.S_ISREG(facts.st_mode):
                raise Refused(f"'{path}' is not a plain file", field="path")
            refuse_if_too_large(facts.st_size)
            return file.read()
    return b""


def write_under(root: Path, path: str, content: bytes, *, in_place_of: bytes) -> None:
    """Whoever reads the file meanwhile gets the old version or the new one, whole."""
    passing = f".{uuid4().hex}"
    with _explaining(path, "written"), _folder_of(root, path, create=True) as (folder, name):
        try:
            with open(passing, "xb", opener=lambda _, flags: os.open(passing, flags, 0o666, dir_fd=folder)) as file:
                _inherit(file.fileno(), folder, name)
                file.write(content)
                file.flush()
                os.fsync(file.fileno())
            # At the last moment, as Hop GUI and others take no lock.
            if read_under(root, path) != in_place_of:
                raise Overtaken(f"Someone else keeps changing '{path}'. Try again")
            os.replace(passing, name, src_dir_fd=folder, dst_dir_fd=folder)
        finally:
            with suppress(FileNotFoundError):
                os.unlink(passing, dir_fd=folder)


def refuse_if_too_large(size: int) -> None:
    if size > limits.DRAFT_BYTES:
        raise Refused(f"The editor takes files of up to {limits.DRAFT_BYTES // 2**20} MB")


def _inherit(new: int, folder: int, name: str) -> None:
    """The permissions and the owner of the file that is being replaced."""
    with suppress(FileNotFoundError):
        old = os.stat(name, dir_fd=folder, follow_symlinks=False)
        if not os.access(name, os.W_OK, dir_fd=folder):
            raise PermissionError(errno.EACCES, "It is read-only")
        os.fchmod(new, old.st_mode & 0o777)
        with suppress(PermissionError):
            os.fchown(new, -1, old.st_gid)
            os.fchown(new, old.st_uid, -1)


@contextmanager
def _folder_of(root: Path, path: str, *, create: bool = False) -> Iterator[tuple[int, str]]:
    """The file's open folder, and its name. A job cannot swap an open folder for a link after it was looked at."""
    *names, file = path.split("/")
    folder = os.open(root, os.O_RDONLY | os.O_DIRECTORY)
    try:
        for name in names:
            if create:
                with suppress(FileExistsError):
                    os.mkdir(name, dir_fd=folder)
            outer, folder = folder, os.open(name, os.O_RDONLY | os.O_DIRECTORY | os.O_NOFOLLOW, dir_fd=folder)
            os.close(outer)
        yield folder, file
    finally:
        os.close(folder)


@contextmanager
def _explaining(path: str, deed: str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        is_link = error.errno in (errno.ELOOP, errno.ENOTDIR)
        cause = "It is a link, or is not in a plain folder. The editor follows no links" if is_link else error.strerror
        raise Refused(f"'{path}' cannot be {deed}. {cause}", field="path") from None
