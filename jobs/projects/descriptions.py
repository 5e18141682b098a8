"""What the launch list shows of a file."""

from collections.abc import Callable
from pathlib import Path, PurePosixPath
from typing import Any

from engine.definitions.listing import definition_files
from engine.definitions.parsing import KINDS, parse_definition
from engine.definitions.source import DefinitionSource
from engine.errors import HopError
from engine.locations import LocalLocation

_LONGEST_PATH = 1000


def launchable_files(root: Path) -> list[str]:
    """Without those whose paths the database cannot hold."""
    paths = definition_files(root)
    return [path for path in paths if len(path) <= _LONGEST_PATH and path.encode(errors="replace").decode() == path]


def describe_file(root: Path, path: str, vet: Callable[[Path], None] = lambda _: None) -> dict[str, Any]:
    """The fields of a DefinitionFile. `vet` raises HopError for a file that is not to be read."""
    try:
        vet(root / path)
        definition = parse_definition(DefinitionSource().read(LocalLocation(root / path)), path)
    except HopError as error:
        kind = KINDS["." + path.rpartition(".")[2].lower()]
        name = PurePosixPath(path).stem
        return {"path": path, "kind": kind, "name": name, "is_readable": False, "problems": [str(error)]}
    return {
        "path": path,
        "kind": definition.kind,
        "name": definition.name,
        "description": definition.properties.description,
        "parameters": [
            {"name": each.name, "default": each.default, "description": each.description}
            for each in definition.properties.parameters
        ],
    }
