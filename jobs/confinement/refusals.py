"""Says what the confinement has refused. The kernel only calls a path missing, read-only or denied."""

import os
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from engine.errors import HopError
from engine.locations.view import FileView
from jobs.confinement.rules import SETTING, Access, Confinement

_COMPLAINT = re.compile(r"(?i)permission denied|read-?only|no such file|nonexistent|not found|(unable to|cannot) open")
_OF_A_RIGHT = re.compile(r"(?i)permission denied|read-?only")
# In quotes, or up to a colon, a path may hold spaces.
_PATH = re.compile(r"""['"‘]([^'"’]*/[^'"’]*)['"’]|(?:^|\s)(/[^:'"]+):|([^\s'"():,]*/[^\s'"():,]+)""")
# Of OpenSSH and of paramiko, which name no path when they find no key.
_WITHOUT_A_KEY = re.compile(r"Permission denied \(publickey|No authentication methods available")
_LONGEST_TEXT = 2000


def refusal_in(text: str, confinement: Confinement) -> str:
    """For the path that an error's text is about, which may be a program's. Empty if there is nothing to add."""
    text = text[:_LONGEST_TEXT].replace("\0", "")
    if SETTING in text:
        return ""
    if _WITHOUT_A_KEY.search(text) and not confinement.access_to(os.path.realpath(keys := Path.home() / ".ssh")):
        return confinement.refusal(keys)
    # The last, since a shell starts with the name of its script.
    for match in reversed(_PATH.findall(text)) if _COMPLAINT.search(text) else ():
        path = Path("".join(match))
        is_closed = not confinement.access_to(os.path.realpath(path))
        if (is_closed or _OF_A_RIGHT.search(text)) and (refusal := confinement.refusal(path)):
            return refusal
        if path.is_absolute():
            break
    return ""


class ConfinedView(FileView):
    """Refuses before the kernel does, or a step could take a closed file for a missing one, and go on without it."""

    def __init__(self, view: FileView, confinement: Confinement, private_folder: Path | None) -> None:
        self._view, self._confinement, self.private_folder = view, confinement, private_folder

    def source_of(self, path: Path, *, follow_link: bool = True) -> Path:
        self._confinement.refuse_if_closed(path if follow_link else path.parent)
        return self._view.source_of(path, follow_link=follow_link)

    def names_in(self, folder: Path) -> list[str]:
        """Without those that are closed, so that a wildcard passes a data folder by."""
        confinement, real = self._confinement, os.path.realpath(folder)
        obstacle = confinement.obstacle_in(real)
        if not confinement.access_to(obstacle or real):
            raise HopError(confinement.refusal(folder))
        names = self._view.names_in(folder)
        return [name for name in names if confinement.places.get(os.path.join(real, name)) != Access.NONE]

    def put_on_disk(self, path: Path) -> None:
        self._confinement.refuse_if_closed(path)
        self._view.put_on_disk(path)

    @contextmanager
    def all_on_disk(self, wait: Callable[[str], None]) -> Iterator[None]:
        with self._view.all_on_disk(wait):
            yield
