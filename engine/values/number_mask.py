"""Java's DecimalFormat patterns: the exact way between one number and its text."""

import decimal
import math
import re
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property

from engine.errors import DefinitionError
from engine.values import settings
from engine.values.big_number import EXACT
from engine.values.field import Field
from engine.values.locales import locale
from engine.values.long_numbers import LongNumber
from engine.values.types import HopType

ROUNDINGS = {
    "half_even": decimal.ROUND_HALF_EVEN,
    "half_up": decimal.ROUND_HALF_UP,
    "half_down": decimal.ROUND_HALF_DOWN,
    "up": decimal.ROUND_UP,
    "down": decimal.ROUND_DOWN,
    "ceiling": decimal.ROUND_CEILING,
    "floor": decimal.ROUND_FLOOR,
}
_TOKEN = re.compile(r"(?P<digits>[#0,.]+(?:E0+)?)|'(?P<quoted>(?:[^']|'')+)'|''|¤¤|.", re.DOTALL)
_UNROUNDED_DIGITS = 50
_DIGITS = re.compile(r"(?P<whole>[#,]*[0,]*)(?P<point>\.(?P<fraction>0*#*))?(?:E(?P<exponent>0+))?")


class MisplacedGrouping(ValueError):
    """Text such as `1,5`, which Java would read as 15."""


