"""Hop's binary form of rows: the description of the fields, then value after value."""

import ipaddress
import struct
from collections.abc import Callable, Iterator
from decimal import Decimal
from typing import IO

from engine.errors import HopError
from engine.values import settings
from engine.values.encodings import codec
from engine.values.field import Field, Layout, Trim
from engine.values.types import HopType, Row, Value

_NORMAL_STORAGE, _LAZY_STORAGE = 0, 1
_TRIMS = list(Trim)
_NULL, _NOT_NULL = b"\1", b"\0"
_FIXED_WIDTH = {
    HopType.NUMBER: struct.Struct(">d"),
    HopType.INTEGER: struct.Struct(">q"),
    HopType.DATE: struct.Struct(">q"),
    HopType.BOOLEAN: struct.Struct(">?"),
}
_INT, _TIMESTAMP = struct.Struct(">i"), struct.Struct(">qi")
# The other types are bytes behind their number: how each is turned into them, and back.
_SIZED: dict[HopType, tuple[Callable[[Value], bytes], Callable[[bytes], Value]]] = {
    HopType.STRING: (str.encode, bytes.decode),
    HopType.JSON: (str.encode, bytes.decode),
    HopType.BIG_NUMBER: (lambda number: str(number).encode(), lambda content: Decimal(content.decode())),
    HopType.BINARY: (bytes, bytes),
    HopType.INTERNET_ADDRESS: (lambda text: ipaddress.ip_address(text).packed, lambda b: str(ipaddress.ip_address(b))),
}


def layout_bytes(layout: Layout) -> bytes:
    return _INT.pack(len(layout)) + b"".join(map(_field_bytes, layout))


def rows_bytes(layout: Layout, rows: list[Row]) -> bytes:
    if not layout:
        return _NULL * len(rows)
    writers = [_writer(field) for field in layout]
    return b"".join(
        _NULL if value is None else _NOT_NULL + write(value)
        for row in rows
        for write, value in zip(writers, row, strict=True)
    )


class CubeReader:
    """Raises EOFError where the stream ends within a field or a row."""

    def __init__(self, stream: IO[bytes]) -> None:
        self._stream = stream
        self.layout = Layout(self._field() for _ in range(self._int()))

    def rows(self) -> Iterator[Row]:
        """A field that Hop had read lazily gives its text."""
        readers = [self._reader(field) for field in self.layout]
        while mark := self._stream.read(1):
            yield tuple(
                None if (self._take(1) if position else mark) == _NULL else read()
                for position, read in enumerate(readers)
            )

    def _reader(self, field: Field) -> Callable[[], Value]:
        if field.read_as:
            encoding = codec(field.encoding)
            return lambda: self._take(self._int()).decode(encoding) or None
        if fixed := _FIXED_WIDTH.get(field.type):
            return lambda: fixed.unpack(self._take(fixed.size))[0]
        if field.type is HopType.TIMESTAMP:
            return self._timestamp
        _, from_bytes = _sized_form(field)
        return lambda: from_bytes(self._take(self._int()))

    def _timestamp(self) -> int:
        milliseconds, nanoseconds = _TIMESTAMP.unpack(self._take(_TIMESTAMP.size))
        return int(milliseconds // 1000 * 10**9 + nanoseconds)

    def _field(self) -> Field:
        kind, storage = HopType(str(self._int())), self._int()
        if storage not in (_NORMAL_STORAGE, _LAZY_STORAGE):
            raise HopError("A field of the file is in Hop's indexed storage, which cannot be read")
        as_read = self._field() if storage == _LAZY_STORAGE and self._flag() else None
        name, length, precision = self._text() or "", self._int(), self._int()
        origin, comments, mask, decimal, group, currency = (self._text() for _ in range(6))
        trim, case_insensitive = Trim(str(self._int())), self._flag()
        _collator_locale, _collator_off, _strength, _descending = self._text(), self._flag(), self._int(), self._flag()
        padded, lenient_dates, locale, zone = self._flag(), self._flag(), self._text(), self._text()
        return Field(
            name,
            kind,
            length,
            precision,
            mask=mask,
            decimal=decimal or "",
            group=group or "",
            currency=currency or "",
            lenient_numbers=self._flag(),
            lenient_dates=lenient_dates,
            date_locale=locale or "",
            date_zone=zone or "",
            trim=trim,
            padded=padded,
            case_insensitive=case_insensitive,
            comments=comments or "",
            origin=origin,
            read_as=as_read and as_read.but(type=kind),
        )

    def _take(self, size: int) -> bytes:
        if size < 0 or len(content := self._stream.read(size)) < size:
            raise EOFError
        return content

    def _int(self) -> int:
        return int(_INT.unpack(self._take(4))[0])

    def _flag(self) -> bool:
        return self._take(1) != b"\0"

    def _text(self) -> str | None:
        size = self._int()
        return None if size < 0 else self._take(size).decode()


def _sized(content: bytes) -> bytes:
    return _INT.pack(len(content)) + content


def _texts(*texts: str | None) -> bytes:
    return b"".join(_INT.pack(-1) if text is None else _sized(text.encode()) for text in texts)


def _sized_form(field: Field) -> tuple[Callable[[Value], bytes], Callable[[bytes], Value]]:
    if field.type not in _SIZED:
        raise HopError(f"Field '{field.name}' is of type {field.type.value}, which a cube file cannot hold")
    return _SIZED[field.type]


def _writer(field: Field) -> Callable[[Value], bytes]:
    if fixed := _FIXED_WIDTH.get(field.type):
        return fixed.pack
    if field.type is HopType.TIMESTAMP:
        return lambda nanoseconds: _TIMESTAMP.pack(nanoseconds // 10**6, nanoseconds % 10**9)
    to_bytes, _ = _sized_form(field)
    return lambda value: _sized(to_bytes(value))


def _field_bytes(field: Field) -> bytes:
    usual = settings.current()
    symbols = (field.decimal or None, field.group or None, field.currency or None)
    return b"".join(
        [
            struct.pack(">ii", field.type.id, _NORMAL_STORAGE),
            _texts(field.name),
            struct.pack(">ii", field.length, field.precision),
            _texts(field.origin, field.comments or None, field.mask, *symbols),
            struct.pack(">i?", _TRIMS.index(field.trim), field.case_insensitive),
            # A collator that is off, and an ascending order.
            _texts("en") + struct.pack(">?i?", True, 0, False),
            struct.pack(">??", field.padded, field.lenient_dates),
            _texts(field.date_locale or usual.locale, field.date_zone or usual.zone),
            struct.pack(">?", field.lenient_numbers),
        ]
    )
