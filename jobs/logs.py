"""Stores and reads a job's log. Lines count from 0, and `job.log_lines` is how many there are."""

import zlib
from collections.abc import Iterator
from dataclasses import dataclass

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
    start = max(job.log_lines + start, 0) if start < 0 else start
    lines: list[str] = []
    for chunk in _chunks(job, start):
        lines += _lines_of(chunk.text)[max(start - chunk.first_line, 0) :]
        if len(lines) >= count:
            break
    return lines[:count]


def stream_text(job: Job, start: int = 0) -> Iterator[str]:
    """The log from a line to its end, piece by piece."""
    for chunk in _chunks(job, start):
        yield chunk.text.split("\n", max(start - chunk.first_line, 0))[-1]


def search(job: Job, text: str, *, start: int = 0, limit: int = limits.LOG_MATCHES) -> list[Match]:
    """The first lines from `start` on that hold the text, in any letter case."""
    wanted = text.casefold()
    matches: list[Match] = []
    for chunk in _chunks(job, start):
        content = chunk.text
        if wanted in content.casefold():
            numbered = enumerate(_lines_of(content), chunk.first_line)
            matches += (Match(at, line) for at, line in numbered if at >= start and wanted in line.casefold())
        if len(matches) >= limit:
            break
    return matches[:limit]


def _lines_of(text: str) -> list[str]:
    return text.split("\n")[:-1]


def _chunks(job: Job, start: int) -> Iterator[LogChunk]:
    """A query at a time, so that a slow download holds no cursor open."""
    while chunks := list(job.log_chunks.filter(end_line__gt=start).order_by("end_line")[:_CHUNKS_AT_ONCE]):
        yield from chunks
        start = chunks[-1].end_line
