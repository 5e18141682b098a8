"""Decides what the processes of a project may read and change on this machine."""

import os
import site
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path
from urllib.parse import unquote

from django.conf import settings

from jobs.confinement.entering import means_here
from jobs.confinement.rules import Access, Confinement
from jobs.models import Project, ProjectSettings, Reach
from jobs.projects.environments import is_outside
from jobs.projects.reach import outer_files

# In the service user's home. Git and SSH also run the commands that some of these name.
_CREDENTIALS = (".ssh", ".gitconfig", ".git-credentials", ".netrc", ".git-credential-cache", ".cache/git")
# All that a narrowed project sees of the machine, with /dev.
_SYSTEM = ("/usr", "/bin", "/sbin", "/lib", "/lib64", "/etc", "/etc/resolv.conf", "/proc", "/sys")
# Through these, root could have a program run outside its confinement.
_KEPT_FROM_ROOT = (*_SYSTEM, "/boot", "/var/spool/cron", "/run/systemd")
_PRODUCT = Path(__file__).resolve().parents[2]
_PACKAGES = ("", "engine", "hopapi", "hopcontrol", "jobs", "templates")

AnyPath = str | os.PathLike[str]


def confinement_of(supplied: ProjectSettings, home: Path, readable: Sequence[Path] = ()) -> Confinement:
    """`readable` are the checkouts and the parents' folders. Blank settings stand for no project."""
    if supplied.confinement == Reach.OFF:
        return Confinement()
    confinement = intended_confinement(supplied, home, readable)
    # Else no job could add a file to its own home. The worker says that it confines only in part.
    while exposed := confinement.obstacle_in(os.path.realpath(home)):
        rest = {path: access for path, access in confinement.places.items() if path != exposed}
        confinement = Confinement(rest, confinement.means)
    return confinement


def intended_confinement(supplied: ProjectSettings, home: Path, readable: Sequence[Path] = ()) -> Confinement:
    places = _Places(Access.NONE if supplied.confinement == Reach.NARROW else Access.WRITE)
    if supplied.confinement == Reach.NARROW:
        places.set(Access.READ, _SYSTEM)
        places.set(Access.WRITE, ["/dev"])
    elif Path.home().resolve() == settings.DATA_DIR:
        # Programs keep their own files there, and the service has no folder whose name starts with a dot.
        places.set(Access.WRITE, settings.DATA_DIR.glob(".*/"))
    places.access |= _of_the_machine()
    places.set(Access.NONE, [*_credentials(), *_of_other_projects(supplied.project_id, [home, *readable]), *own_data()])
    places.set(Access.READ, [Path.home() / ".ssh/known_hosts"])
    places.set(Access.WRITE, [_existing(Path(settings.KNOWN_HOSTS))])
    places.open(Access.READ, [file for file in _environment_files(supplied) if not places.access_to(file)])
    places.open(Access.READ, [*map(_trusted, readable), *supplied.readable_paths])
    places.open(Access.WRITE, [*supplied.writable_paths, _trusted(home)])
    return places.confinement()


def refuse_link_to_what_is_closed(project: Project, file: Path) -> None:
    """For the service, before it reads a file of a served folder, which a job may have put there. Raises HopError."""
    if not Path(os.path.realpath(file)).is_relative_to(project.home):
        confinement_of(ProjectSettings.of(project), project.home).refuse_if_closed(file)


def own_data() -> Iterator[Path]:
    yield settings.DATA_DIR
    yield from filter(Path.is_symlink, (settings.DATA_DIR / "projects", settings.DATA_DIR / "checkouts"))
    database = settings.DATABASES["default"]
    if not database["ENGINE"].endswith("sqlite3"):
        yield Path(os.environ.get("PGPASSFILE") or Path.home() / ".pgpass")
    elif not (file := Path(os.path.realpath(str(database["NAME"])))).is_relative_to(settings.DATA_DIR):
        # SQLite would apply a journal that a job had put there.
        yield from (file, Path(f"{file}-wal"), Path(f"{file}-shm"), _existing(Path(f"{file}-journal")))


