"""What a process may read and change, and the words for a refusal. jobs.projects.confining fills it in."""

import os
from dataclasses import dataclass, field, replace
from enum import IntEnum
from functools import cached_property
from pathlib import Path

from engine.errors import HopError

SETTING = "the setting Confinement of the project"


class Access(IntEnum):
    NONE = 0
    READ = 1
    WRITE = 2


@dataclass(frozen=True)
class Means:
    """What a machine's kernel offers to the service."""

    # The version of Landlock's ABI, or 0 if there is none that we can use.
    landlock: int = 0
    # Whether a process can have a mount namespace of its own.
    mounts: bool = False


@dataclass(frozen=True)
class Confinement:
    """By default, none."""

    # By real path. Each holds for all beneath it, down to the next. The root is always among them.
    places: dict[str, Access] = field(default_factory=lambda: {"/": Access.WRITE})
    means: Means = Means()

    def opening(self, folder: Path) -> "Confinement":
        return replace(self, places=self.places | {os.path.realpath(folder): Access.WRITE})

    def access_to(self, real_path: str) -> Access:
        while real_path not in self.places:
            real_path = real_path.rpartition("/")[0] or "/"
        return self.places[real_path]

    @cached_property
    def beneath(self) -> dict[str, list[str]]:
        """The places within each folder that has any."""
        found: dict[str, list[str]] = {}
        for place in self.places:
            folder = place
            while folder != "/":
                folder = folder.rpartition("/")[0] or "/"
                found.setdefault(folder, []).append(place)
        return found

    def obstacle_in(self, folder: str) -> str | None:
        """Without mounts, a folder as such gets no more than the least that anything in it gets. This is that."""
        least = min(self.beneath.get(folder, ()), key=self.places.__getitem__, default=None)
        return least if least and not self.means.mounts and self.places[least] < self.access_to(folder) else None

    def refuse_if_closed(self, path: Path) -> None:
        """The folders on the way to an open one can be passed through."""
        real = os.path.realpath(path)
        if not (self.access_to(real) or any(map(self.places.get, self.beneath.get(real, ())))):
            raise HopError(self.refusal(path))

    def refusal(self, path: Path) -> str:
        """Why it cannot be read, or else written. Empty if the confinement has no part in that."""
        real = os.path.realpath(path)
        named = real if real == os.path.abspath(path) else f"{path}, which leads to {real},"
        if self.access_to(real) == Access.NONE:
            return f"{named} is closed by {SETTING}. An admin can list it there, among the paths to read or to write"
        if self.access_to(real) == Access.READ:
            return f"{named} is kept read-only by {SETTING}. An admin can list it there, among the paths to write"
        folder = real if os.path.isdir(real) else os.path.dirname(real)
        if self.obstacle_in(folder):
            return (
                f"{named} is refused by {SETTING}: {folder} holds something that is guarded, and this machine can "
                "guard that only if jobs neither list the folder nor add to it. Use a subfolder that is there already"
            )
        return ""
