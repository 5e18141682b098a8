"""Shows a job the tracked files of its own commit, and all that jobs wrote, whichever commit the home is at."""

import errno
import os
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import cache
from pathlib import Path
from typing import TextIO

from engine.errors import HopError
from engine.locations.view import FileView
from jobs.homes.entries import entry_at
from jobs.homes.ledger import Ledger, hold, is_held_otherwise, locked, mark, marker_of
from jobs.homes.placing import Update
from jobs.homes.replaced import ReplacedFiles

_MOST_LINKS = 40


class CommitView(FileView):
    def __init__(self, homes: list[tuple[Path, Path, str]]) -> None:
        """Each home with its checkout and that one's data digest: the project's, then those of its parents."""
        self._homes = [
            _PinnedHome(path, checkout, data_digest)
            for home, checkout, data_digest in homes
            # A relative path starts at the real one.
            for path in dict.fromkeys([home, home.resolve()])
        ]

    def source_of(self, path: Path, *, follow_link: bool = True) -> Path:
        if not (home := self._moved_home(path)):
            return path
        with home.steady():
            return home.version_of(home.route(path, follow_link=follow_link)[-1])

    def names_in(self, folder: Path) -> list[str]:
        if not self._moved_home(folder):
            names = os.listdir(folder)
            if not self._moved_home(folder):
                return names
        home = next(each for each in self._homes if each.has(folder))
        with home.steady():
            real = home.route(folder)[-1]
            if not home.version_of(real).is_dir():
                raise FileNotFoundError(errno.ENOENT, os.strerror(errno.ENOENT), str(folder))
            return list(home.names_in(real)) if home.has(real) else os.listdir(real)

    def put_on_disk(self, path: Path) -> None:
        if home := self._moved_home(path):
            home.put_on_disk(path)

    @contextmanager
    def all_on_disk(self, wait: Callable[[str], None]) -> Iterator[None]:
        with ExitStack() as holds:
            for number, home in enumerate(self._homes):
                while not (release := self.try_to_hold(number)):
                    wait(f"Waiting for {home.path}: a job on another commit is using its files")
                holds.callback(release)
            yield

    def try_to_hold(self, number: int) -> Callable[[], object] | None:
        """Keeps one of the homes at the job's commit. Returns what releases it."""
        held = self._homes[number].try_to_hold()
        return held.close if held else None

    def _moved_home(self, path: Path) -> "_PinnedHome | None":
        """The one that has the path, if it is not at the job's commit."""
        return next((home for home in self._homes if home.has(path) and not home.is_in_step()), None)


