"""What the SFTP actions and the SFTP put transform share."""

import posixpath
from enum import Enum
from typing import Any

from engine.errors import HopError

SFTP_CONNECTION = "sftp-connection"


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
        if not create:
            raise HopError(f"The folder {folder} does not exist on the server") from None
        parent, name = posixpath.split(folder.rstrip("/"))
        if parent:
            enter(files, parent, create=True)
        files.mkdir(name)
        files.chdir(name)
