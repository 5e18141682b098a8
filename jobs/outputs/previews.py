"""The start of a file that a job wrote, as a table or as text."""

import codecs
import csv
import io
import json
import os
import subprocess
import sys
import threading
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path, PurePosixPath

import simplejson
from django.contrib.auth.models import User

from jobs import limits
from jobs.access.audit import record_once_a_minute
from jobs.database import release_connection
from jobs.models import WrittenFile
from jobs.outputs.finding import Files
from jobs.process.storable import storable
from jobs.projects.job_environment import job_environment
from jobs.projects.programs import run_program
from jobs.queue.endings import room_to_wait

_READ_WHOLE = (".parquet", ".xlsx", ".xlsm", ".xls", ".ods")
_PROGRAM = "import sys; sys.path[:] = sys.argv[2:]; from jobs.outputs.tables import main; main(sys.argv[1])"
# Each takes a process.
_reading = threading.Semaphore(limits.FILES_READ_AT_ONCE)


@dataclass(frozen=True)
class Preview:
    """It has rows, or a text, or only a note that says why there is neither."""

    rows: list[list[str]] = field(default_factory=list)
    text: str = ""
    is_partial: bool = False
    note: str = ""


def preview(file: WrittenFile, *, by: User) -> Preview:
    suffix = PurePosixPath(file.name).suffix.lower()
    with Files(file.job).open(file) as content:
        record_once_a_minute(by, "job.preview", file.job, file.name)
        if not file.size:
            return Preview(note="The file is empty")
        if suffix not in _READ_WHOLE:
            return _of_text(content.read(limits.PREVIEW_TEXT_BYTES), suffix, file.size > limits.PREVIEW_TEXT_BYTES)
        if file.size > limits.PREVIEW_WHOLE_BYTES:
            return Preview(note=f"There is no preview of such a file above {limits.PREVIEW_WHOLE_BYTES // 2**20} MB")
        with room_to_wait():
            release_connection()
            with _reading:
                return _in_a_process(content.read(file.size), suffix)


def _of_text(start: bytes, suffix: str, is_cut: bool) -> Preview:
    if b"\0" in start:
        return Preview(note="It is not UTF-8 text, so there is no preview")
    text = codecs.getincrementaldecoder("utf-8-sig")("replace").decode(start, final=not is_cut)
    if suffix in (".csv", ".tsv"):
        with suppress(csv.Error):
            rows = list(islice(_records(text), limits.PREVIEW_ROWS + 2))
            # Its last may be half of one.
            return _table(rows[:-1] if is_cut and len(rows) > 1 else rows, is_cut)
    if suffix in (".json", ".js") and not is_cut:
        with suppress(ValueError, RecursionError):
            text = storable(simplejson.dumps(simplejson.loads(text, use_decimal=True), indent=2, ensure_ascii=False))
    lines = text.split("\n")
    shown = "\n".join(lines[: limits.PREVIEW_ROWS])[: limits.SHOWN_CHARACTERS]
    return Preview(text=shown, is_partial=is_cut or shown.rstrip() != text.rstrip())


def _records(text: str) -> Iterator[list[str]]:
    """Its separator is the likeliest on the first line."""
    return csv.reader(io.StringIO(text, newline=""), delimiter=max(",;\t|", key=text.partition("\n")[0].count))


def _in_a_process(content: bytes, suffix: str) -> Preview:
    """A small workbook can unpack to gigabytes, and the web process has none of these readers loaded."""
    command = [sys.executable, "-c", _PROGRAM, suffix, *map(os.path.abspath, sys.path)]
    try:
        done = run_program(
            command, folder=Path("/"), environment=job_environment(), seconds=limits.PREVIEW_SECONDS, given=content
        )
    except subprocess.TimeoutExpired:
        return Preview(note=f"Reading it for a preview took more than {limits.PREVIEW_SECONDS} s")
    if done.returncode:
        return Preview(note=f"It cannot be read as a {suffix} file")
    read = storable(json.loads(done.stdout))
    return _table(read["rows"], False, read["note"])


def _table(rows: list[list[str]], is_cut: bool, note: str = "") -> Preview:
    shown = [
        [value[: limits.SNIFFED_CHARACTERS] for value in row[: limits.PREVIEW_COLUMNS]]
        for row in rows[: limits.PREVIEW_ROWS]
    ]
    return Preview(rows=shown, is_partial=is_cut or shown != rows, note=note)
