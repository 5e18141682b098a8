"""Hop's values as the text that PostgreSQL takes: one by one, as arrays, and as COPY data."""

import io
from collections.abc import Iterable, Iterator, Sequence

import polars as pl

from engine.connectors.databases.connection import is_day, zone_of
from engine.connectors.databases.dialect import Dialect
from engine.connectors.databases.postgresql.reading import INFINITIES
from engine.connectors.databases.session import Session
from engine.connectors.databases.written_values import as_written
from engine.values.batch import Batch
from engine.values.field import Field
from engine.values.long_numbers import doubles
from engine.values.moments import NANOS_PER_MS, milliseconds, to_datetime, to_wall, wide, zone
from engine.values.rowwise import map_distinct
from engine.values.types import HopType

_INFINITY_NAMES = {moment: name for name, moment in INFINITIES.items()}
# The years 2 to 9998, in milliseconds.
_ORDINARY_MOMENTS = (-62_104_000_000_000, 253_370_000_000_000)
_HALF_MICROSECOND = 500
_TYPES_WITHOUT_OFFSET = ("date", "timestamp without time zone")
# The server takes in one piece while we write the next. It waits for the first, so that is small.
_FIRST_PIECE_ROWS, _MOST_PIECE_ROWS = 2048, 16_384
_HOLDING_DIGITS = ("numeric", "text", "character varying", "bpchar")
_SENT_AS = {
    HopType.INTEGER: "int8",
    HopType.NUMBER: "float8",
    HopType.BIG_NUMBER: "numeric",
    HopType.BINARY: "bytea",
    HopType.SERIALIZABLE: "bytea",
}


def sent_as(field: Field, dialect: Dialect, column_type: str = "") -> str:
    """The type that JDBC gives a parameter. Blank leaves it to the server, which goes by where the value is used."""
    if field.keeps_digits and column_type in _HOLDING_DIGITS:
        return "numeric"
    if field.type is HopType.BOOLEAN and dialect.has_booleans:
        return "bool"
    if field.type in (HopType.STRING, HopType.BOOLEAN):
        return "" if dialect.options.get("stringtype", "").lower() == "unspecified" else "varchar"
    return _SENT_AS.get(field.type, "")


def moment_text(field: Field, moment: int) -> str:
    is_timestamp = field.type is HopType.TIMESTAMP
    instant = moment // NANOS_PER_MS if is_timestamp else moment
    if instant in _INFINITY_NAMES:
        return _INFINITY_NAMES[instant]
    wall = to_datetime(moment + _HALF_MICROSECOND * is_timestamp, field.type, zone_of(field))
    if is_day(field):
        return wall.date().isoformat()
    text = wall.isoformat(" ")
    return (text.rstrip("0") if wall.microsecond else text) + _offset_text(zone(zone_of(field)).offset(instant))


def written(column: pl.Series, field: Field, dialect: Dialect, column_type: str) -> pl.Series:
    """Numbers and booleans as they are, and the rest as text."""
    if field.type.is_temporal:
        return _moment_texts(column, field, column_type)
    if field.type.dtype == pl.Binary:
        return "\\x" + column.bin.encode("hex")
    if field.keeps_digits and column_type in _HOLDING_DIGITS:
        # As the server spells a whole double.
        return as_written(column, field, dialect).cast(pl.String).str.strip_suffix(".0")
    return as_written(doubles(column) if field.keeps_digits else column, field, dialect)


def array_text(column: pl.Series) -> str:
    """Of a column from `written`."""
    if column.dtype == pl.String:
        column = '"' + column.str.replace_many({"\\": "\\\\", '"': '\\"'}) + '"'
    return "{" + column.cast(pl.String).fill_null("NULL").str.join(",").item() + "}"


def pieces_of(rows: Batch) -> Iterator[Batch]:
    start, size = 0, _FIRST_PIECE_ROWS
    while start < len(rows):
        yield rows.slice(start, size)
        start, size = start + size, min(2 * size, _MOST_PIECE_ROWS)


def copy_in(session: Session, table: str, columns: Sequence[str], pieces: Iterable[pl.DataFrame]) -> None:
    """Sends numbers, booleans and text as CSV in which only null is empty and without quotes."""
    sql = f"COPY {table} ({', '.join(columns)}) FROM STDIN WITH (FORMAT csv)"
    with session.running(sql) as connection, connection.cursor() as cursor, cursor.copy(sql) as copy:
        for piece in pieces:
            buffer = io.BytesIO()
            # Alone on its line and without quotes, the text `\.` would end the data.
            piece.write_csv(buffer, include_header=False, quote_style="necessary" if piece.width > 1 else "non_numeric")
            copy.write(buffer.getbuffer())


def _moment_texts(column: pl.Series, field: Field, column_type: str) -> pl.Series:
    instants = milliseconds(column, field.type)
    if not instants.is_between(*_ORDINARY_MOMENTS).all():
        return map_distinct(
            lambda moment: None if moment is None else moment_text(field, moment), column, field.type, HopType.STRING
        )
    if field.type is HopType.TIMESTAMP:
        column = column + wide(_HALF_MICROSECOND)
    walls = to_wall(column, field.type, zone_of(field))
    if is_day(field):
        return walls.dt.date().cast(pl.String)
    if column_type in _TYPES_WITHOUT_OFFSET:
        return walls.cast(pl.String)
    offsets = zone(zone_of(field)).offsets(instants)
    spelled = offsets.replace_strict({offset: _offset_text(offset) for offset in offsets.unique()})
    return walls.cast(pl.String).str.strip_chars_end("0").str.strip_suffix(".") + spelled


def _offset_text(offset: int) -> str:
    minutes, seconds = divmod(abs(offset) // 1000, 60)
    text = f"{'-' if offset < 0 else '+'}{minutes // 60:02}:{minutes % 60:02}:{seconds:02}"
    return text.removesuffix(":00").removesuffix(":00")
