"""The exact path: for each pair of types, a function that converts one value that is not null.

These functions raise ValueError, with a reason where there is more to say than "it does not fit".
"""

import ipaddress
import json
import math
import re
import uuid
from collections.abc import Callable
from decimal import Decimal
from functools import partial

from engine.values import settings
from engine.values.big_number import EXACT, from_float
from engine.values.date_mask import date_mask
from engine.values.date_parsing import parse_date
from engine.values.encodings import decode, encode
from engine.values.field import Field
from engine.values.json_text import JACKSON, exact_number
from engine.values.long_numbers import LongNumber
from engine.values.moments import NANOS_PER_MS
from engine.values.number_mask import MisplacedGrouping, java_double_text, number_mask
from engine.values.text import fit_value, trim_value
from engine.values.types import HopType, Value

Converter = Callable[[Value], Value]

TRUE_WORDS = ("Y", "YES", "TRUE", "1")
PLAIN_DECIMAL = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d{1,6})?")
_JSON_TOKEN = re.compile(r'"(?:[^"\\]|\\.)*"|(?P<name>[\w$@#*+-]+)(?=\s*:)|\s+')


@settings.cached
def converter(source: Field, target: HopType) -> Converter:
    if target in (HopType.STRING, HopType.NONE):
        write = _writer(source)
        if source.padded and source.length > 0:
            return lambda value: fit_value(write(value), source.length)
        return write
    if source.type is target:
        return _same
    if source.type in (HopType.STRING, HopType.NONE):
        if target is HopType.BINARY:
            return partial(encode, encoding=source.encoding)
        read = _reader(source, target)
        return lambda text: read(trimmed) if (trimmed := trim_value(text, source.trim)) else None
    return _BETWEEN.get((source.type, target), _impossible)


def checked_integer(value: int | float | Decimal) -> int:
    """Cut towards zero."""
    if value != value or not -(2**63) - 1 < value < 2**63:
        raise ValueError("it is outside the range of an Integer")
    return int(value)


def _same(value: Value) -> Value:
    return value


def _impossible(value: Value) -> Value:
    raise ValueError("there is no conversion between these types")


def _writer(source: Field) -> Converter:
    kind = source.type
    if kind.is_numeric:
        return number_mask(source).format
    if kind.is_temporal:
        return date_mask(source, kind).format
    if kind is HopType.BOOLEAN:
        return (("false", "true") if source.length >= 3 else ("N", "Y")).__getitem__
    if kind in (HopType.BINARY, HopType.SERIALIZABLE):
        empty = "" if settings.current().empty_differs_from_null else None
        return lambda value: decode(value, source.encoding) or empty
    if kind is HopType.JSON:
        return lambda text: JACKSON.text(json.loads(text, parse_float=exact_number), indent="")
    return partial(trim_value, side=source.trim)


def _reader(source: Field, target: HopType) -> Converter:
    if target.is_temporal:
        return partial(parse_date, mask=date_mask(source, target))
    if target.is_numeric:
        lenient = source.lenient_numbers or settings.current().lenient_numbers
        parse = partial(number_mask(source).parse, lenient=lenient)
        if target is HopType.BIG_NUMBER:
            return partial(_read_big_number, parse=parse)
        if target is HopType.NUMBER:
            # Java divides a percentage as a double, which does not always give the nearest one.
            multiplier = number_mask(source).multiplier
            return lambda text: float(EXACT.multiply(parse(text), multiplier)) / multiplier
        return lambda text: checked_integer(parse(text))
    readers: dict[HopType, Converter] = {
        HopType.BOOLEAN: lambda text: text.upper() in TRUE_WORDS,
        HopType.JSON: _read_json,
        HopType.UUID: lambda text: str(uuid.UUID(text)),
        HopType.INTERNET_ADDRESS: _read_address,
    }
    return readers.get(target, _impossible)


def _read_big_number(text: str, parse: Callable[[str], Decimal]) -> Decimal:
    try:
        number = parse(text)
    except MisplacedGrouping:
        raise
    except ValueError:
        if not PLAIN_DECIMAL.fullmatch(text):
            raise
        number = Decimal(text)
    if not number.is_finite():
        raise ValueError("a BigNumber cannot hold it")
    return EXACT.plus(number)


def _read_json(text: str) -> str:
    """Compact, which is how a column holds it. Names need no quotes."""
    import simplejson  # which, unlike json, writes a Decimal as a number

    quoted = _JSON_TOKEN.sub(lambda token: f'"{token[0]}"' if token["name"] else token[0], text)
    try:
        document = json.loads(quoted, parse_float=exact_number)
        compact = simplejson.dumps(document, ensure_ascii=False, separators=(",", ":"), allow_nan=True)
    except RecursionError:
        raise ValueError("it nests too deeply") from None
    # Half a surrogate pair stays the escape that it was.
    return compact.encode(errors="backslashreplace").decode()


