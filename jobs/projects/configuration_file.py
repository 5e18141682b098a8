"""Reads a project's hopcontrol.yaml, with the line of each part. jobs.configuration knows what the parts mean.

Every value stays the text that was typed. YAML's own guesses would make False of `no`, 390 of 6:30 and 8 of 010.
"""

import os
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

import yaml

from jobs import limits
from jobs.errors import Refused

NAME = "hopcontrol.yaml"
NAMES = (NAME, "hopcontrol.yml")

_TAG = "tag:yaml.org,2002:"
_NAMED_MISTAKES = 10
# What an alias repeats is counted each time, and a value as a few characters more than it has.
_EXPANDED_CHARACTERS = 8 * limits.CONFIGURATION_BYTES
_CHARACTERS_OF_A_VALUE = 30

# The keys and positions that lead to a part.
Place = tuple[str | int, ...]


class Mistake(NamedTuple):
    # 0 for the file as a whole.
    line: int
    text: str

    def __str__(self) -> str:
        return f"line {self.line}: {self.text}" if self.line else self.text


class BadConfiguration(Refused):
    def __init__(self, *mistakes: Mistake) -> None:
        self.mistakes = sorted(set(mistakes))
        named = [f"{NAME}{',' if each.line else ':'} {each}" for each in self.mistakes[:_NAMED_MISTAKES]]
        more = [f"and {len(self.mistakes) - len(named):,} more"] if len(self.mistakes) > len(named) else []
        super().__init__("\n".join(named + more))


class Blank(str):
    """Nothing, `null` or `~`. Only as a parameter's value is it text."""


@dataclass
class Document:
    content: dict[str, Any] = field(default_factory=dict)
    lines: dict[Place, int] = field(default_factory=dict)
    # The top keys that hold an anchor which is used under another.
    lenders: set[str] = field(default_factory=set)
    # Without even a comment, as a download or a save that failed leaves it.
    is_blank: bool = False

    def line_of(self, place: Place) -> int:
        """Of that part, or of the nearest one around it."""
        around = (place[:length] for length in range(len(place), 0, -1))
        return next((self.lines[each] for each in around if each in self.lines), 0)


def configuration_files(folder: Path) -> list[Path]:
    return sorted(folder / name for name in os.listdir(folder) if name.lower() in NAMES)


def read_source(folder: Path) -> bytes:
    """A project without the file is one whose file declares nothing."""
    try:
        files = configuration_files(folder)
        if len(files) > 1:
            raise BadConfiguration(Mistake(0, f"there are both {files[0].name} and {files[1].name}. Keep one"))
        if not files:
            return b"{}"
        with files[0].open("rb") as file:
            source = file.read(limits.CONFIGURATION_BYTES + 1)
    except OSError as error:
        raise BadConfiguration(Mistake(0, f"it cannot be read: {error.strerror}")) from None
    if len(source) > limits.CONFIGURATION_BYTES:
        raise BadConfiguration(Mistake(0, f"it is larger than {limits.CONFIGURATION_BYTES // 2**10} kB"))
    return source


def parse(source: bytes) -> Document:
    try:
        # The C loader would overflow its stack on deep nesting.
        root = yaml.compose(source, yaml.SafeLoader)
        return _Reader().read(root) if root and root.tag != f"{_TAG}null" else Document(is_blank=not source.strip())
    except yaml.MarkedYAMLError as error:
        raise BadConfiguration(_explained(error)) from None
    except yaml.reader.ReaderError as error:
        line = source[: error.position].count(b"\n") + 1
        raise BadConfiguration(Mistake(line, "Save the file as UTF-8, with no control character")) from None
    except RecursionError:
        raise BadConfiguration(Mistake(0, "it is nested too deeply, or an alias refers to itself")) from None


