"""Result rows as a checkpoint stores them: with all that Hop knows of their fields, and no value converted."""

import hashlib
import io
import json
from base64 import b64decode, b64encode
from dataclasses import asdict
from typing import Any

import polars as pl

from engine.values.batch import Batch
from engine.values.field import Field, Layout, Trim
from engine.values.types import HopType


def encoded(batch: Batch) -> dict[str, Any]:
    frame = io.BytesIO()
    if batch.layout:
        # The oldest level writes only these rows' texts, not those of the batch that they were cut from.
        batch.frame.write_ipc_stream(frame, compression="zstd", compat_level=pl.CompatLevel.oldest())
    fields = [_members_of(field) for field in batch.layout]
    return {"fields": fields, "rows": len(batch), "frame": b64encode(frame.getvalue()).decode()}


def batch_from(stored: dict[str, Any]) -> Batch:
    layout = Layout(map(_field_from, stored["fields"]))
    if not layout:
        return Batch.nulls(layout, stored["rows"])
    return Batch(layout, pl.read_ipc_stream(b64decode(stored["frame"])))


def digest_of(facts: object) -> str:
    return hashlib.blake2b(json.dumps(facts).encode(), digest_size=12).hexdigest()


def digest_of_values(batch: Batch) -> str:
    """The same for equal rows, wherever the batches that they came in had ended."""
    digest = hashlib.blake2b(digest_size=12)
    for row in batch.frame.iter_rows():
        digest.update(ascii(row).encode())
    return digest.hexdigest()


def _members_of(field: Field) -> dict[str, Any]:
    members = asdict(field.but(sources=frozenset(), read_as=None))
    del members["sources"]
    read_as = field.read_as and _members_of(field.read_as)
    return members | {"type": field.type.value, "trim": field.trim.value, "read_as": read_as}


def _field_from(members: dict[str, Any]) -> Field:
    read_as = members["read_as"] and _field_from(members["read_as"])
    return Field(**members).but(type=HopType(members["type"]), trim=Trim(members["trim"]), read_as=read_as)