def git_folder() -> Path:
    return Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config") / "git"


class _Places:
    def __init__(self, elsewhere: Access) -> None:
        self.access = {"/": elsewhere}

    def set(self, access: Access, paths: Iterable[AnyPath]) -> None:
        self.access |= dict.fromkeys(map(os.path.realpath, filter(os.path.exists, paths)), access)

    def open(self, access: Access, paths: Iterable[AnyPath]) -> None:
        """A job may have put a link in the place of one. That opens nothing which is guarded."""
        guarded = Confinement(self.access | {"/": Access.WRITE})
        for path in filter(os.path.exists, map(os.path.expanduser, paths)):
            if (real := os.path.realpath(path)) == path or guarded.access_to(real) >= access:
                self.access[real] = access

    def access_to(self, path: str) -> Access:
        return Confinement(self.access).access_to(os.path.realpath(path))

    def confinement(self) -> Confinement:
        """Without the places that only repeat a read-only one around them, as each would take a mount."""
        around = Confinement(self.access).access_to
        needed = {
            path: access
            for path, access in self.access.items()
            if path == "/" or not access == around(os.path.dirname(path)) == Access.READ
        }
        return Confinement(needed, means_here())


def _trusted(folder: Path) -> AnyPath:
    """A link among the data folder's own is an admin's."""
    return os.path.realpath(folder) if folder.is_relative_to(settings.DATA_DIR) else folder


@cache
def _of_the_machine() -> dict[str, Access]:
    places = _Places(Access.WRITE)
    places.set(Access.READ, _installation())
    if not os.geteuid():
        places.set(Access.READ, _KEPT_FROM_ROOT)
        places.set(Access.NONE, _disks())
    return {path: access for path, access in places.access.items() if path != "/"}


def _installation() -> list[AnyPath]:
    """The product, its Python, and the programs that it starts, such as git."""
    folders: list[AnyPath] = [*(_PRODUCT / name for name in _PACKAGES), sys.prefix, sys.base_prefix]
    folders += [*sys.path, *os.get_exec_path()]
    folders += [site.getusersitepackages()] if site.ENABLE_USER_SITE else []
    return list(filter(os.path.isabs, folders))


def _disks() -> list[Path]:
    return [Path("/dev", size.parent.name) for size in Path("/sys/class/block").glob("*/size") if int(size.read_text())]


def _credentials() -> Iterator[AnyPath]:
    yield from (Path.home() / name for name in _CREDENTIALS)
    yield git_folder()
    # Only a mount can close a socket.
    if means_here().mounts and (agent := os.environ.get("SSH_AUTH_SOCK")):
        yield agent


def _of_other_projects(own: int | None, own_folders: list[Path]) -> Iterator[str]:
    """What they have outside the data folder."""
    rows = list(Project.objects.values_list("pk", "folder", "repository__url"))
    if all(number == own for number, *_ in rows):
        return
    yield from (folder for number, folder, _ in rows if folder and number != own)
    for supplied in ProjectSettings.objects.exclude(project=own).exclude(environment_files=[]):
        yield from (
            file for file in _environment_files(supplied) if not any(map(Path(file).is_relative_to, own_folders))
        )
    local = [(number, url) for number, _, url in rows if url and url.lower().startswith("file://")]
    # Two projects may be in one repository.
    for url in {url for _, url in local} - {url for number, url in local if number == own}:
        yield unquote(url[len("file://") :])


def _environment_files(supplied: ProjectSettings) -> Iterable[str]:
    return filter(is_outside, outer_files(supplied))


def _existing(file: Path) -> Path:
    """The kernel's rules hold only for what is there."""
    with suppress(OSError):
        file.touch(0o600, exist_ok=False)
    return file
