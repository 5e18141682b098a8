"""Puts files into zip files."""

import copy
import shutil
import time
import zipfile
from collections import defaultdict
from collections.abc import Iterable, Mapping

from engine.errors import HopError
from engine.locations import Location
from engine.locations.archives import open_entry, reading_zip
from engine.locations.location import as_text

_EARLIEST_TIME = (1980, 1, 1, 0, 0, 0)


class SoleCopies:
    """The entries whose files were deleted after zipping, and which later files of the same run must not replace."""

    def __init__(self) -> None:
        self._entries: defaultdict[Location, set[str]] = defaultdict(set)

    def add(self, archive: Location, names: Iterable[str]) -> None:
        self._entries[archive].update(names)

    def check(self, archive: Location, names: Iterable[str], *, append: bool) -> None:
        at_risk = self._entries[archive].intersection(names) if append else self._entries[archive]
        if at_risk:
            advice = "Keep the source folders in the names" if append else "Turn appending on"
            raise HopError(f"{archive} holds the only copy of {min(at_risk)}, which would be replaced. {advice}")


def entry_names(archive: Location) -> set[str]:
    with reading_zip(archive) as opened:
        return set(opened.namelist())


def write_zip(archive: Location, files: Mapping[str, Location], *, append: bool, level: int) -> None:
    """`files` are by entry name, and replace entries of that name. A failure leaves the archive as it was."""
    with archive.replacing() as stream, zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED) as target:
        if append and archive.exists():
            _copy_entries(archive, target, without=files)
        for name, file in files.items():
            modified = max(time.localtime(file.modified_ms() / 1000)[:6], _EARLIEST_TIME)
            entry = zipfile.ZipInfo(as_text(name), modified)
            entry.file_size, entry.compress_type = file.size(), zipfile.ZIP_DEFLATED
            entry._compresslevel = level  # type: ignore[attr-defined]  # It has a public name only from Python 3.13.
            with file.open("rb") as content, target.open(entry, "w") as member:
                shutil.copyfileobj(content, member)


def _copy_entries(archive: Location, target: zipfile.ZipFile, without: Mapping[str, Location]) -> None:
    with reading_zip(archive) as source:
        for entry in source.infolist():
            if entry.filename not in without:
                with open_entry(source, entry) as content, target.open(copy.copy(entry), "w") as member:
                    shutil.copyfileobj(content, member)
