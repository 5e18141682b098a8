"""Reads what a user gives to reach a repository. Nothing that passes here can be an option or a command."""

import posixpath
import re
from dataclasses import dataclass, field
from urllib.parse import quote, unquote

from cryptography.exceptions import UnsupportedAlgorithm
from cryptography.hazmat.primitives.serialization import load_pem_private_key, load_ssh_private_key

from jobs.errors import Refused

_HOST = r"(?P<host>\w[\w.-]*|\[[0-9a-f:.]+\])"
_PORT = r"(?P<port>:[0-9]{1,5})?"
_SSH_USER = r"(?:\w[\w.+-]*@)?"
_FORMS = [
    re.compile(form, re.ASCII | re.IGNORECASE)
    for form in (
        rf"(?P<scheme>https?)://(?:(?P<login>[^/]*)@)?{_HOST}{_PORT}(?P<path>/[^?#]*)",
        rf"(?P<scheme>ssh)://{_SSH_USER}{_HOST}{_PORT}/.+",
        rf"(?P<scheme>git)://{_HOST}{_PORT}/.+",
        r"(?P<scheme>file):///.+",
        # As scp writes it. After a second colon, git would run a helper program such as `ext`.
        rf"{_SSH_USER}{_HOST}:(?![:-]|//).+",
    )
]
# The rules of git-check-ref-format, and no dash in front.
_NO_BRANCH = re.compile(r"[ ~^:?*\[\\]|\.\.|@\{|//|^[-/.]|/\.|[/.]$|\.lock(/|$)|^@$")


@dataclass(frozen=True)
class Address:
    # Without a user or a password for HTTP.
    url: str
    scheme: str
    # The scheme, host and port: all that credentials are given to.
    server: str
    user: str = field(default="", repr=False)
    password: str = field(default="", repr=False)


def read_address(text: str) -> Address:
    url = f"file://{quote(text)}" if text.startswith("/") else text
    match = next(filter(None, (form.fullmatch(url) for form in _FORMS)), None)
    # The text is not repeated, as it may hold a token.
    if not match or not (text + unquote(url)).isprintable():
        raise Refused(
            "That is not a git URL. Write it as https://host/path, ssh://user@host/path, user@host:path or file:///path",
            field="url",
        )
    parts = match.groupdict("")
    scheme = parts.get("scheme", "ssh").lower()
    server = f"{scheme}://{parts.get('host', '').lower()}{parts.get('port', '')}"
    if "login" not in parts:
        return Address(url, scheme, server)
    user, _, password = parts["login"].partition(":")
    return Address(server + parts["path"], scheme, server, unquote(user), unquote(password))


def read_branch(text: str) -> str:
    if _NO_BRANCH.search(text) or not text.isprintable():
        raise Refused(f"{text!r} cannot be the name of a branch", field="branch")
    return text.removeprefix("refs/heads/")


def read_inner_path(text: str, *, field: str) -> str:
    """A path from the top of a repository or a project, which is the empty path."""
    path = posixpath.normpath(text.replace("\\", "/").strip("/"))
    if {"..", ".git"} & set(path.lower().split("/")) or not path.isprintable():
        raise Refused(f"{text!r} is not a path inside the project's files", field=field)
    return "" if path == "." else path


def trimmed_lines(text: str) -> str:
    """With the line ends that ssh insists on, whatever a browser or an editor made of them."""
    return "".join(f"{line.strip()}\n" for line in text.strip().splitlines())


def read_ssh_key(text: str) -> str:
    key = trimmed_lines(text)
    if not key:
        return ""
    try:
        (load_ssh_private_key if "BEGIN OPENSSH" in key else load_pem_private_key)(key.encode(), None)
    except TypeError:
        raise Refused("The key has a passphrase. Remove it with `ssh-keygen -p`", field="ssh_key") from None
    except (ValueError, UnsupportedAlgorithm):
        raise Refused(
            "That is not a private key. Paste the whole file that starts with -----BEGIN, not the .pub file",
            field="ssh_key",
        ) from None
    return key
