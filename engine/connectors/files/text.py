"""Text in files, in the encodings that Hop's options name."""

import codecs
from collections.abc import Iterator
from typing import IO, cast

from engine.errors import HopError
from engine.locations import Location
from engine.values.encodings import codec, encode
from engine.values.sizes import BATCH_ROWS

CHUNK_BYTES = 4 << 20
_SAMPLE_BYTES = 65_536
# A little under a batch, which would otherwise often be cut in two.
_LINES_IN_A_CHUNK = BATCH_ROWS * 9 // 10
_MANY_FIELDS, _CELLS_IN_A_WIDE_CHUNK = 20, 360_000

# As in Hop's text readers, a byte order mark outranks the declared encoding.
_MARKS = (
    (codecs.BOM_UTF8, "utf-8"),
    (codecs.BOM_UTF32_LE, "utf-32-le"),
    (codecs.BOM_UTF32_BE, "utf-32-be"),
    (codecs.BOM_UTF16_LE, "utf-16-le"),
    (codecs.BOM_UTF16_BE, "utf-16-be"),
)
# Where no byte order is named Java takes big endian, and Python the machine's.
_BIG_ENDIAN = {"utf-16": "utf-16-be", "utf-32": "utf-32-be"}

# What does not fit an encoding becomes the byte 0xFF, which is never valid in UTF-8.
_KEEP_INVALID = "hopcontrol-keep-invalid"
codecs.register_error(_KEEP_INVALID, lambda error: ("\udcff", cast(UnicodeDecodeError, error).end))


def marked_codec(start: bytes, encoding: str) -> tuple[bytes, str]:
    """For a file that starts so: its byte order mark, if any, and its codec."""
    declared = codec(encoding)
    return next((each for each in _MARKS if start.startswith(each[0])), (b"", _BIG_ENDIAN.get(declared, declared)))


def utf8_chunks(stream: IO[bytes], encoding: str, fields: int = 1) -> Iterator[bytes]:
    """A stream as UTF-8. Bytes that do not fit the encoding stay invalid, to be reported where they matter.

    Once its lines are split into `fields`, a chunk makes about one batch.
    """
    chunk = stream.read(min(_SAMPLE_BYTES, CHUNK_BYTES))
    lines = min(_LINES_IN_A_CHUNK, _CELLS_IN_A_WIDE_CHUNK // fields) if fields > _MANY_FIELDS else _LINES_IN_A_CHUNK
    size = min(CHUNK_BYTES, len(chunk) * lines // (chunk.count(b"\n") + 1) + 1)
    chunk += stream.read(max(size - len(chunk), 0))
    mark, name = marked_codec(chunk, encoding)
    chunk = chunk.removeprefix(mark)
    decoder = codecs.getincrementaldecoder(name)(_KEEP_INVALID)
    while chunk:
        yield chunk if name == "utf-8" else decoder.decode(chunk).encode(errors="surrogateescape")
        chunk = stream.read(size)
    yield decoder.decode(b"", final=True).encode(errors="surrogateescape")


def read_text(file: Location, encoding: str) -> str:
    content = file.read_bytes()
    mark, name = marked_codec(content, encoding)
    try:
        return content.removeprefix(mark).decode(name)
    except UnicodeDecodeError as error:
        raise HopError(f"{file} is not in the encoding {name}: {error.reason} at byte {error.start}") from None


class Encoding:
    """The bytes of a text file. A character that the encoding lacks raises EncodingError."""

    def __init__(self, java_name: str) -> None:
        name = codec(java_name)
        little_endian = "little" in java_name.lower() or "le-bom" in java_name.lower()
        self.codec = f"{name}-le" if little_endian else _BIG_ENDIAN.get(name, name)
        # Messages show the name as the user knows it.
        self._name = java_name if self.codec == name else self.codec
        # What a new file starts with.
        self.mark = self.encode("\ufeff") if name == "utf-16" or java_name.lower().endswith("bom") else b""

    def encode(self, text: str) -> bytes:
        return encode(text, self._name)

    def from_utf8(self, content: bytes) -> bytes:
        return content if self.codec == "utf-8" else self.encode(content.decode())
