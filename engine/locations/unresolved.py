"""A name in which a variable was not set. Hop would write to a folder called `${OUT_DIR}`, and report success."""

import re
from typing import IO, NoReturn

from engine.errors import HopError
from engine.locations.location import Location, Mode

_REFERENCE = re.compile(r"\$\{[^{}/]+\}|%%[^%/]+%%")
_LOGIN = re.compile(r"(?<=//)[^/]*@")


def references_in(name: str) -> list[str]:
    """A password may hold any signs, and is never shown."""
    return _REFERENCE.findall(_LOGIN.sub("", name))


def unset_variables(name: str) -> list[str]:
    return [each[2:-1] if each.startswith("$") else each[2:-2] for each in references_in(name)]


def not_set(path: str) -> HopError:
    return HopError(
        f"The variable {unset_variables(path)[0]} is not set, and the path {path.partition('?')[0]} needs it. "
        "Give it a value in the environment, in a parameter or with Set variables"
    )


class UnresolvedLocation(Location):
    """It can be looked for and read, as in Hop. Nothing in it or next to it can be changed."""

    def __init__(self, literal: Location, written: str) -> None:
        self.literal, self._written = literal, _LOGIN.sub("", written)

    def could_be_data(self) -> bool:
        """Whether the signs may be just part of a name: that of the file, or of folders that are there."""
        if _REFERENCE.match(self._written):
            return False
        folder = self.literal.parent
        while references_in(str(folder)) and not references_in(folder.name):
            if folder == folder.parent:
                return False
            folder = folder.parent
        return not references_in(folder.name) or folder.exists()

    def resolved(self) -> NoReturn:
        raise not_set(self._written)

    @property
    def uri(self) -> str:
        return self.literal.uri

    @property
    def full_name(self) -> str:
        return self.literal.full_name

    @property
    def name(self) -> str:
        return self.literal.name

    @property
    def root_uri(self) -> str:
        return self.literal.root_uri

    @property
    def parent(self) -> Location:
        return UnresolvedLocation(self.literal.parent, self._written)

    def child(self, name: str) -> Location:
        return UnresolvedLocation(self.literal.child(name), self._written)

    def children(self) -> list[Location]:
        return [UnresolvedLocation(each, self._written) for each in self.literal.children()]

    def exists(self) -> bool:
        return self.literal.exists()

    def is_folder(self) -> bool:
        return self.literal.is_folder()

    def is_link(self) -> bool:
        return self.literal.is_link()

    def size(self) -> int:
        return self._readable().size()

    def modified_ms(self) -> int:
        return self._readable().modified_ms()

    def open(self, mode: Mode) -> IO[bytes]:
        return self._readable().open(mode) if mode == "rb" else self.resolved()

    def accepts_files(self) -> NoReturn:
        self.resolved()

    def replacing(self) -> NoReturn:
        self.resolved()

    def move_to(self, target: Location) -> NoReturn:
        self.resolved()

    def make_folders(self) -> NoReturn:
        self.resolved()

    def delete(self) -> NoReturn:
        self.resolved()

    def _readable(self) -> Location:
        return self.literal if self.exists() else self.resolved()

    def __str__(self) -> str:
        return str(self.literal)
