"""Files that go with a message."""

import io
import mimetypes
import shutil
import zipfile
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from engine.errors import HopError
from engine.locations import Location


@dataclass(frozen=True)
class Attachment:
    name: str
    content: bytes
    # Set for an image that the HTML shows.
    content_id: str = ""

    @classmethod
    def of(cls, file: Location, content_id: str = "") -> "Attachment":
        return cls(file.name, file.read_bytes(), content_id)

    @property
    def media_type(self) -> str:
        kind, compression = mimetypes.guess_type(self.name)
        # A saved mail may not be sent in Base64 under its own type.
        return kind if kind and not compression and not kind.startswith("message/") else "application/octet-stream"


def zipped(name: str, files: Sequence[Location]) -> Attachment:
    if not name:
        raise HopError("The files are to be zipped, but the zip file has no name")
    for entry, count in Counter(file.name for file in files).items():
        if count > 1:
            raise HopError(f"{count} files are named {entry}, and {name} can hold only one of them")
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for file in files:
            with file.open("rb") as source, archive.open(file.name, "w") as member:
                shutil.copyfileobj(source, member)
    return Attachment(name.rpartition("/")[2], content.getvalue())
