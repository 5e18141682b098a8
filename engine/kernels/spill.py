"""Batches parked on disk, for whatever must hold more rows than fit in memory."""

import io
import os
import tempfile
from dataclasses import dataclass

import polars as pl

from engine.values.batch import Batch
from engine.values.field import Layout


@dataclass(frozen=True, slots=True)
class Parked:
    layout: Layout
    rows: int
    offset: int
    size: int

    def __len__(self) -> int:
        return self.rows


class Spill:
    """One thread may park while others fetch. The file has no name, so not even a killed process leaves it behind."""

    def __init__(self, folder: str | None = None) -> None:
        self._file = tempfile.TemporaryFile(dir=folder, prefix="hopcontrol-")  # noqa: SIM115

    def park(self, batch: Batch) -> Parked:
        buffer = io.BytesIO()
        if batch.layout:
            batch.frame.write_ipc_stream(buffer)
        offset = self._file.tell()
        size = self._file.write(buffer.getbuffer())
        self._file.flush()
        return Parked(batch.layout, len(batch), offset, size)

    def fetch(self, parked: Parked) -> Batch:
        if not parked.layout:
            return Batch.nulls(parked.layout, parked.rows)
        return Batch(parked.layout, pl.read_ipc_stream(os.pread(self._file.fileno(), parked.size, parked.offset)))

    def close(self) -> None:
        self._file.close()
