"""A project's files, as the pickers of a step's form offer them."""

import os
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path

from engine.definitions.options import DEFINITION, INPUT, PATH
from engine.definitions.parsing import KINDS
from jobs import limits


def listed_paths(roots: Iterable[Path]) -> dict[str, list[str]]:
    """By what an option refers to."""
    found = {name for root in roots for name in islice(_names_in(root), limits.OFFERED_FILES)}
    paths = [f"${{PROJECT_HOME}}/{name}" for name in sorted(found) if name.isprintable()]
    definitions = {path: None for path in paths if path.lower().endswith(tuple(KINDS))}
    others = [path for path in paths if path not in definitions]
    return {DEFINITION: list(definitions), INPUT: others, PATH: others}


def _names_in(root: Path) -> Iterator[str]:
    """The nearest first, so that one huge folder of data hides little. A folder's name ends in a slash."""
    waiting = deque([""])
    while waiting:
        folder = waiting.popleft()
        with suppress(OSError), os.scandir(root / folder) as entries:
            for entry in islice(entries, limits.OFFERED_FILES // 10):
                name = folder + entry.name + "/" * entry.is_dir(follow_symlinks=False)
                if not entry.name.startswith(".") and name != "metadata/":
                    waiting.extend([name] * name.endswith("/"))
                    yield name
