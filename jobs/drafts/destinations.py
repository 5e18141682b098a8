"""Where drafts are saved: a served folder, or a branch of a repository."""

import fcntl
import os
import posixpath
from collections.abc import Iterator
from contextlib import contextmanager

from django.contrib.auth.models import User

from jobs.access.rights import Rights
from jobs.database import release_connection
from jobs.drafts.files import checked_path, read_under, served_home, write_under
from jobs.errors import Forbidden, Refused
from jobs.models import Project, Repository, Role
from jobs.projects import git
from jobs.projects.addresses import read_address
from jobs.projects.clones import POINTER_START
from jobs.projects.pushing import push
from jobs.projects.references import place_of

# A file's content as it was read, and as it is to be.
Replacement = tuple[bytes, bytes]


class Folder:
    # As a Branch has them.
    name = branch = start = ""

    def __init__(self, project: Project) -> None:
        self._project = project

    def read(self, path: str) -> bytes:
        return read_under(served_home(self._project, path), path)

    def write(self, files: dict[str, Replacement], message: str, by: User) -> str:
        home = served_home(self._project, *files)
        for path, (old, new) in files.items():
            write_under(home, path, new, in_place_of=old)
        return ""


class Branch:
    """A fresh clone of it. One that does not exist yet starts from the branch in service."""

    def __init__(self, repository: Repository, remote: git.Remote, name: str) -> None:
        self._repository, self._remote = repository, remote
        existing, self._default = remote.branches()
        trunk = repository.branch or self._default
        start = name if name in existing else trunk
        if existing and start not in existing:
            raise Refused(f"The repository has no {f'branch {trunk!r}' if trunk else 'default branch'} to start from")
        self._clone = remote.clone(start if existing else "")
        if not existing:
            # The first branch of all becomes the default.
            self._default = name or remote.git(self._clone, "branch", "--show-current").strip()
            start = trunk = repository.branch or self._default
        self.name = name or trunk
        # As a draft names them: empty for the one in service.
        self.branch, self.start = ("" if each == trunk else each for each in (self.name, start))

    def read(self, path: str) -> bytes:
        place = self._place_of(path)
        listed = self._git("ls-files", "--stage", "-z", "--", place.partition("/")[0]).split("\0")
        if any(line.startswith("160000 ") and place.startswith(line.partition("\t")[2] + "/") for line in listed):
            raise Refused(f"'{path}' is in a submodule, which the editor cannot commit to", field="path")
        content = read_under(self._clone, place)
        if content.startswith(POINTER_START):
            raise Refused(f"'{path}' is in Git LFS, which the editor cannot commit to", field="path")
        return content

    def write(self, files: dict[str, Replacement], message: str, by: User) -> str:
        """Returns the commit's hash. Raises Overtaken if the branch has moved since it was cloned."""
        places = [self._place_of(path) for path in files]
        self._refuse_others_files(places, by)
        for place, (old, new) in zip(places, files.values(), strict=True):
            write_under(self._clone, place, new, in_place_of=old)
        self._git("add", "--force", "--", *places)
        person = {"name": by.get_full_name() or by.username, "email": by.email or f"{by.username}@hopcontrol.invalid"}
        options = [f"{role}.{key}={value}" for role in ("author", "committer") for key, value in person.items()]
        as_user = [word for option in options for word in ("-c", option)]
        self._git(*as_user, "commit", "--quiet", "--no-gpg-sign", "--cleanup=whitespace", f"--message={message}")
        commit = self._git("rev-parse", "HEAD").strip()
        release_connection()
        try:
            push(self._repository, self._remote, self._clone, self.name)
        except Refused as refusal:
            raise type(refusal)(f"The push failed, and your draft is kept. {refusal}") from None
        return commit

    def _refuse_others_files(self, places: list[str], by: User) -> None:
        """Projects may share a repository, such as one for tests and one for production on two branches."""
        rights, here = Rights.of(by), place_of(read_address(self._repository.url))
        for other in Repository.objects.exclude(pk=self._repository.pk):
            is_reached = (other.branch or self._default) == self.name and place_of(read_address(other.url)) == here
            has_them = any(place.startswith(posixpath.join(other.folder, "")) for place in places)
            if is_reached and has_them and not rights.has(Role.DEVELOPER, other.pk):
                raise Forbidden(
                    f"Another project runs this file from '{self.name}', and you are no developer of it. "
                    "Choose another branch",
                    field="branch",
                )

    def _place_of(self, path: str) -> str:
        return posixpath.join(self._repository.folder, checked_path(path))

    def _git(self, *arguments: str) -> str:
        return self._remote.git(self._clone, "--literal-pathspecs", *arguments)


@contextmanager
def destination(project: Project, branch: str) -> Iterator[Folder | Branch]:
    """Nothing that someone else saves between reading from it and writing to it is overwritten."""
    if not project.folder:
        repository = Repository.objects.get(project=project)
        release_connection()
        with git.connect(repository) as remote:
            yield Branch(repository, remote, branch)
        return
    lock = os.open(served_home(project), os.O_RDONLY)
    try:
        _lock(lock)
        yield Folder(project)
    finally:
        os.close(lock)


def _lock(folder: int) -> None:
    try:
        fcntl.flock(folder, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        raise git.Overtaken("Someone else is saving to this folder. Try again") from None
