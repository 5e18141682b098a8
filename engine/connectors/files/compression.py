"""The compression option of Hop's readers and writers."""

import gzip
import io
import time
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from enum import Enum
from typing import IO, cast

from engine.errors import BadArchive, HopError
from engine.locations import Location
from engine.locations.archives import decompressing, open_entry


class Compression(Enum):
    NONE = "None"
    ZIP = "Zip"
    GZIP = "GZip"
    SNAPPY = "Snappy"
    HADOOP_SNAPPY = "Hadoop-snappy"

    def refusals(self) -> Iterator[str]:
        # It needs a library that Hop does not come with either.
        if self is Compression.HADOOP_SNAPPY:
            yield f"{self.value} compression"


@contextmanager
def reading(file: Location, compression: Compression = Compression.NONE) -> Iterator[IO[bytes]]:
    """The file's content. Of a zip file Hop reads only the first entry."""
    with file.open("rb") as stream, decompressing(file):
        if compression is Compression.GZIP:
            with gzip.open(stream) as content:
                yield cast(IO[bytes], content)
        elif compression is Compression.ZIP:
            with zipfile.ZipFile(stream) as archive, open_entry(archive, _first_file(archive, file)) as entry:
                yield entry
        elif compression is Compression.SNAPPY:
            from engine.connectors.files.snappy import SnappyReader

            yield io.BufferedReader(SnappyReader(stream, file))
        else:
            yield stream


@contextmanager
def writing(file: Location, compression: Compression, *, append: bool = False, entry: str = "") -> Iterator[IO[bytes]]:
    """`entry` names the one file inside a zip file."""
    if compression is Compression.ZIP and append and file.exists():
        raise HopError(f"Rows cannot be appended to the zip file {file}")
    with file.open("ab" if append and compression is not Compression.ZIP else "wb") as stream:
        if compression is Compression.GZIP:
            with gzip.GzipFile("", "wb", compresslevel=6, fileobj=stream, mtime=0) as content:
                yield cast(IO[bytes], content)
        elif compression is Compression.ZIP:
            info = zipfile.ZipInfo(entry, time.localtime()[:6])
            info.compress_type = zipfile.ZIP_DEFLATED
            with zipfile.ZipFile(stream, "w") as archive, archive.open(info, "w", force_zip64=True) as member:
                yield member
        elif compression is Compression.SNAPPY:
            from engine.connectors.files.snappy import SnappyWriter

            with io.BufferedWriter(SnappyWriter(stream)) as blocks:
                yield blocks
        else:
            yield stream


def _first_file(archive: zipfile.ZipFile, file: Location) -> zipfile.ZipInfo:
    for entry in archive.infolist():
        if not entry.is_dir():
            return entry
    raise BadArchive(f"The zip file {file} holds no file")
