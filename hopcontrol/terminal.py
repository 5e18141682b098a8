"""Prints text that comes from users' files."""

import sys
from collections.abc import Iterable
from contextlib import AbstractContextManager, redirect_stdout
from typing import TextIO


def print_lines(lines: Iterable[str], file: TextIO | None = None) -> None:
    """A control character shows as its escape, so that a name cannot steer the terminal or forge a line."""
    for line in lines:
        print(visible(line), file=file)


def visible(line: str) -> str:
    return line if line.isprintable() else "".join(map(_visible, line))


def keeping_output_clear() -> AbstractContextManager[object]:
    """Around work in which a plug-in or a driver may print, which must not get into the command's answer."""
    return redirect_stdout(sys.stderr)


def _visible(character: str) -> str:
    return character if character.isprintable() else ascii(character)[1:-1]
