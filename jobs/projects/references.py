"""Where a repository's own files may send a sync. Whoever can push writes them, so they reach nothing else."""

import os
import posixpath
from urllib.parse import unquote, urlsplit

from jobs.errors import Refused
from jobs.projects.addresses import Address, read_address


def follow_reference(text: str, *, base: Address, own: Address) -> Address:
    """`text` is a URL in the repository at `base`, which is the project's `own` or one of its submodules."""
    if text.startswith(("./", "../")):
        start, path = _split(base)
        text = start + posixpath.normpath(f"{path}/{text}")
    address = read_address(text)
    if address.scheme == "file":
        if own.scheme != "file" or not local_path(address).startswith(f"{posixpath.dirname(local_path(own))}/"):
            raise Refused("It names a path on the service's machine")
    elif address.scheme == "ssh" and address.server != own.server:
        if not (own.scheme.startswith("http") and urlsplit(address.server).hostname == urlsplit(own.server).hostname):
            raise Refused(f"The SSH key is not offered to {address.server}. Use an HTTPS URL, or a relative one")
        # Developers write their own host's SSH form, which the token opens by HTTPS.
        return read_address(f"{own.server}/{_split(address)[1].lstrip('/')}")
    return address


def place_of(address: Address) -> tuple[str | None, str]:
    """The host and the path, which are the same however a repository's URL is written."""
    path = local_path(address)
    path = os.path.realpath(path) if address.scheme == "file" else "/" + path.lower().lstrip("/")
    return urlsplit(address.server).hostname, path.removesuffix(".git").rstrip("/")


def _split(address: Address) -> tuple[str, str]:
    """What leads up to the path, and the path."""
    if "://" in address.url:
        path = "/" + address.url.split("/", 3)[3]
    else:
        path = address.url.partition("]:" if "[" in address.server else ":")[2]
    return address.url.removesuffix(path), path


def local_path(address: Address) -> str:
    return posixpath.normpath(unquote(_split(address)[1]))
