"""Sends a statement apart from its values, as a call of sp_executesql. The driver itself has no parameters."""

import math
import re
from collections.abc import Sequence
from datetime import date, datetime
from decimal import ROUND_HALF_UP, Context, Decimal
from typing import Any

from engine.connectors.databases.sql_text import first_word
from engine.errors import RowError
from engine.values.field import Field
from engine.values.types import HopType

_MOST_DIGITS = 38
_DOUBLE_DIGITS = 15
_SHORT_TEXT, _SHORT_BINARY = 4000, 8000
_FIRST_DATETIME = datetime(1753, 1, 1)
_TEXT = f"nvarchar({_SHORT_TEXT})"
_NULL_TYPES = {
    HopType.INTEGER: "bigint",
    HopType.NUMBER: "float",
    HopType.BIG_NUMBER: f"decimal({_MOST_DIGITS},0)",
    HopType.DATE: "datetime2",
    HopType.TIMESTAMP: "datetime2",
    HopType.BINARY: f"varbinary({_SHORT_BINARY})",
}
_COMPARED = re.compile(r"(<=|>=|<>|!=|[=<>]|\bbetween|\band|\bin\s*\()\s*@hop_(\d+)", re.IGNORECASE)


def parameter_name(number: int) -> str:
    return f"@hop_{number}"


def escaped(text: str) -> str:
    """T-SQL drops a backslash and the line break after it, so such a pair is put between the two."""
    return re.sub(r"\\(?=[\r\n])", "\\\\\\\\\r\n", text.replace("'", "''"))


def unicode_literal(text: str) -> str:
    return f"N'{escaped(text)}'"


class Calls:
    """Of one statement. Its values get the types that the JDBC drivers give them, unless that would change them."""

    def __init__(self, sql: str, fields: Sequence[Field], *, compares_as_datetime: bool, prefers_varchar: bool) -> None:
        self._quoted, self._fields = unicode_literal(sql), fields
        self._compares_as_datetime, self._prefers_varchar = compares_as_datetime, prefers_varchar
        self._only_stores = first_word(sql) in ("INSERT", "UPDATE") and not re.search(r"[*/]", sql)
        conditions = "".join(re.split(r"(?i)\b(?:where|on)\b", sql, maxsplit=1)[1:])
        self._comparisons = {int(number): sign for sign, number in _COMPARED.findall(conditions)}

    def text(self, values: Sequence[Any]) -> str:
        types, literals = zip(*(self._typed(number, value) for number, value in enumerate(values, 1)), strict=True)
        return f"EXEC sp_executesql {self._quoted}, N'{_declared(types)}', {', '.join(literals)}"

    def describing_arguments(self) -> str:
        """The statement and its parameters, for a question about its result."""
        types = [_NULL_TYPES.get(field.type, _TEXT) for field in self._fields]
        # Any BigNumber may have decimals, so what is computed from it is no whole number.
        types = [kind.replace(",0)", ",16)") for kind in types]
        return f"{self._quoted}, N'{_declared(types)}'" if types else f"{self._quoted}, NULL"

    def _typed(self, number: int, value: Any) -> tuple[str, str]:
        """The parameter's type, and the value as a constant."""
        match value:
            case None:
                return _NULL_TYPES.get(self._fields[number - 1].type, _TEXT), "NULL"
            case bool():
                return "bit", str(int(value))
            case int():
                return "bigint", str(value)
            case float():
                return self._float(value)
            case Decimal():
                return _decimal(value)
            case bytes():
                return f"varbinary({_SHORT_BINARY if len(value) <= _SHORT_BINARY else 'max'})", f"0x{value.hex()}"
            case datetime():
                return self._moment(value, self._comparisons.get(number, ""))
            case date():
                return "date", f"'{value.isoformat()}'"
        return self._text(str(value))

    def _text(self, text: str) -> tuple[str, str]:
        encoded = text.encode("utf-16-le")
        size = _SHORT_TEXT if len(encoded) <= 2 * _SHORT_TEXT else "max"
        if "\0" in text:
            return f"nvarchar({size})", f"0x{encoded.hex()}"
        # In a varchar, a letter that the database's code page lacks would become a question mark.
        return f"{'varchar' if self._prefers_varchar and text.isascii() else 'nvarchar'}({size})", unicode_literal(text)

    def _float(self, number: float) -> tuple[str, str]:
        if not math.isfinite(number):
            raise RowError(f"SQL Server cannot hold the number {number}")
        text = repr(number).removesuffix(".0")
        # A text column keeps only six digits of a float.
        if self._only_stores and "e" not in text and len(Decimal(text).as_tuple().digits) <= _DOUBLE_DIGITS:
            return _decimal(Decimal(text))
        return "float", text if "e" in text else f"{text}e0"

    def _moment(self, moment: datetime, comparison: str) -> tuple[str, str]:
        """A datetime column counts in 1/300 s, so its .003 equals no datetime2. Text takes the column's own type."""
        millis, micros = divmod(moment.microsecond, 1000)
        # No language reads this form as year, day and month.
        literal = f"'{moment.isoformat(timespec='microseconds' if micros else 'milliseconds')}'"
        if comparison and millis and not micros and moment >= _FIRST_DATETIME:
            if comparison == "=":
                return "varchar(23)", literal
            if self._compares_as_datetime and millis % 10 in (3, 7):
                return "datetime", literal
        return "datetime2", literal


def _declared(types: Sequence[str]) -> str:
    return ", ".join(f"{parameter_name(number)} {kind}" for number, kind in enumerate(types, 1))


def _decimal(number: Decimal) -> tuple[str, str]:
    whole = max(number.adjusted() + 1, 0) if number else 0
    if whole > _MOST_DIGITS:
        raise RowError(f"SQL Server cannot hold the number {number}, which has more than {_MOST_DIGITS} digits")
    scale = min(max(-int(number.as_tuple().exponent), 0), _MOST_DIGITS - whole)
    fitted = number.quantize(Decimal(1).scaleb(-scale), ROUND_HALF_UP, Context(_MOST_DIGITS + 1))
    if fitted and fitted.adjusted() >= whole:
        # Rounding made it a digit longer.
        return _decimal(fitted)
    return f"decimal({max(whole + scale, 1)},{scale})", f"{fitted:f}"
