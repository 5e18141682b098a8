"""Where definitions are read from, which need not be where the project's data lies."""

from dataclasses import dataclass
from pathlib import Path

from engine.errors import DefinitionError, describe
from engine.locations import LocalLocation, Location
from engine.locations.access import accesses_told_to

MAX_DEFINITION_BYTES = 64 * 2**20


@dataclass(frozen=True)
class DefinitionSource:
    """Definitions under `home` are read from the same place under `pinned`, such as a checkout of one commit."""

    home: Path | None = None
    pinned: Path | None = None

    def locate(self, location: Location) -> Location:
        path = location.local_path
        if self.home and self.pinned and path and path.is_relative_to(self.home):
            return LocalLocation(self.pinned / path.relative_to(self.home))
        return location

    def exists(self, location: Location) -> bool:
        return self.locate(location).exists()

    def read(self, location: Location) -> bytes:
        try:
            # A definition is no data.
            with accesses_told_to(None), self.locate(location).open("rb") as file:
                content = file.read(MAX_DEFINITION_BYTES + 1)
        except FileNotFoundError:
            raise DefinitionError(f"{location} does not exist") from None
        except OSError as error:
            raise DefinitionError(f"{location} cannot be read: {error.strerror or describe(error)}") from None
        if len(content) > MAX_DEFINITION_BYTES:
            raise DefinitionError(f"{location} is larger than {MAX_DEFINITION_BYTES // 2**20} MB")
        return content
