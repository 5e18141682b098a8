"""Guesses the type and mask of a column from its texts."""

import re
from collections.abc import Collection, Iterator

from engine.errors import RowError
from engine.values.convert import convert_value
from engine.values.field import Field, Trim
from engine.values.types import HopType

# Of those that fit, the first is taken: months come before days.
_DATE_MASKS = (
    *("MM-dd-yy", "MM-dd-yyyy", "MM/dd/yy", "MM/dd/yyyy", "MM/dd/yyyy HH:mm:ss", "dd-MM-yyyy", "dd/MM/yyyy"),
    *(day + time for day in ("yyyy-MM-dd", "yyyy/MM/dd") for time in ("", " HH:mm:ss", " HH:mm:ss.SSS")),
    *("yyyyMMdd", "yyyyMMddHHmmss"),
)
_NUMBER_LENGTH = 15


def guess_field(texts: Collection[str]) -> Field:
    """It has no name."""
    if all(not text or text.strip().upper() in ("Y", "N", "TRUE", "FALSE") for text in texts):
        return Field("", HopType.BOOLEAN)
    fitting = (field for field in _candidates(texts) if _reads_all(field, texts))
    return next(fitting, Field("", length=max(map(len, texts))))


def _candidates(texts: Collection[str]) -> Iterator[Field]:
    for mask in _DATE_MASKS:
        if all(map(_date_shape(mask).fullmatch, texts)):
            yield Field("", HopType.DATE, mask=mask)
    if not any("." in text or "," in text for text in texts):
        yield Field("", HopType.INTEGER, _NUMBER_LENGTH, 0, mask="#")
        yield Field("", HopType.INTEGER, _NUMBER_LENGTH, 0, mask=" #")
        yield Field("", HopType.INTEGER, 1, 0, mask=" 0;-0")
    number = Field("", HopType.NUMBER, _NUMBER_LENGTH, trim=Trim.BOTH)
    for mask, precision in (("#.#", 1), ("#,##0.00", 2)):
        yield number.but(mask=mask, precision=precision, decimal=".", group=",")
        yield number.but(mask=mask, precision=precision, decimal=",", group=".")
    yield number.but(mask="$#,##0.00", precision=2)


def _date_shape(mask: str) -> re.Pattern[str]:
    """A mask alone reads too much, such as a year of two digits for `yyyy`, or a date with more after it."""
    is_packed = mask.isalpha()

    def digits(letters: re.Match[str]) -> str:
        return r"\d{1,2}" if letters[0] in ("MM", "dd", "HH") and not is_packed else rf"\d{{{len(letters[0])}}}"

    return re.compile(re.sub(r"([a-zA-Z])\1*", digits, re.escape(mask)))


def _reads_all(field: Field, texts: Collection[str]) -> bool:
    as_text = field.but(type=HopType.STRING)
    try:
        for text in texts:
            convert_value(text, as_text, field.type)
    except RowError:
        return False
    return True
