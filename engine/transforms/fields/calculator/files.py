"""The functions of a file that A names, and the XML checks."""

import codecs
import hashlib
import io
import zlib
from collections.abc import Callable, Iterator
from typing import IO
from xml.parsers import expat

import polars as pl

from engine.errors import RowError, describe
from engine.transforms.fields.calculator.call import Call, Function, giving
from engine.values.rowwise import map_distinct
from engine.values.types import HopType, Value

_BLOCK_BYTES = 1 << 20
_SNIFFED_BYTES = 4096
_BYTE_ORDER_MARKS = {codecs.BOM_UTF16_LE: "UTF-16LE", codecs.BOM_UTF16_BE: "UTF-16BE"}


def _of_file(read: Callable[[IO[bytes]], Value], kind: HopType, *, without_file: Value = None) -> Function:
    def compute(call: Call) -> pl.Series:
        calculator = call.calculator

        def of_name(name: str | None) -> Value:
            if name is None:
                return without_file
            calculator.raise_if_stopped()
            location = calculator.context.project.locate(name)
            if not name or not location.exists():
                if calculator.options.fail_if_no_file:
                    raise RowError(f"The file '{name}' does not exist")
                return without_file
            if location.is_folder():
                return without_file
            try:
                with location.open("rb") as file:
                    return read(file)
            except OSError as error:
                raise RowError(describe(error)) from None

        return map_distinct(of_name, call.a.java_text(), HopType.STRING, kind)

    return giving(kind, compute)


def _blocks(file: IO[bytes]) -> Iterator[bytes]:
    return iter(lambda: file.read(_BLOCK_BYTES), b"")


def _checksum(update: Callable[..., int]) -> Function:
    def read(file: IO[bytes]) -> int:
        total = update(b"")
        for block in _blocks(file):
            total = update(block, total)
        return total

    return _of_file(read, HopType.INTEGER, without_file=0)


def _digest(algorithm: str) -> Function:
    def read(file: IO[bytes]) -> str:
        digest = hashlib.new(algorithm, usedforsecurity=False)
        for block in _blocks(file):
            digest.update(block)
        return digest.hexdigest()

    return _of_file(read, HopType.STRING)


def _encoding(file: IO[bytes]) -> str:
    """Hop's guess: what has no byte order mark and is not ASCII is said to be in Java's default encoding."""
    start = file.read(_SNIFFED_BYTES)
    return _BYTE_ORDER_MARKS.get(start[:2], "US-ASCII" if start.isascii() else "UTF-8")


def _is_well_formed(file: IO[bytes]) -> bool:
    try:
        expat.ParserCreate().ParseFile(file)
    except (expat.ExpatError, ValueError, LookupError):
        return False
    return True


def _is_well_formed_text(call: Call) -> pl.Series:
    content = call.a.to(HopType.BINARY)
    return map_distinct(lambda xml: _is_well_formed(io.BytesIO(xml or b"")), content, HopType.BINARY, HopType.BOOLEAN)


FUNCTIONS = {
    "CRC32": _checksum(zlib.crc32),
    "ADLER32": _checksum(zlib.adler32),
    **{name: _digest(name.lower()) for name in ("MD5", "SHA1", "SHA256", "SHA384", "SHA512")},
    "LOAD_FILE_CONTENT_BINARY": _of_file(lambda file: file.read(), HopType.BINARY),
    "GET_FILE_ENCODING": _of_file(_encoding, HopType.STRING),
    "CHECK_XML_FILE_WELL_FORMED": _of_file(_is_well_formed, HopType.BOOLEAN, without_file=False),
    "CHECK_XML_WELL_FORMED": giving(HopType.BOOLEAN, _is_well_formed_text),
}
