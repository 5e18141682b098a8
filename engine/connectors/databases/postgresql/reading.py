"""PostgreSQL's types as Hop's, and the text in which the server sends values."""

import re
from collections.abc import Callable, Sequence
from datetime import datetime
from decimal import Decimal
from functools import partial

import polars as pl
from psycopg.postgres import types

from engine.connectors.databases.columns import Column, decimal_field, integer_field, native_column
from engine.connectors.databases.dialect import Dialect
from engine.errors import BadRows
from engine.values import big_number
from engine.values.batch import Batch
from engine.values.field import Field
from engine.values.long_numbers import number_from
from engine.values.moments import NANOS_PER_MS, from_datetime, from_wall
from engine.values.rowwise import map_distinct, patch, undecided
from engine.values.types import HopType

# The milliseconds that stand for PostgreSQL's infinite dates in Java.
INFINITIES = {"infinity": 9_223_372_036_825_200_000, "-infinity": -9_223_372_036_832_400_000}

_LENGTH_HEADER = 4
_INTEGER_SIZES = {"int2": 2, "int4": 4, "int8": 8, "oid": 8}
_TYPES = {
    "float8": HopType.NUMBER,
    "json": HopType.JSON,
    "jsonb": HopType.JSON,
    "uuid": HopType.UUID,
}
_ESCAPES = {"\\\\": "\\", "\\b": "\b", "\\f": "\f", "\\n": "\n", "\\r": "\r", "\\t": "\t", "\\v": "\v"}
_DAY, _WALL_TIME = "%Y-%m-%d", "%Y-%m-%d %H:%M:%S"
_PATTERNS_BY_LENGTH: dict[object, str] = {len("2000-01-01"): _DAY, len("2000-01-01 00:00:00"): _WALL_TIME}


def column_for(name: str, oid: int, modifier: int, dialect: Dialect, money_scale: Callable[[], int]) -> Column:
    known = types.get(oid)
    kind = known.name if known and known.oid == oid else ""
    size = modifier - _LENGTH_HEADER
    if kind in _INTEGER_SIZES:
        return Column(integer_field(name, _INTEGER_SIZES[kind]), int)
    if kind == "numeric" and size < 0:
        return native_column(Field(name, HopType.BIG_NUMBER))
    if kind == "numeric":
        scale = ((size & 0x7FF) ^ 0x400) - 0x400
        return native_column(decimal_field(name, (size >> 16) - min(scale, 0), max(scale, 0)))
    if kind == "float4":
        return native_column(Field(name, HopType.NUMBER, 8, 8))
    if kind == "money":
        return Column(Field(name, HopType.NUMBER, is_long=True), partial(_read_money, money_scale()))
    if kind == "inet":
        # As it is written, which may be with a mask.
        return Column(Field(name, HopType.INTERNET_ADDRESS), str)
    if kind == "bool" or (kind == "bit" and modifier == 1):
        return Column(Field(name, HopType.BOOLEAN), ("t", "1").__contains__)
    if kind == "bytea":
        return Column(Field(name, HopType.BINARY), _read_bytes)
    if kind in ("date", "time", "timetz"):
        return Column(Field(name, HopType.DATE), partial(_read_moment, HopType.DATE))
    if kind in ("timestamp", "timestamptz"):
        hop_type = dialect.timestamp_type
        length = -1 if hop_type is HopType.DATE else modifier if modifier >= 0 else 6
        return Column(Field(name, hop_type, length), partial(_read_moment, hop_type))
    length = size if kind in ("varchar", "bpchar") and size > 0 else -1
    return native_column(Field(name, _TYPES.get(kind, HopType.STRING), length))


def batch_from_text(columns: Sequence[Column], frame: pl.DataFrame) -> Batch:
    try:
        return Batch.of((column.field, _typed(text, column)) for column, text in zip(columns, frame, strict=True))
    except BadRows as bad:
        raise bad.errors[min(bad.errors)] from None


def parse_copy_text(data: bytearray, width: int) -> pl.DataFrame:
    """Lines of COPY's text format, after an empty first line that keeps Polars from guessing at their start."""
    frame = pl.read_csv(
        bytes(data),
        has_header=False,
        skip_lines=1,
        schema={str(position): pl.String for position in range(width)},
        separator="\t",
        quote_char=None,
        null_values="\\N",
        empty_string_is_null=False,
        raise_if_empty=False,
    )
    has_escapes = data.count(b"\\") > sum(frame.null_count().row(0))
    return frame.select(pl.all().str.replace_many(_ESCAPES)) if has_escapes else frame


def _read_moment(kind: HopType, text: str) -> int:
    if text in INFINITIES:
        return INFINITIES[text] * (NANOS_PER_MS if kind is HopType.TIMESTAMP else 1)
    if text[2] == ":":
        text = f"1970-01-02 00{text[2:]}" if text.startswith("24") else f"1970-01-01 {text}"
    return from_datetime(datetime.fromisoformat(text), kind)


def _read_bytes(text: str) -> bytes:
    """In either form of the server's `bytea_output`."""
    return (
        bytes.fromhex(text[2:]) if text.startswith("\\x") else text.encode().decode("unicode_escape").encode("latin-1")
    )


def _read_money(scale: int, text: str) -> float:
    """Every locale writes all of its decimals, and a minus sign or brackets."""
    sign = "-" if "-" in text or "(" in text else ""
    return number_from(Decimal(f"{sign}{re.sub('[^0-9]', '', text)}E-{scale}"))


def _typed(text: pl.Series, column: Column) -> pl.Series:
    kind = column.field.type
    if column.field.keeps_digits:
        # Only a numeric tells its scale. Money has signs around its digits.
        return text if column.field.precision >= 0 else column.read_all(text.to_list())
    if kind in (HopType.STRING, HopType.UUID, HopType.INTERNET_ADDRESS):
        return text
    result = _most_values(text, kind)
    if result.null_count() == text.null_count():
        return result
    rest = result.is_null() & text.is_not_null()
    return patch(result, rest.arg_true(), lambda: map_distinct(column.read, text.filter(rest), HopType.STRING, kind))


def _most_values(text: pl.Series, kind: HopType) -> pl.Series:
    """Null for what only the column's own reader can do."""
    if kind in (HopType.INTEGER, HopType.NUMBER):
        return text.cast(kind.dtype, strict=False)
    if kind is HopType.BOOLEAN:
        return (text == "t") | (text == "1")
    if kind is HopType.BIG_NUMBER:
        return big_number.canonical(text)
    if kind.is_temporal and text.null_count() < len(text):
        return from_wall(_most_datetimes(text), kind)
    return undecided(len(text), kind)


def _most_datetimes(text: pl.Series) -> pl.Series:
    # Polars reads a pattern of fixed width several times as fast.
    pattern = _PATTERNS_BY_LENGTH.get(text.str.len_bytes().max())
    if not pattern:
        sample = text.drop_nulls()[0]
        has_offset = not set("+-").isdisjoint(sample[10:])
        pattern = _DAY if " " not in sample else f"{_WALL_TIME}%.f" + "%#z" * has_offset
    return text.str.to_datetime(pattern, time_unit="us", strict=False, cache=False)
