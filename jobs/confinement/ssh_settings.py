"""In a user namespace root's files seem to be nobody's, and `ssh` then refuses those that its settings include."""

import re
from contextlib import suppress
from glob import glob
from pathlib import Path

FOLDER = Path("/etc/ssh")

_INCLUDE = re.compile(rb"(?im)^\s*Include[ \t=]+([^#\n]+)")


def included_files() -> dict[Path, bytes]:
    """The content of each, by its real path."""
    found: dict[Path, bytes] = {}
    files = [FOLDER / "ssh_config"]
    for file in files:
        with suppress(OSError):
            found[file] = file.read_bytes()
            for pattern in b" ".join(_INCLUDE.findall(found[file])).decode(errors="replace").split():
                files += {Path(each).resolve() for each in glob(str(FOLDER / pattern.strip('"')))} - set(files)
    return {file: content for file, content in found.items() if file != files[0]}
