"""Stores and reads a job's log. Lines count from 0, and `job.log_lines` is how many there are."""

import zlib
from array import array
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

from jobs import limits
from jobs.models import Job, LogChunk

_CHUNKS_AT_ONCE = 20


@dataclass(frozen=True)
class Match:
    line: int
    text: str


def make_chunk(job: Job, first_line: int, lines: bytes) -> LogChunk:
    """An unsaved chunk of whole lines."""
    end_line = first_line + lines.count(b"\n")
    return LogChunk(job=job, first_line=first_line, end_line=end_line, packed=zlib.compress(lines, 1))


def read_lines(job: Job, start: int, count: int) -> list[str]:
    """A negative start counts from the end."""
    lines: list[str] = []
    for _, text in _pieces(job, start):
        lines += _lines_of(text)
        if len(lines) >= count:
            break
    return lines[:count]


def stream_text(job: Job, start: int = 0) -> Iterator[str]:
    """The log from a line to its end, piece by piece."""
    return (text for _, text in _pieces(job, start))


def search(job: Job, text: str, *, start: int = 0, limit: int = limits.LOG_MATCHES) -> list[Match]:
    """The first lines from `start` on that hold the text, in any letter case."""
    return list(islice(_matches(job, text, start), limit))


def matching_lines(job: Job, text: str) -> Sequence[int]:
    """The numbers of all lines that hold the text. There may be millions."""
    return array("I", (match.line for match in _matches(job, text, 0)))


def _matches(job: Job, text: str, start: int) -> Iterator[Match]:
    wanted = text.casefold()
    for first_line, piece in _pieces(job, start):
        if wanted in piece.casefold():
            numbered = enumerate(_lines_of(piece), first_line)
            yield from (Match(number, line) for number, line in numbered if wanted in line.casefold())


def _lines_of(text: str) -> list[str]:
    return text.split("\n")[:-1]


def _pieces(job: Job, start: int) -> Iterator[tuple[int, str]]:
    """Whole lines and the number of the first. A query at a time, so that a slow download holds no cursor open."""
    start = max(job.log_lines + start, 0) if start < 0 else start
    while chunks := list(job.log_chunks.filter(end_line__gt=start).order_by("end_line")[:_CHUNKS_AT_ONCE]):
        for chunk in chunks:
            yield start, chunk.text.split("\n", start - chunk.first_line)[-1]
            start = chunk.end_line
