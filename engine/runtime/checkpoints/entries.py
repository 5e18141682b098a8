"""What a checkpoint holds, and the pages in which it is stored. Reading them loads no types, nor Polars."""

import json
import zlib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any, NamedTuple


class State(StrEnum):
    # Something that it started has not ended.
    BEGUN = "begun"
    # Its outcome is taken over: a success, or a failure that the workflow went on from.
    SETTLED = "settled"
    # It ended, and has to run again.
    BLAMED = "blamed"


class Route(NamedTuple):
    """How a workflow came to an action. For a run that an executor starts, it names only that transform."""

    file: str
    step: str
    # What kind of action it was, in words.
    nature: str = ""
    # The action before it, with its place and its attempt, and the hop's kind. Empty for Start and for a Join.
    source: str = ""
    source_place: str = ""
    source_attempt: int = 0
    hop: str = ""


@dataclass
class Entry:
    """Of one visit of an action, or of one nested run."""

    state: str = State.BEGUN
    # How often it was blamed and ran again.
    attempt: int = 0
    # Who ran it, such as "job 12".
    by: str = ""
    # Among all entries, in the order in which they ended.
    order: int = 0
    route: Route | None = None
    outcome: dict[str, Any] = field(default_factory=dict)
    # Why nothing inside it can be taken over.
    obstacle: str = ""


@dataclass
class Contents:
    # By place. A place is that of the enclosing entry, a slash, and a digest of the way from there.
    entries: dict[str, Entry] = field(default_factory=dict)
    # Result rows by their digests, as many outcomes may hold the same.
    batches: dict[str, dict[str, Any]] = field(default_factory=dict)
    # Of its pages.
    size: int = 0

    def amend(self, place: str, fields: dict[str, Any]) -> None:
        entry = self.entries.setdefault(place, Entry())
        vars(entry).update(fields)
        entry.route = entry.route and Route(*entry.route)

    def enclosing(self, place: str) -> str:
        """The place of the nearest entry around it, or empty."""
        return next((each for each in _places_around(place) if each != place and each in self.entries), "")

    def is_within_settled(self, place: str) -> bool:
        """Whether it, or something around it, is taken over as a whole."""
        around = (self.entries.get(each) for each in _places_around(place))
        return any(entry and entry.state == State.SETTLED for entry in around)


def _places_around(place: str) -> Iterator[str]:
    """Itself, then the one that encloses it, and so on."""
    while place:
        yield place
        place = place.rpartition("/")[0]


def write_page(amendments: list[tuple[str, dict[str, Any]]], batches: dict[str, dict[str, Any]]) -> bytes:
    return zlib.compress(json.dumps([amendments, batches]).encode(), 1)


def read_pages(pages: Iterable[bytes]) -> Contents:
    contents = Contents()
    for page in pages:
        amendments, batches = json.loads(zlib.decompress(page))
        contents.batches |= batches
        contents.size += len(page)
        for place, fields in amendments:
            contents.amend(place, fields)
    return contents
