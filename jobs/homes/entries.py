"""What a commit has at each path."""

import hashlib
import os
from pathlib import Path
from typing import NamedTuple

FILE, EXECUTABLE, LINK = "file", "executable", "link"


class Entry(NamedTuple):
    # A file's SHA-256, or for a link its target.
    version: str
    mode: str
    # Where the database has its content.
    chunks: list[str]


def mode_of(file: Path) -> str:
    return EXECUTABLE if file.stat().st_mode & 0o100 else FILE


def entry_at(place: Path) -> Entry:
    """For a job's process, which has a checkout and no database."""
    if place.is_symlink():
        return Entry(os.readlink(place), LINK, [])
    with place.open("rb") as content:
        return Entry(hashlib.file_digest(content, "sha256").hexdigest(), mode_of(place), [])
