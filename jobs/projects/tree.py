"""Finds the project in a clone, and lists what belongs to it."""

import os
from collections.abc import Iterator
from pathlib import Path

from engine.definitions.hop_config import PROJECT_CONFIG
from jobs import limits
from jobs.errors import Refused
from jobs.projects.clones import Clone, Pointer
from jobs.projects.environments import OUTER_FOLDER, environment_files

_NOTICES = 50


def project_folders(clone: Clone) -> list[str]:
    """The outermost folders that hold a project-config.json. The top of the repository is the empty path."""
    found = []
    for folder, subfolders, names in os.walk(clone.files):
        subfolders[:] = [name for name in subfolders if PROJECT_CONFIG not in names and not name.startswith(".")]
        if PROJECT_CONFIG in names:
            found.append("/".join(Path(folder).relative_to(clone.files).parts))
    return sorted(filter(str.isprintable, found))


class Tree:
    """By their paths from the project's home: its `files`, and the targets of its `links`, which stay inside it."""

    def __init__(self, clone: Clone, folder: str) -> None:
        self.files: dict[str, Path] = {}
        self.links: dict[str, str] = {}
        self._left_out: list[tuple[str, str]] = []
        self._clone, self._top = clone, clone.files
        self._pointers: dict[Path, Pointer] = {}
        self._root = self._reach(clone.files / folder)
        if not (self._is_in_repository(self._root) and self._root.is_dir()):
            raise Refused(f"The repository has no folder '{folder}' at commit {clone.hash[:10]}")
        self._count = self._bytes = 0
        self._add_folder(self._root, "", ())
        if self._root != self._top and not os.path.lexists(self._root / OUTER_FOLDER):
            self._add_outer_environment_files()
        clone.fetch_large_files(list(self._pointers.values()))

    def notices(self) -> Iterator[str]:
        for path, why in self._left_out[:_NOTICES]:
            yield f"{path} is left out: {why}"
        if len(self._left_out) > _NOTICES:
            yield f"{len(self._left_out) - _NOTICES} more are left out"

    def _add_outer_environment_files(self) -> None:
        for path in environment_files(self._top):
            file = self._reach(self._top / path)
            if self._is_in_repository(file) and not file.is_relative_to(self._root):
                self._add_file(file, f"{OUTER_FOLDER}/{path}")

    def _add_folder(self, folder: Path, prefix: str, above: tuple[Path, ...]) -> None:
        for place in sorted(folder.iterdir()):
            if place.name != ".git":
                self._add(place, prefix + place.name, (*above, folder))

    def _add(self, place: Path, path: str, above: tuple[Path, ...]) -> None:
        self._count += 1
        if self._count > limits.PROJECT_FILES:
            raise Refused(f"The project has more than {limits.PROJECT_FILES:,} files and folders")
        real = self._reach(place)
        if (shown := path.encode(errors="replace").decode()) != path:
            self._left_out.append((shown, "its name is not UTF-8"))
        elif not self._is_in_repository(real):
            self._left_out.append((path, "it is a link that leads out of the repository"))
        elif real in self._clone.unwanted:
            self._left_out.append((path, "it is a submodule with update = none"))
        elif place.is_symlink() and real.is_relative_to(self._root):
            self.links[path] = os.path.relpath(real, (self._root / path).parent)
        elif not real.exists() or any(folder.is_relative_to(real) for folder in above):
            self._left_out.append((path, "it is a link to nothing, or to a folder around itself"))
        # What a link finds elsewhere in the repository is copied in.
        elif real.is_dir():
            self._add_folder(real, f"{path}/", above)
        else:
            self._add_file(real, path)

    def _add_file(self, file: Path, path: str) -> None:
        if pointer := self._clone.pointer_in(file):
            self._pointers[file] = pointer
        self._bytes += pointer.size if pointer else file.stat().st_size
        if self._bytes > limits.PROJECT_BYTES:
            raise Refused(f"The project's files are larger than {limits.PROJECT_BYTES // 2**20:,} MB")
        self.files[path] = file

    def _reach(self, place: Path) -> Path:
        """Where it really is, once the submodules on the way are there."""
        while self._clone.fetch_submodule_at(real := _real(place)):
            pass
        return real

    def _is_in_repository(self, place: Path) -> bool:
        return place.is_relative_to(self._top) and ".git" not in place.relative_to(self._top).parts


def _real(place: Path) -> Path:
    # Path.resolve raises on a loop of links.
    return Path(os.path.realpath(place))
