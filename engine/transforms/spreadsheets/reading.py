"""Opens an xlsx, xls or ods file for reading, whichever its content is."""

import io
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import python_calamine as calamine

from engine.errors import HopError
from engine.locations import Location
from engine.transforms.spreadsheets.limits import check_compression, check_extent
from engine.transforms.spreadsheets.package import ZIP_FAULTS

_COMPOUND_FILE = b"\xd0\xcf\x11\xe0"
# What Excel encrypts with when a workbook is only protected against changes.
_DEFAULT_PASSWORD = "VelvetSweatshop"


class SheetReader:
    def __init__(self, workbook: calamine.CalamineWorkbook) -> None:
        self._workbook = workbook
        self.names = workbook.sheet_names

    def rows(self, name: str) -> Iterator[list[Any]]:
        """From cell A1 on, all equally long, with None for an empty cell or an error."""
        sheet = self._workbook.get_sheet_by_name(name, load_merged_cells=False)
        if sheet.start is None or sheet.end is None:
            return
        margin = [None] * sheet.start[1]
        width = sheet.end[1] + 1
        row: list[Any]
        for row in sheet.iter_rows(empty_as_none=True, preserve_errors=True):
            if calamine.CellError in map(type, row):
                row = [None if isinstance(cell, calamine.CellError) else cell for cell in row]
            yield row if len(row) == width else margin + row


@contextmanager
def reading_workbook(file: Location, password: str, properties: Mapping[str, str]) -> Iterator[SheetReader]:
    """Names the file in any error."""
    try:
        content = file.read_bytes()
        if not content.startswith((b"PK", _COMPOUND_FILE)):
            raise HopError("It is not an xlsx, xls or ods file. If it is CSV or HTML under such a name, save it anew")
        with _opened(content, password, properties) as workbook:
            yield SheetReader(workbook)
    except (calamine.CalamineError, *ZIP_FAULTS) as error:
        raise HopError(f"{file}: It is damaged, or not a workbook: {error}") from None
    except HopError as error:
        raise HopError(f"{file}: {error}") from None


def _opened(content: bytes, password: str, properties: Mapping[str, str]) -> calamine.CalamineWorkbook:
    if content.startswith(_COMPOUND_FILE):
        content = _decrypted(content, password)
    check_compression(content, properties)
    check_extent(content)
    return calamine.CalamineWorkbook.from_filelike(io.BytesIO(content))


def _decrypted(content: bytes, password: str) -> bytes:
    import msoffcrypto
    from msoffcrypto import exceptions

    try:
        office_file = msoffcrypto.OfficeFile(io.BytesIO(content))
        if not office_file.is_encrypted():
            return content
        office_file.load_key(password=password or _DEFAULT_PASSWORD)
        office_file.decrypt(plain := io.BytesIO())
    except exceptions.InvalidKeyError:
        cause = "the password is wrong" if password else "no password is set"
        raise HopError(f"It is encrypted, and {cause}") from None
    except (exceptions.DecryptionError, exceptions.FileFormatError, exceptions.ParseError, OSError) as error:
        raise HopError(f"It is damaged, or not a workbook: {error}") from None
    return plain.getvalue()
