"""The parts of an answer in SQL Server's protocol, as [MS-TDS] lays them out."""

import struct
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

MORE, FAILED, COUNTED, CANCELLED = 0x01, 0x02, 0x10, 0x20
SELECT, INSERT, EXECUTE = 0xC1, 0xC3, 0xE0
DONE, DONE_CALL, DONE_IN_CALL = 0xFD, 0xFE, 0xFF
COLLATION = bytes.fromhex("0904d00034")
DESCRIPTION = ["name nvarchar(128)", "system_type_name nvarchar(256)", "precision tinyint", "scale tinyint"]
INTEGER_SIZES = {"tinyint": 1, "smallint": 2, "int": 4, "bigint": 8}


def text(value, size="B"):
    encoded = value.encode("utf-16-le")
    return struct.pack(f"<{size}", len(encoded) // 2) + encoded


def token(kind, content):
    return struct.pack("<BH", kind, len(content)) + content


def done(status=0, command=0, count=0, kind=DONE):
    return struct.pack("<BHHQ", kind, status, command, count)


def call_ended(more):
    """The status that a procedure returns, and its end, which has no count."""
    return struct.pack("<Bi", 0x79, 0) + done(more, EXECUTE, kind=DONE_CALL)


def logged_in():
    collation = token(0xE3, b"\x07\x05" + COLLATION + b"\x00")
    packet_size = token(0xE3, b"\x04" + text("4096") + text("4096"))
    version = token(0xAD, bytes.fromhex("01 74000004") + text("Microsoft SQL Server") + bytes([16, 0, 0, 0]))
    return collation + version + packet_size + done()


@dataclass
class Count:
    """A statement that changed rows."""

    rows: int

    def tokens(self, more, kind=DONE):
        return done(more | COUNTED, INSERT, self.rows, kind)


@dataclass
class Error:
    message: str
    number: int = 50000

    def tokens(self, more, kind=DONE):
        details = struct.pack("<IBB", self.number, 1, 16) + text(self.message, "H") + text("") * 2 + bytes(4)
        return token(0xAA, details) + done(more | FAILED, kind=kind)


@dataclass
class Rows:
    """Each column is a name and a type, such as `price decimal(18,4)`. An error may take the place of their end."""

    columns: list[str]
    rows: list
    error: Error | None = None

    def tokens(self, more, kind=DONE):
        names, _, types = zip(*(column.partition(" ") for column in self.columns), strict=True)
        infos, encoders = zip(*map(_wire_type, types), strict=True)
        parts = [struct.pack("<BH", 0x81, len(names))]
        parts += [struct.pack("<IH", 0, 1) + info + text(name) for name, info in zip(names, infos, strict=True)]
        for row in self.rows:
            parts += [b"\xd1", *(encode(value) for encode, value in zip(encoders, row, strict=True))]
        parts.append(
            self.error.tokens(more, kind) if self.error else done(more | COUNTED, SELECT, len(self.rows), kind)
        )
        return b"".join(parts)

    def description(self):
        """What sys.dm_exec_describe_first_result_set says of them."""
        parts = [column.partition(" ") for column in self.columns]
        return Rows(DESCRIPTION, [(name or None, declared, *_digits(declared)) for name, _, declared in parts])


def _digits(declared):
    kind, _, size = declared.rstrip(")").partition("(")
    if kind == "decimal":
        return tuple(map(int, size.split(",")))
    if kind in ("datetime2", "datetimeoffset", "time"):
        return 0, int(size)
    return (19, 4) if kind == "money" else (0, 0)


def _wire_type(declared):
    """The type's info, and the function that encodes a value of it."""
    kind, (digits, scale) = declared.partition("(")[0], _digits(declared)
    if kind == "nvarchar":
        return b"\xe7\xff\xff" + COLLATION, lambda value: _long(None if value is None else value.encode("utf-16-le"))
    if kind == "varchar":
        return b"\xa7\xff\xff" + COLLATION, lambda value: _long(None if value is None else value.encode("cp1252"))
    if kind == "varbinary":
        return b"\xa5\xff\xff", _long
    size = INTEGER_SIZES.get(kind, 0)
    info, encode = {
        **dict.fromkeys(INTEGER_SIZES, ([0x26, size], lambda value: value.to_bytes(size, "little", signed=size > 1))),
        "bit": ([0x68, 1], lambda value: bytes([value])),
        "float": ([0x6D, 8], struct.Struct("<d").pack),
        "real": ([0x6D, 4], struct.Struct("<f").pack),
        "decimal": ([0x6A, 17, digits, scale], lambda value: _decimal(value, scale)),
        "money": ([0x6E, 8], lambda value: struct.pack("<iI", *divmod(int(value * 10_000), 2**32))),
        "uniqueidentifier": ([0x24, 16], lambda value: value.bytes_le),
        "date": ([0x28], _day),
        "time": ([0x29, scale], lambda value: _time(value, scale)),
        "datetime": ([0x6F, 8], _datetime),
        "datetime2": ([0x2A, scale], lambda value: _time(value, scale) + _day(value)),
        "datetimeoffset": ([0x2B, scale], lambda value: _with_offset(value, scale)),
    }[kind]
    return bytes(info), lambda value: b"\x00" if value is None else _short(encode(value))


def _short(content):
    return bytes([len(content)]) + content


def _long(content):
    if content is None:
        return b"\xff" * 8
    return struct.pack("<Q", len(content)) + (struct.pack("<I", len(content)) + content if content else b"") + bytes(4)


def _decimal(value, scale):
    return bytes([value >= 0]) + int(f"{value.copy_abs():.{scale}f}".replace(".", "")).to_bytes(16, "little")


def _day(value):
    return (value.toordinal() - 1).to_bytes(3, "little")


def _time(value, scale):
    micros = ((value.hour * 60 + value.minute) * 60 + value.second) * 10**6 + value.microsecond
    return (micros * 10**scale // 10**6).to_bytes(3 + (scale > 2) + (scale > 4), "little")


def _datetime(value):
    since = value - datetime(1900, 1, 1)
    return struct.pack("<iI", since.days, round((since.seconds + since.microseconds / 1e6) * 300))


def _with_offset(value, scale):
    utc = value.astimezone(UTC)
    return _time(utc, scale) + _day(utc) + struct.pack("<h", value.utcoffset() // timedelta(minutes=1))
