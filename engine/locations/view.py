"""Which version of each local file this process sees. A service may show a run other versions than those on disk."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path


class FileView:
    """This one shows the disk as it is. Every LocalLocation goes through the one in use."""

    # For a temporary file that other runs must not read. None stands for the machine's temporary folder.
    private_folder: Path | None = None

    def source_of(self, path: Path, *, follow_link: bool = True) -> Path:
        """Where to read it. Nothing may be changed there."""
        return path

    def names_in(self, folder: Path) -> list[str]:
        return os.listdir(folder)

    def put_on_disk(self, path: Path) -> None:
        """Makes the disk agree at this path, before it is changed or handed to a library."""

    @contextmanager
    def all_on_disk(self, wait: Callable[[str], None]) -> Iterator[None]:
        """Has the whole disk agree while a program runs. Until it can, `wait` is called with the reason."""
        yield


_in_use = FileView()


def file_view() -> FileView:
    return _in_use


def use_file_view(view: FileView) -> None:
    """For the whole process, as a working folder is."""
    global _in_use
    _in_use = view