@dataclass(frozen=True)
class NumberMask:
    pattern: str
    decimal: str
    group: str
    minus: str
    rounding: str
    # Prefix and suffix.
    positive: tuple[str, str]
    negative: tuple[str, str]
    multiplier: int
    min_whole: int
    max_whole: int
    min_fraction: int
    max_fraction: int
    group_size: int
    always_point: bool
    exponent_digits: int

    @property
    def is_bare(self) -> bool:
        """Whether nothing but a minus sign ever stands around the digits."""
        return (self.positive, self.negative) == (("", ""), ("-", ""))

    def format(self, value: int | float | Decimal) -> str:
        if value != value:
            return "NaN"
        if type(value) is LongNumber:
            value = value.digits
        negative = math.copysign(1, value) < 0 if isinstance(value, float) else value < 0
        prefix, suffix = self.negative if negative else self.positive
        if self.multiplier != 1:
            value = EXACT.multiply(value, self.multiplier) if isinstance(value, Decimal) else value * self.multiplier
        if isinstance(value, float) and math.isinf(value):
            return f"{prefix}∞{suffix}"
        return prefix + (self._scientific(value) if self.exponent_digits else self._positional(value)) + suffix

    def parse(self, text: str, *, lenient: bool = False) -> Decimal:
        """Raises ValueError. `lenient` lets a tail and misplaced grouping pass."""
        if text == "NaN":
            return Decimal("NaN")
        signs = [(sign, *affixes) for sign, affixes in (("", self.positive), ("-", self.negative))]
        signs = [(sign, prefix, suffix) for sign, prefix, suffix in signs if text.startswith(prefix)]
        start = max((len(prefix) for _, prefix, _ in signs), default=0)
        found = self._number.match(text, start)
        if not found or not (found["whole"] or found["fraction"] or found["infinity"]):
            raise ValueError
        endings = [
            (found.end() + len(suffix), sign)
            for sign, prefix, suffix in signs
            if len(prefix) == start and text.startswith(suffix, found.end())
        ]
        if not endings or (max(endings)[0] < len(text) and not lenient):
            raise ValueError
        sign = max(endings)[1]
        if found["infinity"]:
            return Decimal(f"{sign}Infinity")
        whole = found["whole"] or "0"
        if self.group_size and self.group in whole:
            if not lenient and not re.fullmatch(self.grouped_digits, whole):
                raise MisplacedGrouping(f"'{self.group}' is the grouping symbol and is misplaced here")
            whole = whole.replace(self.group, "")
        exponent = (found["exponent"] or "0").replace(self.minus, "-")
        number = Decimal(f"{sign}{whole}.{found['fraction'] or ''}E{exponent}")
        return number if self.multiplier == 1 else EXACT.divide(number, self.multiplier)

    @cached_property
    def grouped_digits(self) -> str:
        """A pattern for a whole part whose grouping symbols are where they belong, the Indian way included."""
        size, group = self.group_size, f"\\u{ord(self.group):04x}"
        first = "[0-9]" if self.min_whole > size else "[1-9]"
        middle = f"(?:(?:{group}[0-9]{{{size}}})*|(?:{group}[0-9]{{2}})*)"
        return f"{first}[0-9]{{0,{size - 1}}}{middle}{group}[0-9]{{{size}}}"

    @cached_property
    def _number(self) -> re.Pattern[str]:
        point, group, minus = map(re.escape, (self.decimal, self.group, self.minus))
        whole = rf"[\d{group}]*\d" if self.group_size and self.group != self.decimal else r"\d+"
        return re.compile(
            rf"(?P<infinity>∞)|(?P<whole>{whole})?(?:{point}(?P<fraction>\d*))?(?:E(?P<exponent>(?:{minus})?\d{{1,6}}))?"
        )

    def _round(self, value: int | float | Decimal, places: int) -> Decimal:
        number = _java_digits(value) if isinstance(value, float) else Decimal(value)
        unit = Decimal((0, (1,), -places))
        cut = number.quantize(unit, decimal.ROUND_DOWN, EXACT)
        if cut == number:
            return cut
        if self.rounding == "unnecessary":
            raise ValueError("it would have to be rounded, and the rounding type is 'unnecessary'")
        if number.adjusted() < -places - 1:
            # Java does not round up what is this far below the last decimal, whatever the rounding type.
            return cut
        mode = ROUNDINGS.get(self.rounding, decimal.ROUND_HALF_EVEN)
        # What looks like a tie is decided by the exact binary value.
        return (Decimal(value) if "HALF" in mode else number).quantize(unit, mode, EXACT)

    def _positional(self, value: int | float | Decimal) -> str:
        digits = str(abs(value)) if isinstance(value, int) else f"{self._round(value, self.max_fraction):f}"
        whole, _, fraction = digits.partition(".")
        whole = whole.lstrip("-0").rjust(self.min_whole, "0")
        fraction = fraction.rstrip("0").ljust(self.min_fraction, "0")
        if size := self.group_size:
            ends = range((len(whole) - 1) % size + 1, len(whole) + 1, size)
            whole = self.group.join(whole[max(end - size, 0) : end] for end in ends)
        if fraction:
            return whole + self.decimal + fraction
        return (whole or "0") + self.decimal * self.always_point

    def _scientific(self, value: int | float | Decimal) -> str:
        engineering = self.max_whole > max(self.min_whole, 1)
        whole_digits, exponent, digits = 1 if engineering else self.min_whole, 0, ""
        if value:
            leading = Decimal(repr(value) if isinstance(value, float) else value).adjusted()
            rounded = self._round(value, self.max_whole + self.max_fraction - 1 - leading)
            digits = "".join(map(str, rounded.as_tuple().digits)).rstrip("0")
            if engineering:
                whole_digits = rounded.adjusted() % self.max_whole + 1
            exponent = rounded.adjusted() + 1 - whole_digits
        digits = digits.ljust(max(self.min_whole + self.min_fraction, whole_digits), "0")
        whole, fraction = digits[:whole_digits], digits[whole_digits:]
        point = self.decimal if fraction or self.always_point else ""
        return f"{whole}{point}{fraction}E{self.minus * (exponent < 0)}{abs(exponent):0{self.exponent_digits}}"


def _java_digits(value: float) -> Decimal:
    if not 2**53 <= abs(value) < 2**63:
        return Decimal(repr(value))
    # Here Java writes the whole number rather than its shortest digits, bar any that are mere noise.
    noise = len(str(2 ** max(math.frexp(value)[1] - 55, 0))) - 1
    return Decimal(value).quantize(Decimal((0, (1,), noise)), decimal.ROUND_HALF_UP, EXACT)