def _explained(error: yaml.MarkedYAMLError) -> Mistake:
    """Without the text of the line, which may hold a password."""
    marks = [mark for mark in (error.context_mark, error.problem_mark) if mark]
    for mark in marks:
        character = (mark.buffer or "")[mark.pointer :][:1]
        if character == "\t":
            return Mistake(mark.line + 1, "YAML allows no tab here. Use spaces")
        if character in ("@", "*", "%", "`"):
            advice = ", unless it names an anchor above" if character == "*" else ""
            return Mistake(mark.line + 1, f"Put a value that starts with {character} in quotes{advice}")
    begun = f" ({error.context}, from line {marks[0].line + 1})" if error.context and error.context_mark else ""
    return Mistake(marks[-1].line + 1, f"This is not valid YAML: {error.problem}{begun}")


class _Reader:
    def __init__(self) -> None:
        self._document, self._mistakes = Document(), list[Mistake]()
        self._room = _EXPANDED_CHARACTERS
        # The top keys under which each node was met, in their order.
        self._met_under: dict[yaml.Node, dict[str, None]] = defaultdict(dict)

    def read(self, root: yaml.Node) -> Document:
        if not isinstance(root, yaml.MappingNode):
            raise BadConfiguration(_at(root, "The file must start with a key, such as schedules:"))
        self._document.content = self._value(root, ())
        if self._mistakes:
            raise BadConfiguration(*self._mistakes)
        self._document.lenders = {next(iter(keys)) for keys in self._met_under.values() if len(keys) > 1}
        return self._document

    def _value(self, node: yaml.Node, place: Place) -> Any:
        self._room -= _CHARACTERS_OF_A_VALUE + len(node.value)
        if self._room < 0:
            raise BadConfiguration(Mistake(self._document.line_of(place[:1]), "The aliases make the file too large"))
        if place:
            self._met_under[node][str(place[0])] = None
        if not node.tag.startswith(_TAG) or "python/" in node.tag:
            self._mistakes.append(_at(node, "Put a value that starts with ! in quotes"))
        if isinstance(node, yaml.MappingNode):
            return self._mapping(node, place)
        if isinstance(node, yaml.SequenceNode):
            return [self._part(item, (*place, index), item) for index, item in enumerate(node.value)]
        return Blank(node.value) if node.tag == f"{_TAG}null" else node.value

    def _part(self, node: yaml.Node, place: Place, named_at: yaml.Node) -> Any:
        self._document.lines[place] = named_at.start_mark.line + 1
        return self._value(node, place)

    def _mapping(self, node: yaml.MappingNode, place: Place) -> dict[str, Any]:
        mapping: dict[str, Any] = {}
        lines: dict[str, int] = {}
        # Merges come first, as the mapping's own keys win wherever they stand.
        for key, value in sorted(node.value, key=lambda pair: pair[0].tag != f"{_TAG}merge"):
            if not isinstance(key, yaml.ScalarNode):
                self._mistakes.append(_at(key, "Put a value that starts with { or [ in quotes"))
            elif key.tag == f"{_TAG}merge":
                mapping = self._merged(value, place) | mapping
            elif key.value in lines:
                self._mistakes.append(_at(key, f"{key.value!r} is also given on line {lines[key.value]}"))
            else:
                lines[key.value] = key.start_mark.line + 1
                self._room -= len(key.value)
                mapping[key.value] = self._part(value, (*place, key.value), key)
        return mapping

    def _merged(self, node: yaml.Node, place: Place) -> dict[str, Any]:
        """Of several, the first wins."""
        merged: dict[str, Any] = {}
        for each in reversed(node.value) if isinstance(node, yaml.SequenceNode) else [node]:
            if not isinstance(each, yaml.MappingNode):
                raise BadConfiguration(_at(each, "<< takes keys with their values, or a list of such"))
            merged |= self._value(each, place)
        return merged


def _at(node: yaml.Node, text: str) -> Mistake:
    return Mistake(node.start_mark.line + 1, text)
