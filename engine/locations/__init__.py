"""Files and folders, which Hop's options name by path or by URI."""

import re
from urllib.parse import unquote

from engine.errors import HopError
from engine.locations.archives import CompressedLocation, ZipLocation
from engine.locations.local import LocalLocation
from engine.locations.location import Location
from engine.locations.remote import HttpLocation, RemoteLocation, S3Location, SftpLocation

__all__ = ["LocalLocation", "Location", "locate"]

_SCHEME = re.compile(r"([a-z][a-z0-9+.-]+):", re.IGNORECASE)
_DRIVE = re.compile(r"/?[a-z]:/", re.IGNORECASE)
_REMOTE: dict[str, type[RemoteLocation]] = {
    "s3": S3Location,
    "sftp": SftpLocation,
    "http": HttpLocation,
    "https": HttpLocation,
}


def locate(name: str) -> Location:
    """A relative path starts at the working folder. Backslashes separate folders, as they do in Hop."""
    name = name.replace("\\", "/")
    found = _SCHEME.match(name)
    scheme, rest = (found[1].lower(), name[found.end() :]) if found else ("", name)
    if scheme in _REMOTE:
        return _REMOTE[scheme].parse(scheme, rest)
    if scheme in ("zip", "jar", "gz", "bz2"):
        outer, inner = rest.rsplit("!", 1) if "!" in rest else (rest, "")
        if scheme in ("gz", "bz2"):
            return CompressedLocation(scheme, locate(outer))
        return ZipLocation.within(locate(outer), unquote(inner))
    if scheme == "file":
        name = "/" + unquote(rest).lstrip("/")
    elif scheme:
        raise HopError(f"Files under '{scheme}:' cannot be reached")
    if _DRIVE.match(name):
        raise HopError(f"{name} is a Windows path. Remap its prefix in the project's settings, or use a variable")
    return LocalLocation(name)