@settings.cached
def number_mask(field: Field) -> NumberMask:
    """The mask with which a numeric field is written, or a String field is read as a number."""
    symbols = locale()
    pattern = _pattern_of(field)
    point = field.decimal[:1] or ("." if field.type is HopType.BIG_NUMBER else symbols.decimal)
    specials = {"''": "'", "-": symbols.minus, "¤": field.currency or symbols.currency, "¤¤": symbols.currency_code}
    affixes, digits, multiplier = [["", ""]], [""], 1
    for token in _TOKEN.finditer(pattern):
        if token["digits"]:
            digits[-1] += token["digits"]
        elif token[0] == ";":
            affixes.append(["", ""])
            digits.append("")
        else:
            if len(affixes) == 1:
                multiplier = {"%": 100, "‰": 1000}.get(token[0], multiplier)
            text = token["quoted"].replace("''", "'") if token["quoted"] else specials.get(token[0], token[0])
            affixes[-1][bool(digits[-1])] += text
    parts = _DIGITS.fullmatch(digits[0])
    if not parts or parts["whole"].endswith(",") or len(affixes) > 2:
        raise DefinitionError(f"Field '{field.name}': '{pattern}' is not a valid number mask")
    whole, fraction = parts["whole"], parts["fraction"] or ""
    min_whole, min_fraction = whole.count("0"), fraction.count("0")
    if parts["point"] and "#" in digits[0] and not min_whole + min_fraction:
        min_whole, min_fraction = (1, 0) if whole else (0, 1)
    prefix, suffix = affixes[0]
    own_negative = len(affixes) == 2 and affixes[1] != affixes[0] and (digits[1] or any(affixes[1]))
    return NumberMask(
        pattern=pattern,
        decimal=point,
        group=field.group[:1] or symbols.group,
        minus=symbols.minus,
        rounding=field.rounding,
        positive=(prefix, suffix),
        negative=(affixes[1][0], affixes[1][1]) if own_negative else (symbols.minus + prefix, suffix),
        multiplier=multiplier,
        min_whole=min_whole,
        max_whole=len(whole.replace(",", "")),
        min_fraction=min_fraction,
        max_fraction=_UNROUNDED_DIGITS if _keeps_its_digits(field) else len(fraction),
        group_size=len(whole.rpartition(",")[2]) if "," in whole else 0,
        always_point=bool(parts["point"]) and not (whole and fraction),
        exponent_digits=len(parts["exponent"] or ""),
    )


def default_mask(kind: HopType) -> str:
    """The mask that a new field of this type is given, which only numbers have."""
    defaults = settings.current()
    return {
        HopType.INTEGER: defaults.integer_mask,
        HopType.NUMBER: defaults.number_mask,
        HopType.BIG_NUMBER: defaults.big_number_mask,
    }.get(kind, "")


def _keeps_its_digits(field: Field) -> bool:
    return field.type is HopType.NUMBER and field.csv_mask is not None and field.mask not in (None, field.csv_mask)


def _pattern_of(field: Field) -> str:
    if field.mask:
        return field.mask
    if not field.type.is_numeric:
        return "#,##0.###"
    if field.mask is None or field.length < 1:
        return default_mask(field.type)
    if field.type is HopType.INTEGER:
        digits = "0" * field.length
    elif field.precision < 0:
        digits = "0" * field.length + ".00"
    elif field.precision <= field.length:
        digits = "0" * (field.length - field.precision) + "." + "0" * field.precision
    else:
        digits = "0" * (field.length + 1)
    return f" {digits};-{digits}"


def java_double_text(value: float) -> str:
    """As Java's `Double.toString`: `1.0`, `1.0E7`, `NaN`."""
    if not math.isfinite(value):
        return str(Decimal(value))
    if value == 0 or 1e-3 <= abs(value) < 1e7 or isinstance(value, LongNumber):
        return repr(value)
    number = Decimal(repr(value))
    digits = "".join(map(str, number.as_tuple().digits)).rstrip("0")
    return f"{'-' * (value < 0)}{digits[0]}.{digits[1:] or '0'}E{number.adjusted()}"
