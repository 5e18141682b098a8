"""Named sets of rows, in the binary form that Hop's execution information gives them."""

import struct
from collections.abc import Mapping

from engine.engines.remote.wire import pack
from engine.formats.cube import layout_bytes, rows_bytes
from engine.values.field import Layout
from engine.values.types import Row

DataSet = tuple[Layout, list[Row]]

_INT = struct.Struct(">i")


def pack_data_sets(sets: Mapping[str, DataSet]) -> str:
    parts = [_INT.pack(len(sets))]
    for key, (layout, rows) in sets.items():
        parts += [_java_utf(key), layout_bytes(layout), _INT.pack(len(rows)), rows_bytes(layout, rows)]
    return pack(b"".join(parts))


def _java_utf(text: str) -> bytes:
    """Java's writeUTF encodes each half of a surrogate pair by itself."""
    halves = "".join(chr(unit) for (unit,) in struct.iter_unpack(">H", text.encode("utf-16-be")))
    content = halves.encode(errors="surrogatepass")
    return struct.pack(">H", len(content)) + content
