"""Files and folders, which Hop's options name by path or by URI."""

import os
import re
from urllib.parse import unquote

from engine.errors import HopError
from engine.locations.archives import CompressedLocation, ZipLocation
from engine.locations.local import LocalLocation
from engine.locations.location import Location
from engine.locations.unresolved import UnresolvedLocation, references_in
from engine.type_registry import TypeRegistry

__all__ = ["LOCATIONS", "LocalLocation", "Location", "UnresolvedLocation", "locate", "scheme_of"]

_SCHEME = re.compile(r"([a-z][a-z0-9+.-]+):", re.IGNORECASE)
_DRIVE = re.compile(r"[a-z]:|/[a-z][:|](/|$)", re.IGNORECASE)
# As in //server/share, file://server/share and file:////server/share.
_SERVER = re.compile(r"(?:file:(?://+)?)?//([^/]+)", re.IGNORECASE)
# By name, since a protocol's client is built on this package, and takes time to import.
_REMOTE = {
    "s3": "engine.locations.s3:S3Location",
    "sftp": "engine.connectors.ssh.location:SftpLocation",
    "http": "engine.connectors.web.location:HttpLocation",
    "https": "engine.connectors.web.location:HttpLocation",
}
_ARCHIVES = ("zip", "jar", "gz", "bz2")
LOCATIONS = TypeRegistry("locations", "engine.locations.remote:RemoteLocation", lambda: _REMOTE, ("file", *_ARCHIVES))


def locate(name: str) -> Location:
    """A relative path starts at the working folder. Backslashes separate folders, as they do in Hop."""
    location = _parse(name)
    return UnresolvedLocation(location, name.replace("\\", "/")) if references_in(name) else location


def scheme_of(name: str) -> str:
    """In lower case. Empty for a path."""
    found = _SCHEME.match(name)
    return found[1].lower() if found else ""


def _parse(written: str) -> Location:
    name = written.replace("\\", "/")
    scheme = scheme_of(name)
    rest = name.partition(":")[2] if scheme else name
    if scheme in _ARCHIVES:
        outer, inner = rest.rsplit("!", 1) if "!" in rest else (rest, "")
        if scheme in ("gz", "bz2"):
            return CompressedLocation(scheme, _parse(outer))
        return ZipLocation.within(_parse(outer), unquote(inner))
    if scheme not in ("", "file"):
        return _remote(scheme, rest)
    path = "/" + unquote(rest, errors="surrogateescape").lstrip("/") if scheme else name
    if _DRIVE.match(path):
        raise _windows_path(path)
    if _names_a_share(written):
        raise _windows_path("//" + path.lstrip("/"))
    return LocalLocation(re.sub("^/+", "/", path))


def _remote(scheme: str, rest: str) -> Location:
    if cls := LOCATIONS.find(scheme):
        with LOCATIONS.blaming(scheme):
            return cls.parse(scheme, rest)
    raise HopError(f"Files under '{scheme}:' cannot be reached")


def _names_a_share(written: str) -> bool:
    """Spare slashes come about here too, as in `file:///${PROJECT_HOME}`, but then they lead to a folder."""
    server = _SERVER.match(written.replace("\\", "/"))
    if not server or references_in(server[1]):
        return False
    return written.startswith("\\\\") or not os.path.exists(f"/{unquote(server[1])}")


def _windows_path(path: str) -> HopError:
    return HopError(f"{path} is a Windows path. Remap its prefix in the project's settings, or use a variable")
