import os
from pathlib import Path

from engine.definitions.parsing import KINDS


def definition_files(folder: Path) -> list[str]:
    """The .hpl and .hwf files under a folder, as sorted relative paths. Hidden folders are left out."""
    found = []
    for parent, folders, names in os.walk(folder):
        folders[:] = [name for name in folders if not name.startswith(".")]
        found += [Path(parent, name) for name in names if name.lower().endswith(tuple(KINDS)) and name[:2] != "._"]
    return sorted(path.relative_to(folder).as_posix() for path in found)
