"""What `sftp://` files, the SFTP actions and the SFTP put transform share."""

import posixpath
from enum import Enum
from typing import IO, Any

from engine.errors import HopError
from engine.locations.unresolved import not_set, references_in

SFTP_CONNECTION = "sftp-connection"
# The most that every server takes in one request.
_REQUEST_BYTES = 32_768


class Afterwards(Enum):
    """What becomes of a local file once it is sent."""

    NOTHING = "nothing"
    DELETE = "delete"
    MOVE = "move"


def enter(files: Any, folder: str, *, create: bool) -> None:
    """Makes it the SFTP client's current folder."""
    try:
        files.chdir(folder)
    except FileNotFoundError:
        if references_in(folder):
            raise not_set(folder) from None
        if not create:
            raise HopError(f"The folder {folder} does not exist on the server") from None
        parent, name = posixpath.split(folder.rstrip("/"))
        if parent:
            enter(files, parent, create=True)
        files.mkdir(name)
        files.chdir(name)


def send(files: Any, content: IO[bytes], name: str, mode: str = "wb") -> None:
    """Without a round trip for each piece. paramiko's `putfo` cannot append, and passes over a write that failed."""
    with files.open(name, mode, bufsize=0) as file:
        piece = content.read(_REQUEST_BYTES)
        while piece:
            following = content.read(_REQUEST_BYTES)
            # The last piece waits for the answers to all.
            file.set_pipelined(bool(following))
            file.write(piece)
            piece = following
