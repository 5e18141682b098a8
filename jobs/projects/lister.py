"""Lists the files that a glob matches, as a job would see them. It runs as a process, and loads no Polars."""

import json
import re
import sys
from collections.abc import Iterator
from contextlib import redirect_stdout, suppress
from fnmatch import fnmatchcase
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import quote

from engine.definitions.secrets import secrets_in
from engine.errors import HopError, describe
from engine.locations import LocalLocation, Location
from engine.masking import Mask, secrets_within
from jobs import limits
from jobs.process.specification import Specification, open_project
from jobs.process.storable import storable

_WILDCARD = re.compile(r"[*?\[]")
# Whoever delivers a file chooses its name. These signs could make a variable, a command or SQL of it.
_NOT_PLAIN = re.compile(r"[^\w /.,:+=@()-]")


class ListedFile(NamedTuple):
    # From the home if it is in there. It holds no server and no login, which may change while the file stays.
    path: str
    size: int
    modified_ms: int
    shown: str
    # What a job opens it by.
    address: str


class Lister:
    def __init__(self, specification: Specification) -> None:
        self._specification = specification
        self._homes = [LocalLocation(specification.home), LocalLocation(Path.cwd())]
        self._mask = Mask(specification.secrets.values())

    def answer(self, glob: str) -> dict[str, Any]:
        try:
            folder, pattern = self._split(self._locate(glob))
            files = list(islice(self._files(folder, pattern), limits.WATCHED_FILES + 1))
            if len(files) > limits.WATCHED_FILES:
                raise HopError(f"More than {limits.WATCHED_FILES:,} files match. Move those that are done elsewhere")
        except (HopError, OSError) as error:
            return {"failure": storable(self._mask(describe(error)))}
        return {"files": files, "is_local": bool(folder.local_path)}

    def _locate(self, glob: str) -> Location:
        project = open_project(self._specification)
        resolved = project.variables.resolve(glob)
        self._mask.add([*secrets_in([project.variables], project.variables), *secrets_within(resolved)])
        if unset := project.variables.unset_in(glob):
            raise HopError(f"The project has no variable {unset[0]}")
        return project.locate(resolved).resolved()

    def _split(self, glob: Location) -> tuple[Location, list[str]]:
        """Into the folder before its first wildcard, and the names from there on. The home's own path has none."""
        folder, names = glob.parent, [glob.name]
        while folder not in self._homes and folder != folder.parent:
            folder, names = folder.parent, [folder.name, *names]
        while len(names) > 1 and not _WILDCARD.search(names[0]):
            folder = folder.child(names.pop(0))
        return folder, names

    def _files(self, folder: Location, pattern: list[str]) -> Iterator[ListedFile]:
        try:
            entries = folder.children()
        except FileNotFoundError:
            # S3 has no folder without a file. Elsewhere it may be a disk that is not mounted.
            if folder.accepts_files() and _root_of(folder).exists():
                return
            raise
        root, seen = _root_of(folder), set()
        for file in _matches(entries, pattern):
            with suppress(FileNotFoundError):  # A job has just moved it.
                if file not in seen:
                    seen.add(file)
                    yield self._listed(file, root)

    def _listed(self, file: Location, root: Location) -> ListedFile:
        whole = "/" + file.relative_to(root)
        escaped = _NOT_PLAIN.sub(lambda sign: quote(sign[0], safe="", errors="surrogateescape"), whole)
        address = whole if file.local_path and escaped == whole else root.uri.removesuffix("/") + escaped
        path = shown = str(file)
        for home in self._homes:
            path = shown = path.removeprefix(f"{home}/")
        if not file.local_path:
            path = whole
        return ListedFile(path, file.size(), file.modified_ms(), storable(self._mask(shown)), self._unsecret(address))

    def _unsecret(self, address: str) -> str:
        """With the project's secrets as variables again. No page then shows one, and a relaunch takes the newest."""
        names = {value: name for name, value in self._specification.secrets.items() if value and value in address}
        values = "|".join(map(re.escape, sorted(names, key=len, reverse=True)))
        return re.sub(values, lambda secret: f"${{{names[secret[0]]}}}", address) if names else address


def _root_of(location: Location) -> Location:
    return location if location == location.parent else _root_of(location.parent)


def _matches(entries: list[Location], pattern: list[str]) -> Iterator[Location]:
    """As in a shell, no wildcard matches a leading dot, and `**` stands for any number of folders."""
    name, *rest = pattern
    if name == "**":
        yield from _matches(entries, rest or ["*"])
    for entry in entries:
        if fnmatchcase(entry.name, name) and (name.startswith(".") or not entry.is_hidden):
            if name == "**":
                yield from () if entry.is_link() else _matches(_entries_of(entry), pattern)
            elif rest:
                yield from _matches(_entries_of(entry), rest)
            elif not entry.is_folder():
                yield entry


def _entries_of(entry: Location) -> list[Location]:
    with suppress(FileNotFoundError):
        # Unlike `is_folder`, this raises for a local one that cannot be read, whose files must not pass for gone.
        entry.modified_ms()
        if entry.is_folder():
            return entry.children()
    return []


def main(specification: Specification, _question: str, arguments: list[str]) -> None:
    # A plug-in may print, which must not get into the answer.
    with redirect_stdout(sys.stderr):
        answer = Lister(specification).answer(*arguments)
    json.dump(answer, sys.stdout)
