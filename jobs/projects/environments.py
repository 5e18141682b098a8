"""Finds Hop's environment files, which have no fixed name or place."""

import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from engine.definitions.hop_config import PROJECT_CONFIG
from engine.definitions.node import parse_json
from engine.errors import HopError

# Where a git project's home shows those that lie elsewhere in its repository, as Hop advises them to.
OUTER_FOLDER = ".repository"

_LARGEST = 2**20


def is_outside(path: str) -> bool:
    """Of a path in a project's settings."""
    return path.startswith("/")


def environment_files(root: Path) -> Iterator[str]:
    """Their paths from the root."""
    for folder, subfolders, names in os.walk(root):
        subfolders[:] = [name for name in subfolders if name == OUTER_FOLDER or not name.startswith(".")]
        for name in set(names) - {PROJECT_CONFIG, "hop-config.json"}:
            file = Path(folder, name)
            if name.lower().endswith(".json") and str(file).isprintable() and _lists_variables(file):
                yield file.relative_to(root).as_posix()


def _lists_variables(file: Path) -> bool:
    with suppress(OSError, HopError):
        if file.is_file() and file.stat().st_size <= _LARGEST:
            match parse_json(file.read_bytes(), file.name):
                case {"variables": list()} | {"config": {"variables": list()}}:
                    return True
    return False
