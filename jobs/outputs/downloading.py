"""Hands out a file that a job wrote."""

import os
from collections.abc import Iterator
from typing import BinaryIO

from django.contrib.auth.models import User

from jobs.access.audit import record
from jobs.models import WrittenFile
from jobs.outputs.finding import Files, is_unchanged

_BLOCK_BYTES = 2**18


def download(file: WrittenFile, *, by: User) -> Iterator[bytes]:
    content = Files(file.job).open(file)
    record(by, "job.download", file.job, file.name)
    return _blocks(file, content)


def _blocks(file: WrittenFile, content: BinaryIO) -> Iterator[bytes]:
    with content:
        while block := content.read(_BLOCK_BYTES):
            # The client then gets less than it was promised, and never a mix of two versions.
            if not is_unchanged(file, os.fstat(content.fileno())):
                raise OSError(f"{file.name} changed while it was being downloaded")
            yield block
