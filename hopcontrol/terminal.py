"""Prints text that comes from users' files."""

from collections.abc import Iterable
from typing import TextIO


def print_lines(lines: Iterable[str], file: TextIO | None = None) -> None:
    """A control character shows as its escape, so that a name cannot steer the terminal or forge a line."""
    for line in lines:
        print(line if line.isprintable() else "".join(map(_visible, line)), file=file)


def _visible(character: str) -> str:
    return character if character.isprintable() else ascii(character)[1:-1]
