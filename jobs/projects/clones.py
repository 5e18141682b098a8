"""A commit's files on disk. Its submodules and its files in Git LFS are fetched as the project needs them."""

import re
import shutil
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from jobs import limits
from jobs.errors import Refused
from jobs.projects.git import Remote

POINTER_START = b"version https://git-lfs.github.com/spec/v1"
_POINTER = re.compile(rb"version \S+\r?\noid sha256:([0-9a-f]{64})\r?\nsize ([0-9]{1,18})\s*")
_POINTER_BYTES = 1024
# Few enough for one argument of a command.
_PATHS_AT_ONCE = 100


class Pointer(NamedTuple):
    """What git has in place of a file in Git LFS."""

    file: Path
    digest: str
    size: int


class _Submodule(NamedTuple):
    within: Remote
    url: str
    commit: str


class Clone:
    def __init__(self, files: Path, commit: str, author: str, subject: str) -> None:
        self.files, self.hash, self.author, self.subject = files, commit, author, subject
        # The submodules that .gitmodules itself says not to fetch.
        self.unwanted: set[Path] = set()
        self._remotes: dict[Path, Remote] = {}
        self._missing: dict[Path, _Submodule] = {}

    @classmethod
    def fetch(cls, remote: Remote, branch: str) -> "Clone":
        files = remote.clone(branch)
        clone = cls(files, *remote.git(files, "log", "-1", "--format=%H%x00%an%x00%s%x00").split("\0")[:3])
        clone._note_origin(files, remote)
        return clone

    def fetch_submodule_at(self, place: Path) -> bool:
        """False if the place lies in none that is still missing."""
        folder = next((each for each in self._missing if place.is_relative_to(each)), None)
        if not folder:
            return False
        within, url, commit = self._missing.pop(folder)
        with self._naming("The submodule", folder):
            if len(self._remotes) > limits.SUBMODULES:
                raise Refused(f"A project can have {limits.SUBMODULES} at most")
            if not url:
                raise Refused(".gitmodules has no URL for it")
            remote = within.referred_to(url)
            remote.check_out(commit, folder)
            self._note_origin(folder, remote)
        return True

    def pointer_in(self, file: Path) -> Pointer | None:
        with file.open("rb") as content:
            start = content.read(_POINTER_BYTES)
        if len(start) == _POINTER_BYTES or not start.startswith(POINTER_START):
            return None
        with self._naming("The Git LFS file", file):
            if not (found := _POINTER.fullmatch(start)):
                raise Refused("Its pointer is damaged, or needs an extension of Git LFS")
        return Pointer(file, found[1].decode(), int(found[2]))

    def fetch_large_files(self, pointers: list[Pointer]) -> None:
        """Puts each one's content in its place."""
        by_repository = defaultdict(list)
        for pointer in pointers:
            by_repository[next((each for each in pointer.file.parents if each in self._remotes), self.files)].append(
                pointer
            )
        for top, its_pointers in by_repository.items():
            waiting = iter(its_pointers)
            while batch := list(islice(waiting, _PATHS_AT_ONCE)):
                self._fetch_batch(top, batch)

    def _fetch_batch(self, top: Path, pointers: list[Pointer]) -> None:
        failure = "The server did not deliver it"
        try:
            self._remotes[top].fetch_from_lfs(top, [each.file.relative_to(top).as_posix() for each in pointers])
        except Refused as refusal:
            # It is told of the first file that did not come.
            failure = str(refusal)
        for file, digest, size in pointers:
            content = top / ".git/lfs/objects" / digest[:2] / digest[2:4] / digest
            with self._naming("The Git LFS file", file):
                if not content.exists():
                    raise Refused(failure)
                if content.stat().st_size != size:
                    raise Refused("Its pointer gives another size")
            shutil.copyfile(content, file)

    def _note_origin(self, top: Path, remote: Remote) -> None:
        """Of the repository that is checked out at `top`."""
        self._remotes[top] = remote
        staged = (line.partition("\t") for line in remote.git(top, "ls-files", "--stage", "-z").split("\0"))
        commits = {path: facts.split()[1] for facts, _, path in staged if facts.startswith("160000 ")}
        settings = remote.committed_settings(top, ".gitmodules") if commits else {}
        names = {path: key.removesuffix(".path") for key, path in settings.items() if key.endswith(".path")}
        for path, commit in commits.items():
            if settings.get(f"{names.get(path)}.update") == "none":
                self.unwanted.add(top / path)
            else:
                self._missing[top / path] = _Submodule(remote, settings.get(f"{names.get(path)}.url", ""), commit)

    @contextmanager
    def _naming(self, kind: str, place: Path) -> Iterator[None]:
        try:
            yield
        except Refused as refusal:
            raise Refused(f"{kind} {place.relative_to(self.files)} cannot be fetched. {refusal}") from None