class _PinnedHome:
    def __init__(self, home: Path, checkout: Path, data_digest: str) -> None:
        self.path, self._checkout, self._digest, self._data_digest = home, checkout, checkout.name, data_digest
        self._prefix, self._marker = f"{home}/", str(marker_of(home))
        self._entry = cache(lambda path: entry_at(checkout / path))
        self._ledger_facts: object = None
        self._untouched: dict[tuple[str, int, int], bool] = {}

    def has(self, path: Path) -> bool:
        return f"{path}/".startswith(self._prefix)

    def is_in_step(self) -> bool:
        # Opened each time, as NFS would otherwise answer from its cache.
        with open(self._marker, "rb", buffering=0) as marker:
            return marker.read(len(self._digest)).decode() == self._digest

    @contextmanager
    def steady(self) -> Iterator[None]:
        """No update runs meanwhile. The three methods that follow need that."""
        with locked(self.path, shared=True):
            facts = self.path.with_name(Ledger.FILE).stat()
            if (facts.st_ino, facts.st_ctime_ns) != self._ledger_facts:
                ledger = Ledger(self.path)
                ledger.recover()
                self._ledger, self._untouched = ledger, {}
                self._ledger_facts = (facts.st_ino, facts.st_ctime_ns)
            yield

    def route(self, path: Path, *, follow_link: bool = True) -> list[Path]:
        """The path, and what it becomes after each link on its way."""
        paths = [path]
        while len(paths) <= _MOST_LINKS:
            steps = [*reversed(path.parents), path] if follow_link else reversed(path.parents)
            link = next((each for each in steps if self.has(each) and self.version_of(each).is_symlink()), None)
            if not link:
                break
            path = Path(os.path.normpath(link.parent / self.version_of(link).readlink() / path.relative_to(link)))
            paths.append(path)
        return paths

    def version_of(self, place: Path) -> Path:
        if place == self.path or not self.has(place):
            return place
        path = str(place).removeprefix(self._prefix)
        committed = self._checkout / path
        # No checkout has a .git.
        nowhere = self._checkout / ".git" / path
        # A link on the way would lead to another folder's files.
        is_reachable = place.parent.resolve() == self.path.resolve() / os.path.dirname(path)
        if is_reachable and _is_folder(place):
            if path not in self._ledger.folders or _is_folder(committed) or any(self.names_in(place)):
                return place
        elif is_reachable and os.path.lexists(place) and not self._is_untouched(path):
            return place
        if _is_folder(committed):
            return committed if any(self.names_in(place)) else nowhere
        if not os.path.lexists(committed) or self._ledger.was_taken(path, version := self._entry(path).version):
            return nowhere
        is_placed = path in self._ledger.placed and self._ledger.placed[path].version == version
        return place if is_placed else committed

    def names_in(self, folder: Path) -> Iterator[str]:
        both = (folder, self._checkout / folder.relative_to(self.path))
        names = {name for each in both if _is_folder(each) for name in os.listdir(each)}
        return (name for name in names if os.path.lexists(self.version_of(folder / name)))

    def put_on_disk(self, place: Path) -> None:
        with self.steady():
            route = [each for each in self.route(place) if self.has(each)]
            has_folder = self.version_of(route[-1].parent).is_dir()
            paths = [each.relative_to(self.path) for each in route]
            committed = [str(each) for path in paths for each in _paths_at(self._checkout, path)]

            def concerns(other: str) -> bool:
                return any(path.is_relative_to(other) or Path(other).is_relative_to(path) for path in paths)

            nearby = {str(each) for path in paths for each in (path, *path.parents)}
            is_tracked = committed or self._ledger.placed.keys() & nearby or str(paths[-1]) in self._ledger.folders
        if is_tracked:
            with locked(self.path) as marker:
                if in_use := self._lend(marker, committed, concerns):
                    raise HopError(f"{self.path / in_use[0]} is in use by a job on another commit")
        if has_folder:
            route[-1].parent.mkdir(parents=True, exist_ok=True)

    def try_to_hold(self) -> TextIO | None:
        with locked(self.path) as marker:
            if is_held_otherwise(self.path, self._data_digest):
                return None
            if not self.is_in_step():
                if self._lend(marker, list(map(str, _paths_at(self._checkout, Path()))), lambda _: True):
                    return None
                mark(marker, self._digest, settled=False)
            return hold(self.path, self._data_digest)

    def _lend(self, marker: TextIO, paths: list[str], concerns: Callable[[str], bool]) -> list[str]:
        """Returns the paths that have to stay another commit's for now."""
        marker.truncate(0)
        update = Update(self.path, ReplacedFiles(self.path))
        return update.in_use(update.lend(self._checkout, {path: self._entry(path) for path in paths}, concerns))

    def _is_untouched(self, path: str) -> bool:
        facts = (self.path / path).lstat()
        key = (path, facts.st_ino, facts.st_ctime_ns)
        if key not in self._untouched:
            self._untouched[key] = self._ledger.is_untouched(path)
        return self._untouched[key]


def _is_folder(place: Path) -> bool:
    return place.is_dir() and not place.is_symlink()


def _paths_at(checkout: Path, path: Path) -> Iterator[Path]:
    """The files and links under it, or else the one that is it or lies on its way."""
    for step in (*reversed(path.parents), path):
        if not _is_folder(checkout / step):
            if os.path.lexists(checkout / step):
                yield step
            return
    for name in os.listdir(checkout / path):
        yield from _paths_at(checkout, path / name)
