"""Excel's number and date formats, for the function TEXT."""

import re
from functools import lru_cache

from engine.errors import DefinitionError, UnsupportedError
from engine.expressions.formula.cells import Error, Failure, as_decimal, number_text
from engine.expressions.formula.serials import moment_of
from engine.values.convert import convert_value
from engine.values.field import Field
from engine.values.moments import from_datetime
from engine.values.number_mask import number_mask
from engine.values.types import HopType

_PART = re.compile(r'"[^"]*"|\\.|_.|\[[^\]]*\]|AM/PM|A/P|(?<=s)\.0+|E[+-]|([ymdhs])\1*|.', re.IGNORECASE | re.DOTALL)
_JAVA_DATE_PARTS = {"ddd": "EEE", "dddd": "EEEE", "am/pm": "a", "a/p": "a", "y": "yy", "yyy": "yyyy"}


def formatted(number: float, excel_format: str) -> str:
    sections = excel_format.split(";")
    chosen = sections[2] if number == 0 and len(sections) > 2 else sections[number < 0 and len(sections) > 1]
    if chosen.lower() in ("general", "@") or not excel_format:
        return number_text(number)
    if re.search(r"\[[hms<>=]|\?/", chosen, re.IGNORECASE):
        raise UnsupportedError(f"TEXT cannot show fractions, elapsed time or conditions, as in {excel_format}")
    parts = [found[0] for found in _PART.finditer(chosen)]
    try:
        if any(part[0].lower() in "ymdhs" for part in parts):
            instant = from_datetime(moment_of(number), zone_name="UTC")
            return convert_value(instant, _date_field(tuple(parts)), HopType.STRING)
        if not any(part in "0#?" for part in parts):
            return "".join(map(_literal, parts))
        return _formatted_number(abs(number) if len(sections) > 1 else number, "".join(map(_number_part, parts)))
    except (DefinitionError, ValueError):
        raise Failure(Error.VALUE) from None


def _formatted_number(number: float, mask: str) -> str:
    # Each comma after the last digit divides by a thousand.
    mask, thousands = re.subn(r"(?<=[0#,]),(?!,*[0#])", "", mask)
    field = Field("TEXT", HopType.NUMBER, mask=mask, rounding="half_up")
    try:
        text = number_mask(field).format(as_decimal(number).scaleb(-3 * thousands))
    except DefinitionError:
        # Apache POI shows the number as it is, such as for the #.##0,00 of other countries.
        return number_text(number)
    return re.sub(r"(?<=\d)E(?=\d)", "E+", text)


def _literal(part: str) -> str:
    if part[0] in "[_":
        return ""
    return part.strip('"') if part[0] == '"' else part[-1]


def _quoted(part: str) -> str:
    return re.sub(r"[a-zA-Z0-9#%.,']+", lambda found: "'" + found[0].replace("'", "''") + "'", part)


def _number_part(part: str) -> str:
    if part in ("0", "#", ".", ",", "%"):
        return part
    return {"?": "#", "E+": "E", "E-": "E"}.get(part.upper()) or _quoted(_literal(part))


@lru_cache(maxsize=256)
def _date_field(parts: tuple[str, ...]) -> Field:
    codes = [part.lower() for part in parts]
    has_halves = "am/pm" in codes or "a/p" in codes
    mask, literal = "", ""
    for position, code in enumerate(codes):
        if code[0] not in "ymdhs" and code not in _JAVA_DATE_PARTS and not code.startswith(".0"):
            literal += _literal(parts[position])
            continue
        before, after = (
            "".join(c[0] for c in side if c[0] in "ymdhs") for side in (codes[:position], codes[position + 1 :])
        )
        # An m is minutes only next to hours or seconds.
        is_month = code[0] == "m" and (len(code) > 2 or not (before.endswith("h") or after.startswith("s")))
        java = code.upper() if is_month or (code[0] == "h" and not has_halves) else code.replace("0", "S")
        mask, literal = mask + _quoted(literal) + _JAVA_DATE_PARTS.get(code, java), ""
    return Field("TEXT", HopType.DATE, mask=mask + _quoted(literal), date_zone="UTC")
