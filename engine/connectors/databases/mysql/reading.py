"""MySQL's types as Hop's."""

from datetime import date, datetime, timedelta
from decimal import Decimal
from functools import partial
from typing import TYPE_CHECKING, Any

from engine.connectors.databases.columns import Column, decimal_field, floating_field, integer_field, native_column
from engine.values.field import Field
from engine.values.moments import from_datetime
from engine.values.number_mask import default_mask
from engine.values.types import HopType

if TYPE_CHECKING:
    from engine.connectors.databases.mysql.dialect import MySQL

_BINARY_CHARSET = 63
_UNSIGNED_FLAG = 32
_INTEGER_SIZES = {"TINY": 1, "SHORT": 2, "INT24": 4, "LONG": 4, "LONGLONG": 8, "YEAR": 2}
_NO_SCALE = 31
_LONG_BITS = 64
_ZERO_DATE = "0000-00-00"
_TYPES = {"JSON": HopType.STRING, "NULL": HopType.STRING}
_OTHER_TYPES = ("DATE", "TIME", "BIT", "TIMESTAMP", "DATETIME", "NEWDECIMAL", "DECIMAL", "FLOAT", "DOUBLE")


def column_for(described: Any, dialect: "MySQL") -> Column:
    name, kind = described.name, _type_name(dialect, described.type_code)
    if kind == "YEAR" and dialect.is_set("yearIsDateType", "true"):
        return Column(Field(name, HopType.DATE), lambda year: from_datetime(date(year, 1, 1)) if year else None)
    if kind == "TIME":
        return Column(Field(name, HopType.DATE), _read_time)
    if kind == "BIT":
        return _bit_column(name, described.length)
    zero = _zero_date(dialect)
    if kind in ("TIMESTAMP", "DATETIME"):
        field = Field(name, dialect.timestamp_type)
        return Column(field, partial(_read_moment, field.type, dialect.stored_zone, zero))
    if kind == "DATE":
        return Column(Field(name, HopType.DATE), partial(_read_moment, HopType.DATE, "", zero))
    return native_column(_field(dialect, kind, described))


def _field(dialect: "MySQL", kind: str, described: Any) -> Field:
    name, length, signed = described.name, described.length, not described.flags & _UNSIGNED_FLAG
    if kind == "TINY" and length == 1 and signed and dialect.is_set("tinyInt1isBit", "true"):
        return Field(name, HopType.BOOLEAN)
    if kind == "LONGLONG" and not signed:
        return Field(name, HopType.BIG_NUMBER, 16, 0)
    if kind in _INTEGER_SIZES:
        return integer_field(name, _INTEGER_SIZES[kind])
    if kind in ("FLOAT", "DOUBLE"):
        return _floating_field(dialect, name, length, described.scale)
    if kind.endswith("DECIMAL"):
        return decimal_field(name, length - signed - (described.scale > 0), described.scale)
    return Field(name, _TYPES.get(kind, HopType.BINARY if described.charsetnr == _BINARY_CHARSET else HopType.STRING))


def _floating_field(dialect: "MySQL", name: str, digits: int, scale: int) -> Field:
    if scale == _NO_SCALE and dialect.follows_connector_j:
        # It reports 22 digits for a DOUBLE, which is more than Hop trusts a Number with.
        return floating_field(name, digits, -1)
    return floating_field(name, digits - scale, scale or -1) if 2 * scale < digits else Field(name, HopType.NUMBER)


def _type_name(dialect: "MySQL", code: int) -> str:
    codes = dialect.driver().constants.FIELD_TYPE
    return next((name for name in (*_INTEGER_SIZES, *_TYPES, *_OTHER_TYPES) if getattr(codes, name) == code), "")


def _bit_column(name: str, bits: int) -> Column:
    if bits == 1:
        return Column(Field(name, HopType.BOOLEAN), any)
    if bits < _LONG_BITS:
        return Column(integer_field(name, 8), int.from_bytes)
    # No Integer holds them all, but they are still written as whole numbers.
    field = Field(name, HopType.BIG_NUMBER, 20, 0, default_mask(HopType.INTEGER))
    return Column(field, lambda stored: Decimal(int.from_bytes(stored)))


def _zero_date(dialect: "MySQL") -> str | None:
    """What is read in its place."""
    behaviour = dialect.options.get("zerodatetimebehavior", "") if dialect.follows_connector_j else ""
    return {"exception": _ZERO_DATE, "round": "0001-01-01"}.get(behaviour.lower())


def _read_moment(kind: HopType, zone_name: str, zero: str | None, text: str) -> int | None:
    meant = zero if text.startswith(_ZERO_DATE) and not text.strip("0-:. ") else text
    return None if meant is None else from_datetime(datetime.fromisoformat(meant), kind, zone_name)


def _read_time(since_midnight: timedelta) -> int:
    """A Date has no place for a duration: its days would be lost wherever it is taken for a time again."""
    if since_midnight.days:
        raise ValueError
    return from_datetime(datetime(1970, 1, 1) + since_midnight)