def _read_address(value: str | int) -> str:
    if isinstance(value, str) and re.search(r"[^\d.]", value) and ":" not in value:
        import socket

        try:
            value = socket.gethostbyname(value)
        except OSError:
            raise ValueError("no host has this name") from None
    address = ipaddress.ip_address(value.strip("[]") if isinstance(value, str) else value)
    if isinstance(address, ipaddress.IPv4Address) or address.ipv4_mapped:
        return str(getattr(address, "ipv4_mapped", address))
    return ":".join(group.lstrip("0") or "0" for group in address.exploded.split(":"))


def _address_number(address: str) -> int:
    # One from PostgreSQL may have a mask.
    return int(ipaddress.ip_interface(address).ip)


def _nearest_integer(value: float) -> int:
    checked_integer(value)
    if isinstance(value, LongNumber):
        return math.floor(EXACT.add(value.digits, Decimal("0.5")))
    floor = math.floor(value)
    return floor + (value - floor >= 0.5)


def _timestamp_from_number(value: int | float | Decimal) -> int:
    nanos = checked_integer(value)
    if nanos < 0 and nanos % NANOS_PER_MS:
        raise ValueError("a negative count of nanoseconds must be whole milliseconds")
    return nanos


_T = HopType
_BETWEEN: dict[tuple[HopType, HopType], Converter] = {
    (_T.INTEGER, _T.NUMBER): float,
    (_T.INTEGER, _T.BIG_NUMBER): Decimal,
    (_T.INTEGER, _T.DATE): _same,
    (_T.INTEGER, _T.TIMESTAMP): _timestamp_from_number,
    (_T.INTEGER, _T.BOOLEAN): bool,
    (_T.INTEGER, _T.JSON): str,
    (_T.INTEGER, _T.INTERNET_ADDRESS): _read_address,
    (_T.NUMBER, _T.INTEGER): _nearest_integer,
    (_T.NUMBER, _T.BIG_NUMBER): from_float,
    (_T.NUMBER, _T.DATE): checked_integer,
    (_T.NUMBER, _T.TIMESTAMP): _timestamp_from_number,
    (_T.NUMBER, _T.BOOLEAN): lambda value: abs(value) >= 1,
    (_T.NUMBER, _T.JSON): java_double_text,
    (_T.NUMBER, _T.INTERNET_ADDRESS): lambda value: _read_address(checked_integer(value)),
    (_T.BIG_NUMBER, _T.INTEGER): checked_integer,
    (_T.BIG_NUMBER, _T.NUMBER): float,
    (_T.BIG_NUMBER, _T.DATE): checked_integer,
    (_T.BIG_NUMBER, _T.TIMESTAMP): _timestamp_from_number,
    (_T.BIG_NUMBER, _T.BOOLEAN): bool,
    (_T.BIG_NUMBER, _T.JSON): str,
    (_T.BIG_NUMBER, _T.INTERNET_ADDRESS): lambda value: _read_address(int(value)),
    (_T.DATE, _T.INTEGER): _same,
    (_T.DATE, _T.NUMBER): float,
    (_T.DATE, _T.BIG_NUMBER): Decimal,
    (_T.DATE, _T.TIMESTAMP): lambda value: value * NANOS_PER_MS,
    (_T.TIMESTAMP, _T.INTEGER): lambda value: value // NANOS_PER_MS,
    (_T.TIMESTAMP, _T.NUMBER): lambda value: float(value // NANOS_PER_MS),
    (_T.TIMESTAMP, _T.BIG_NUMBER): Decimal,
    (_T.TIMESTAMP, _T.DATE): lambda value: value // NANOS_PER_MS,
    (_T.BOOLEAN, _T.INTEGER): int,
    (_T.BOOLEAN, _T.NUMBER): float,
    (_T.BOOLEAN, _T.BIG_NUMBER): Decimal,
    (_T.BOOLEAN, _T.JSON): json.dumps,
    (_T.INTERNET_ADDRESS, _T.INTEGER): lambda address: checked_integer(_address_number(address)),
    (_T.INTERNET_ADDRESS, _T.NUMBER): lambda address: float(_address_number(address)),
    (_T.INTERNET_ADDRESS, _T.BIG_NUMBER): lambda address: Decimal(_address_number(address)),
    (_T.INTERNET_ADDRESS, _T.BINARY): lambda address: ipaddress.ip_address(address).packed,
    (_T.JSON, _T.BINARY): str.encode,
    (_T.UUID, _T.BINARY): str.encode,
}
