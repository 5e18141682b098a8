"""Java's SimpleDateFormat patterns, and the exact way from one instant to its text."""

import re
from dataclasses import dataclass
from functools import cache, cached_property
from typing import NamedTuple

from engine.errors import DefinitionError
from engine.values import settings
from engine.values.calendar import DAY_MS, civil_date, day_number, week_of_month, week_of_year, weekday
from engine.values.field import Field
from engine.values.locales import Locale, Names, locale
from engine.values.moments import NANOS_PER_MS, Zone, zone
from engine.values.types import HopType
from engine.values.zone_names import zone_name

_TOKEN = re.compile(r"(?P<letter>[A-Za-z])(?P=letter)*|'(?P<quoted>(?:[^']|'')+)'|''|.", re.DOTALL)
_LETTERS = "GyYMLwWDdFEuaHkKhmsSzZX"


class Part(NamedTuple):
    """A run of one pattern letter or, where `letter` is blank, literal text."""

    letter: str
    width: int
    literal: str = ""

    @property
    def is_numeric(self) -> bool:
        return self.width < 3 if self.letter in ("M", "L") else self.letter not in "GEazZX"


@dataclass(frozen=True)
class DateMask:
    pattern: str
    parts: tuple[Part, ...]
    locale: Locale
    zone: Zone
    lenient: bool
    # Values are Timestamps, in nanoseconds, and more than three `S` are a fraction of a second.
    precise: bool
    # Those whose names are read.
    languages: tuple[Locale, ...]

    @cached_property
    def letters(self) -> str:
        return "".join(part.letter for part in self.parts)

    def format(self, value: int) -> str:
        instant, nanos = divmod(value, NANOS_PER_MS) if self.precise else (value, 0)
        offset = self.zone.offset(instant)
        days, time = divmod(instant + offset, DAY_MS)
        numbers = self.numbers(days, time)
        texts = []
        for part in self.parts:
            letter, width, literal = part
            if not letter:
                texts.append(literal)
            elif letter == "z":
                texts.append(zone_name(self.zone, instant, self.locale, long=width >= 4))
            elif letter in "ZX":
                texts.append(offset_text(offset, part))
            elif not part.is_numeric:
                texts.append(_names(self.locale, letter).written(numbers[letter] - (letter in "ML"), width))
            elif letter == "S" and width > 3 and self.precise:
                texts.append(f"{numbers['S']:03}{nanos:06}"[:width].ljust(width, "0"))
            else:
                number = numbers[letter] % 100 if width == 2 and letter in "yY" else numbers[letter]
                texts.append(str(number).zfill(width))
        return "".join(texts)

    def numbers(self, days: int, time: int) -> dict[str, int]:
        """What each letter stands for, on a day and at a time of it in milliseconds."""
        year, month, day = civil_date(days)
        hour = time // 3_600_000
        numbers = {
            "G": int(year > 0),
            "y": year if year > 0 else 1 - year,
            "M": month,
            "L": month,
            "d": day,
            "F": (day + 6) // 7,
            "E": weekday(days),
            "u": weekday(days) + 1,
            "a": hour // 12,
            "H": hour,
            "k": hour or 24,
            "K": hour % 12,
            "h": hour % 12 or 12,
            "m": time // 60_000 % 60,
            "s": time // 1000 % 60,
            "S": time % 1000,
        }
        if "D" in self.letters:
            numbers["D"] = days - day_number(year, 1, 1) + 1
        if "W" in self.letters:
            numbers["W"] = week_of_month(days, self.locale)
        if "Y" in self.letters or "w" in self.letters:
            numbers["Y"], numbers["w"] = week_of_year(days, self.locale)
        return numbers


def _names(language: Locale, letter: str) -> Names:
    if letter in "ML":
        return language.lone_months if letter == "L" else language.months
    return {"G": language.eras, "E": language.weekdays, "a": language.day_halves}[letter]


@cache
def readable_names(languages: tuple[Locale, ...], letter: str) -> dict[str, int]:
    """The names that are read for a pattern letter, the longest first, with their numbers."""
    is_month = letter in "ML"
    numbered: list[tuple[int, str]] = []
    for place, language in enumerate(languages):
        lists = [_names(language, form) for form in (letter, *"ML" * is_month)]
        own = [pair for names in lists for width in (names.long, names.short) for pair in enumerate(width, is_month)]
        # Java insists on an abbreviation's dot, which files often lack. It has no say over the further locales.
        numbered += own + [(number, name.removesuffix(".")) for number, name in own if place]
    numbers: dict[str, int] = {}
    # Where two names are spelled alike, the first counts.
    return {
        name: numbers.setdefault(name.lower(), int(number))
        for number, name in sorted(numbered, key=lambda pair: -len(pair[1]))
    }


def offset_text(offset: int, part: Part) -> str:
    if part.letter == "X" and offset == 0:
        return "Z"
    hours, minutes = divmod(abs(offset) // 60_000, 60)
    text = f"{'-' if offset <= -60_000 else '+'}{hours:02}"
    if part == ("X", 1, ""):
        return text
    return f"{text}{':' * (part == ('X', 3, ''))}{minutes:02}"


@settings.cached
def date_mask(field: Field, kind: HopType) -> DateMask:
    """The mask with which a field is written or read as `kind`, a Date or a Timestamp."""
    precise = kind is HopType.TIMESTAMP
    pattern = field.mask or (settings.current().timestamp_mask if precise else settings.current().date_mask)
    parts = []
    for token in _TOKEN.finditer(pattern):
        letter = token["letter"]
        if token[0] == "'" or (letter and letter not in _LETTERS) or token[0].startswith("XXXX"):
            raise DefinitionError(
                f"Field '{field.name}': '{pattern}' is not a valid date mask, because of its {token[0]!r}. "
                "Letters that stand for themselves go between single quotes"
            )
        literal = "" if letter else (token["quoted"] or token[0]).replace("''", "'")
        parts.append(Part(letter or "", len(literal or token[0]), literal))
    if [part.letter for part in parts if part.letter] == ["M"]:
        parts = [part._replace(letter=part.letter.replace("M", "L")) for part in parts]
    # Of several locales, as in "en_US,de_DE", the further ones only lend their names for reading.
    languages = tuple(map(locale, field.date_locale.split(",")))
    return DateMask(pattern, tuple(parts), languages[0], zone(field.date_zone), field.lenient_dates, precise, languages)
