"""Refuses a workbook that would take far more memory than its size suggests."""

import io
import re
import zipfile
from collections.abc import Mapping

from engine.errors import HopError
from engine.formats.spreadsheets.references import column_number

# As in Hop, a small part may be compressed at any ratio.
_SMALL_PART_BYTES = 100 * 1024
_MOST_CELLS = 100_000_000
_CHUNK_BYTES = 4 << 20
_ROW = re.compile(rb' r="[A-Z]*(\d+)"')
# Of the cells beyond column Z, those that hold something.
_FAR_CELL = re.compile(rb' r="([A-Z]{2,3})\d+"[^>]*(?<!/)>')


def check_compression(content: bytes, properties: Mapping[str, str]) -> None:
    if not content.startswith(b"PK"):
        return
    ratio = float(properties.get("HOP_ZIP_MIN_INFLATE_RATIO") or 0.01)
    largest = int(properties.get("HOP_ZIP_MAX_ENTRY_SIZE") or 0xFFFF_FFFF)
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        for part in archive.infolist():
            if part.file_size > largest:
                raise HopError(f"{part.filename} inside it is larger than HOP_ZIP_MAX_ENTRY_SIZE, {largest} bytes")
            if part.file_size > _SMALL_PART_BYTES and part.compress_size < ratio * part.file_size:
                raise HopError(
                    f"{part.filename} inside it grows from {part.compress_size} to {part.file_size} bytes, as in a zip "
                    "bomb. If you trust the file, lower HOP_ZIP_MIN_INFLATE_RATIO"
                )


def check_extent(content: bytes) -> None:
    """A sheet is read as one rectangle, so a stray value in its far corner would need hundreds of gigabytes."""
    if not content.startswith(b"PK"):
        return
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        for name in archive.namelist():
            if "worksheets/" not in name:
                continue
            rows, columns = 0, 26
            with archive.open(name) as part:
                while chunk := part.read(_CHUNK_BYTES):
                    for letters in set(_FAR_CELL.findall(chunk)):
                        columns = max(columns, column_number(letters.decode()) + 1)
                    last_value = max(chunk.rfind(b"v>"), chunk.rfind(b"is>"), 0)
                    if last := _ROW.match(chunk, max(chunk.rfind(b' r="', 0, last_value), 0)):
                        rows = max(rows, int(last[1]))
            if rows * columns > _MOST_CELLS:
                raise HopError(
                    f"A sheet has values as far as row {rows} and column {columns}, which makes more than "
                    f"{_MOST_CELLS:,} cells. Delete any stray cells far from the table"
                )
