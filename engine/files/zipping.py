"""Puts files into zip files."""

import copy
import shutil
import time
import zipfile
from collections.abc import Mapping

from engine.locations import Location
from engine.locations.archives import decompressing, open_entry


def entry_names(archive: Location) -> set[str]:
    with decompressing(archive), archive.open("rb") as file, zipfile.ZipFile(file) as opened:
        return set(opened.namelist())


def write_zip(archive: Location, files: Mapping[str, Location], *, append: bool, level: int) -> None:
    """`files` are by entry name, and replace entries of that name. A failure leaves the archive as it was."""
    with archive.replacing() as stream, zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED) as target:
        if append and archive.exists():
            _copy_entries(archive, target, without=files)
        for name, file in files.items():
            entry = zipfile.ZipInfo(name, max(time.localtime(file.modified_ms() / 1000)[:6], (1980, 1, 1, 0, 0, 0)))
            entry.file_size, entry.compress_type = file.size(), zipfile.ZIP_DEFLATED
            entry._compresslevel = level  # type: ignore[attr-defined]  # It has a public name only from Python 3.13.
            with file.open("rb") as content, target.open(entry, "w") as member:
                shutil.copyfileobj(content, member)


def _copy_entries(archive: Location, target: zipfile.ZipFile, without: Mapping[str, Location]) -> None:
    with decompressing(archive), archive.open("rb") as file, zipfile.ZipFile(file) as source:
        for entry in source.infolist():
            if entry.filename not in without:
                with open_entry(source, entry) as content, target.open(copy.copy(entry), "w") as member:
                    shutil.copyfileobj(content, member)
